import { findDevice } from '../../backends/index.js'
import type { Settings } from '../../options/schema.js'
import { withScope } from '../../runtime/scope.js'

/** A matrix that takes longer to read is large. The clock decides only when threads start, never a result. */
const LARGE_AFTER_MS = 100

/** Runs `read` and, if that takes long, starts the CPU's threads meanwhile. Looking for a GPU first would take longer. */
export function standingBy<Result>({ backend, threads }: Settings, read: () => Promise<Result>): Promise<Result> {
  if (backend !== 'auto' && backend !== 'cpu') return read()
  return withScope(async (scope) => {
    let started: Promise<void> | undefined
    const timer = setTimeout(() => {
      // What fails here fails again in the solve, which says so.
      started = findDevice('cpu')
        .then((cpu) => cpu.standBy?.(scope, threads))
        .catch(() => {})
    }, LARGE_AFTER_MS)
    return read().finally(() => {
      clearTimeout(timer)
      return started
    })
  })
}
