import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { Machine } from '../../../src/backends/cpu/machine.js'
import { findDevice } from '../../../src/backends/index.js'
import { resolveOptions } from '../../../src/options/schema.js'
import { Pool } from '../../../src/runtime/pool.js'
import { standingBy } from '../../../src/workflows/solve/stand-by.js'

await findDevice('cpu')
const starts = vi.spyOn(Pool.prototype, 'startWorkers').mockResolvedValue()

beforeEach(() => {
  vi.useFakeTimers()
})
afterEach(() => {
  vi.useRealTimers()
  starts.mockClear()
})

const readFor = (ms, options) => standingBy(resolveOptions(options), () => vi.advanceTimersByTimeAsync(ms))

it('starts during a long read the threads that the solve then gets', async () => {
  await readFor(500, { threads: 5 })
  expect(starts.mock.calls).toEqual([[5]])
  expect(Machine.acquire(5).pool).toBe(starts.mock.contexts[0])
})

it.each([
  [10, { threads: 5 }],
  [500, { threads: 2 }],
  [500, { threads: 5, backend: 'cuda' }],
])('starts none during or after a read of %i ms with %j', async (ms, options) => {
  await readFor(ms, options)
  await vi.advanceTimersByTimeAsync(500)
  expect(starts).not.toHaveBeenCalled()
})
