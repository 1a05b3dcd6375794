// Ruiz, A scaling algorithm to equilibrate both rows and columns norms in matrices, RAL-TR-2001-034.
import type { Pacer } from '../../runtime/pacer.js'
import type { Arrangement } from '../rearrange.js'
import type { Magnitudes } from './scaling.js'

/** Each sweep halves the logarithm of the imbalance, so these are enough for the whole range of a double. */
const MOST_SWEEPS = 20
const TOLERANCE = 0.05

/**
 * Scales to a largest magnitude near 1 in every row and column. A symmetric matrix gets the same scaling on both sides.
 */
export async function ruiz({ rows, rowPtr, colIdx, sizes }: Magnitudes, pacer: Pacer): Promise<Arrangement> {
  const [rowScale, columnScale] = [0, 1].map(() => new Float64Array(rows).fill(1))
  const [rowMax, columnMax] = [0, 1].map(() => new Float64Array(rows))
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    await pacer.inSlices(rows, (begin, end) => {
      for (let row = begin; row < end; row++) {
        for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
          const size = sizes[k] * (rowScale[row] * columnScale[colIdx[k]])
          if (size > rowMax[row]) rowMax[row] = size
          if (size > columnMax[colIdx[k]]) columnMax[colIdx[k]] = size
        }
      }
    })
    if (Math.max(balance(rowScale, rowMax), balance(columnScale, columnMax)) <= TOLERANCE) break
  }
  return { rows: { scale: rowScale }, columns: { scale: columnScale } }
}

/** Divides by the square roots of `largest`, clears that, and returns how far from 1 it was. */
function balance(scale: Float64Array, largest: Float64Array): number {
  let imbalance = 0
  for (let at = 0; at < scale.length; at++) {
    const size = largest[at] || 1
    scale[at] /= Math.sqrt(size)
    imbalance = Math.max(imbalance, Math.abs(1 - size))
  }
  largest.fill(0)
  return imbalance
}
