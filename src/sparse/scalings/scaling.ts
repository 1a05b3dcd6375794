import type { Pacer } from '../../runtime/pacer.js'
import type { Arrangement } from '../rearrange.js'
import type { CsrMatrix, Sparsity } from '../types.js'
import { magnitudeAt } from '../values.js'

/** A matrix with the magnitudes of its entries. */
export interface Magnitudes extends Sparsity {
  readonly sizes: Float64Array
}

/** A scaling may permute the columns, but leaves the rows in their order. */
export type Scaling = (matrix: Magnitudes, pacer: Pacer) => Promise<Arrangement>

/** The magnitudes of `scale` times the matrix. */
export async function magnitudesOf(matrix: CsrMatrix, scale: number, pacer: Pacer): Promise<Magnitudes> {
  const { rows, cols, rowPtr, colIdx } = matrix
  const sizes = new Float64Array(colIdx.length)
  await pacer.inSlices(sizes.length, (begin, end) => {
    for (let k = begin; k < end; k++) sizes[k] = Math.abs(scale) * magnitudeAt(matrix, k)
  })
  return { rows, cols, rowPtr, colIdx, sizes }
}

/** The largest magnitude in a row once its columns are scaled, or 1 if it is empty. */
export function largestOrOne({ rowPtr, colIdx, sizes }: Magnitudes, row: number, columnScale?: Float64Array): number {
  let largest = 0
  for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
    largest = Math.max(largest, columnScale ? sizes[k] * columnScale[colIdx[k]] : sizes[k])
  }
  return largest || 1
}
