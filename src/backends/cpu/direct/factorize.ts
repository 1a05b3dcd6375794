// The numeric factorization: subtrees side by side, and then the large fronts one by one on all threads.
import type { Pacer } from '../../../runtime/pacer.js'
import { type Scope, withScope } from '../../../runtime/scope.js'
import type { Fronts } from '../../../sparse/symbolic/fronts.js'
import type { Sparsity } from '../../../sparse/types.js'
import { type DirectSource, sidesOf } from '../../direct.js'
import { VALUE_TYPES, type ValueType } from '../../handles.js'
import { slideWindow } from '../window.js'
import { Cursor, NEXT_TASK, PAUSE, Slot, TILE, WORK_DONE } from './kernels/layout.js'
import type { Layout } from './layout.js'
import type { Plan } from './plan.js'

/** The multiplications that a lane does between two checkpoints: a tenth of a second's. */
const BUDGETS: Record<ValueType, number> = { f32: 2e9, f64: 1e9, c64: 5e8, c128: 2.5e8 }
/** A shared phase has this many tasks for each lane, unless their tiles would have fewer rows than this. */
const TILES = { perLane: 4, leastRows: 32 }

export async function listEntries(
  plan: Plan,
  scope: Scope,
  source: DirectSource,
  type: ValueType,
  pacer: Pacer,
): Promise<void> {
  const { heap, slots } = plan
  const { host } = source.staged
  const { rows, cols, rowPtr, colIdx } = host
  const lists = sidesOf(source.form) * rows
  slots[Slot.EntryStart] = heap.zeros(scope, 4 * (lists + 1))
  const places = [Slot.RowOrder, Slot.ColumnOrder].map((slot) => {
    const address = heap.allocate(scope, 4 * rows)
    plan.runHere('invertOrder', slot, rows, [address])
    return address
  })
  const pass = (matrix: Sparsity, counting: boolean): Promise<void> =>
    slideWindow(heap, matrix, pacer, ([begin, end], arrays) =>
      plan.runHere('listEntries', begin, end, [Number(counting), ...places, source.shift, ...arrays]),
    )
  await pass({ rows, cols, rowPtr, colIdx }, true)
  const entries = plan.runHere('sumCounts', 0, lists, [])
  slots[Slot.EntryRows] = heap.allocate(scope, 4 * entries)
  slots[Slot.EntryValues] = heap.allocate(scope, VALUE_TYPES[type].bytes * entries)
  await pass(host, false)
}

/** Computes the factor. It ends early once `needsDouble` returns true. */
export function eliminate(
  plan: Plan,
  fronts: Fronts,
  { schedule, sides, type }: Layout,
  needsDouble: () => boolean,
  pacer: Pacer,
): Promise<void> {
  const { heap, signals } = plan
  const { lanes, jobs, top, work } = schedule
  return withScope(async (scope) => {
    const starts = plan.addLanes(scope, lanes, 4 * fronts.order.length)
    const cursors = starts.map((start) => heap.integers(start, Cursor.Task))
    const tallies = starts.map((start) => heap.doubles(start + WORK_DONE, 1))
    const shareOut = async (name: 'runJobs' | 'runPhase', count: number, args: readonly number[]): Promise<void> => {
      plan.rewind()
      while (signals[NEXT_TASK] < count || cursors.some((cursor) => cursor[Cursor.Front] < cursor[Cursor.End])) {
        if (needsDouble()) return
        signals[PAUSE] = 0
        plan.share(name, name === 'runJobs' ? lanes : Math.min(lanes, count), count, [BUDGETS[type], ...args])
        const done = tallies.reduce((sum, [tally]) => sum + tally, 0)
        pacer.onWork?.('factoring', Math.min(1, done / (sides * work)))
        await pacer.checkpoint()
      }
    }

    await shareOut('runJobs', jobs.length, [heap.put(scope, Int32Array.from(jobs.flat()))])
    for (const front of top) {
      for (let phase = 0; ; phase++) {
        const finest = plan.runHere('countTasks', front, phase, [TILES.leastRows])
        if (finest < 0) break
        const tileRows = Math.min(TILE, TILES.leastRows * Math.max(1, Math.floor(finest / (TILES.perLane * lanes))))
        const count = plan.runHere('countTasks', front, phase, [tileRows])
        await shareOut('runPhase', count, [front, phase, tileRows])
      }
    }
  })
}
