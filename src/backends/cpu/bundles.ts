import type { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import type { Machine } from './machine.js'
import type { Rows } from './rows.js'

const LONGEST_ROW = 128

/** Rearranges rows into the runs of kernels/bundles.ts, for a kernel that walks each range between two `bounds` whole. */
export function formRuns(
  machine: Machine,
  { reversed, starts, columns, values, codes }: Rows,
  bounds: readonly number[],
  type: ValueType,
  pacer: Pacer,
): Promise<void> {
  const { heap, pool, threads } = machine
  const { field, bytes } = VALUE_TYPES[type]
  return withScope(async (scope) => {
    const scratch = heap.allocate(scope, 4 * bytes * LONGEST_ROW * threads)
    const progress = heap.integers(heap.allocate(scope, 8 * threads), 2 * threads)
    const args = [Number(!reversed), starts, columns, values, codes, scratch, field === 'real' ? LONGEST_ROW : 0]
    for (let first = 0; first < bounds.length - 1; first += threads) {
      const cuts = bounds.slice(first, first + threads + 1)
      const ends = cuts.slice(1)
      progress.set(ends.flatMap((end, part) => [end - cuts[part], 0]))
      while (ends.some((_, part) => progress[2 * part] > 0)) {
        pool.run(machine.kernel(type, 'formRuns'), cuts, [...args, progress.byteOffset])
        await pacer.checkpoint()
      }
    }
  })
}
