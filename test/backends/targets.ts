import { describe, it } from 'vitest'
import { findDevice } from '../../src/backends/index.js'

const REQUIRED = (process.env.KRYLOV_REQUIRE_BACKENDS ?? '').split(',')

const TARGETS = await Promise.all(
  [
    { label: 'cpu with 1 thread', options: { backend: 'cpu', threads: 1 } },
    { label: 'cpu with 2 threads', options: { backend: 'cpu', threads: 2 } },
    { label: 'opencl', options: { backend: 'opencl' } },
    { label: 'cuda', options: { backend: 'cuda' } },
  ].map((target) =>
    findDevice(target.options.backend).then(
      (device) => ({ ...target, device }),
      (absence) => ({ ...target, absence }),
    ),
  ),
)

/** Declares the same tests for every backend. An absent one is skipped, or fails if KRYLOV_REQUIRE_BACKENDS lists it. */
export function describeEachBackend(declare) {
  for (const { label, options, device, absence } of TARGETS) {
    describe(`on ${label}`, () => {
      if (device) declare(options, device)
      else if (REQUIRED.includes(options.backend)) it('is present', () => Promise.reject(absence))
      else it.skip(absence.message)
    })
  }
}
