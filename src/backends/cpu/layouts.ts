// The two ways in which rows of single entries are rearranged: into the runs of kernels/bundles.ts, or as kernels/sorted.ts sorts them.
import type { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import { sampleOf } from '../../sparse/sampling.js'
import type { Sparsity } from '../../sparse/types.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'
import type { Machine } from './machine.js'
import type { Rows } from './rows.js'

/** Sorting pays from this many rows on, if the matrix's rows have at most this many entries on average. */
const SORTING = { rows: 2000, entries: 14 }
/** The branch predictor learns the rows' lengths if this share of them recurs after one of these periods. */
const RECURRING = { share: 0.75, periods: [1, 2, 3, 4, 6], sample: 100 }
/** The longest row that is bundled. */
const LONGEST_ROW = 128
/** A thread's scratch space in kernels/sorted.ts: a copy of this many entries, and these bytes of tables. */
const WINDOW = { entries: 1 << 14, bytes: 2048 }

/** Rows are `leveled` where they are sorted for a sweep. */
export type Layout = 'runs' | 'sorted' | 'leveled'

/** Whether this selection of a pattern has short rows of random lengths. */
export function gainsBySorting(heap: Heap, { rows, rowPtr }: Sparsity, selection: Rows): boolean {
  if (rows < SORTING.rows || rowPtr[rows] > SORTING.entries * rows) return false
  const starts = heap.integers(selection.starts, rows + 1)
  const lengthOf = (row: number): number => starts[row + 1] - starts[row]
  const sample = sampleOf(rows - Math.max(...RECURRING.periods), RECURRING.sample)
  const recurring = (period: number): number => sample.filter((row) => lengthOf(row) === lengthOf(row + period)).length
  return RECURRING.periods.every((period) => recurring(period) < RECURRING.share * sample.length)
}

/** Rearranges rows in place, for a kernel that walks each range between two `bounds` whole. */
export function rearrangeRows(
  machine: Machine,
  { reversed, starts, columns, values, codes }: Rows,
  { layout, bounds, type }: { layout: Layout; bounds: readonly number[]; type: ValueType },
  pacer: Pacer,
): Promise<void> {
  const { heap, pool, threads } = machine
  const { field, bytes } = VALUE_TYPES[type]
  const [name, scratchBytes, option] =
    layout === 'runs'
      ? (['formRuns', 4 * bytes * LONGEST_ROW, field === 'real' ? LONGEST_ROW : 0] as const)
      : (['sortRows', WINDOW.bytes + (4 + bytes) * WINDOW.entries, Number(layout === 'leveled')] as const)
  return withScope(async (scope) => {
    const scratch = heap.allocate(scope, scratchBytes * threads)
    const progress = heap.integers(heap.allocate(scope, 8 * threads), 2 * threads)
    const args = [Number(!reversed), starts, columns, values, codes, scratch, scratchBytes, option, progress.byteOffset]
    for (let first = 0; first < bounds.length - 1; first += threads) {
      const cuts = bounds.slice(first, first + threads + 1)
      const ends = cuts.slice(1)
      progress.set(ends.flatMap((end, part) => [end - cuts[part], 0]))
      while (ends.some((_, part) => progress[2 * part] > 0)) {
        pool.run(machine.kernel(type, name), cuts, args)
        await pacer.checkpoint()
      }
    }
  })
}
