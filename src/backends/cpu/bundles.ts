import type { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import type { Machine } from './machine.js'
import type { Rows } from './rows.js'

const LONGEST_ROW = 128
/** Fixed steps, not the pacer's slices: where bundles fall affects the rounding. */
const STEP = 1 << 16

/** Rearranges real rows that are alike into the bundles of kernels/bundles.ts. None straddles two of the `ranges`. */
export function formBundles(
  machine: Machine,
  { reversed, starts, columns, values, bundled }: Rows,
  ranges: readonly (readonly [begin: number, end: number])[],
  type: ValueType,
  pacer: Pacer,
): Promise<void> {
  const { heap } = machine
  const { field, bytes } = VALUE_TYPES[type]
  return withScope(async (scope) => {
    const scratch = heap.allocate(scope, 4 * bytes * LONGEST_ROW)
    const args = [Number(!reversed), starts, columns, values, bundled, scratch, LONGEST_ROW]
    for (const [begin, end] of ranges) {
      heap.clear(bundled + begin, end - begin)
      for (let row = begin; row < end && field === 'real'; row += STEP) {
        machine.runHere(type, 'formBundles', row, Math.min(end, row + STEP), args)
        await pacer.checkpoint()
      }
    }
  })
}
