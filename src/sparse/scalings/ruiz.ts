// Ruiz, A scaling algorithm to equilibrate both rows and columns norms in matrices, RAL-TR-2001-034.
import type { Pacer } from '../../runtime/pacer.js'
import type { Arrangement } from '../rearrange.js'
import type { Magnitudes } from './scaling.js'

/** Each sweep halves the logarithm of the imbalance, so these are enough for the whole range of a double. */
const MOST_SWEEPS = 20
const TOLERANCE = 0.05

/** The rows or the columns: the factor of each, and its largest magnitude once both are scaled. */
interface Lines {
  readonly scale: Float64Array
  readonly largest: Float64Array
}

/**
 * Scales to a largest magnitude near 1 in every row and column. A symmetric matrix gets the same scaling on both sides.
 */
export async function ruiz(matrix: Magnitudes, pacer: Pacer): Promise<Arrangement> {
  const [rows, columns] = [0, 1].map(() => ({
    scale: new Float64Array(matrix.rows).fill(1),
    largest: new Float64Array(matrix.rows),
  }))
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    await pacer.inSlices(matrix.rows, (begin, end) => measure(matrix, begin, end, rows, columns))
    if (Math.max(balance(rows), balance(columns)) <= TOLERANCE) break
  }
  return { rows: { scale: rows.scale }, columns: { scale: columns.scale } }
}

function measure({ rowPtr, colIdx, sizes }: Magnitudes, begin: number, end: number, rows: Lines, columns: Lines): void {
  const { scale, largest } = columns
  for (let row = begin; row < end; row++) {
    const rowScale = rows.scale[row]
    let inRow = 0
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
      const column = colIdx[k]
      const size = sizes[k] * (rowScale * scale[column])
      if (size > inRow) inRow = size
      if (size > largest[column]) largest[column] = size
    }
    rows.largest[row] = inRow
  }
}

/** Divides by the square roots of `largest`, clears that, and returns how far from 1 it was. */
function balance({ scale, largest }: Lines): number {
  let imbalance = 0
  for (let at = 0; at < scale.length; at++) {
    const size = largest[at] || 1
    scale[at] /= Math.sqrt(size)
    imbalance = Math.max(imbalance, Math.abs(1 - size))
  }
  largest.fill(0)
  return imbalance
}
