// What a complete factor settles about its pivots before it orders the matrix, as it cannot move them afterwards.
import type { Pacer } from '../../runtime/pacer.js'
import { locate } from '../search.js'
import { ALL, NONE, type Ties } from '../symbolic/tree.js'
import type { CsrMatrix } from '../types.js'
import { magnitudeAt } from '../values.js'

/** A matrix, times a constant, with the scalings that bring its entries to about 1 at most. */
export interface Scaled {
  readonly matrix: CsrMatrix
  readonly constant: number
  readonly rowScale: Float64Array
  readonly columnScale: Float64Array
}

export interface Pivots extends Ties {
  /** Each row's column, if any is not its own. A row and its column are a node. */
  readonly columnOf?: Int32Array
}

export type Pivoting = Scaled & Pivots

/** A scaled pivot of this size is good. */
export const GOOD_PIVOT = 0.1
/** With new values, a pivot of this share of a good one will still do. */
const KEPT_SHARE = 0.1

export function sizeAt({ matrix, constant, rowScale, columnScale }: Scaled, row: number, column: number): number {
  const k = locate(matrix, row, column)
  return k < 0 ? 0 : constant * magnitudeAt(matrix, k) * rowScale[row] * columnScale[column]
}

/** The geometric mean of the two entries that couple two nodes. */
export function coupling(scaled: Scaled, first: number, second: number): number {
  return Math.sqrt(sizeAt(scaled, first, second) * sizeAt(scaled, second, first))
}

/** Whether the pivots that were found for other values will still do. */
export async function stillHold({ columnOf, mates, partners }: Pivots, scaled: Scaled, pacer: Pacer): Promise<boolean> {
  let hold = true
  await pacer.inSlices(scaled.matrix.rows, (begin, end) => {
    for (let node = begin; node < end && hold; node++) {
      const other = mates && mates[node] !== NONE ? mates[node] : (partners?.[node] ?? NONE)
      if (other === ALL) continue
      const size = other === NONE ? sizeAt(scaled, node, columnOf?.[node] ?? node) : coupling(scaled, node, other)
      hold = size >= KEPT_SHARE * GOOD_PIVOT
    }
    return hold
  })
  return hold
}
