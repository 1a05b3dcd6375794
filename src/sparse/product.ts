import type { Pacer } from '../runtime/pacer.js'
import { type CsrMatrix, type HostVector, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** Ax for a real x. */
export async function multiplyReal(matrix: CsrMatrix, x: Float64Array, pacer: Pacer): Promise<HostVector> {
  const { rows, field, rowPtr, colIdx, values } = matrix
  const width = widthOf(field)
  const y = new Float64Array(width * rows)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let part = 0; part < width; part++) {
        let sum = 0
        for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) sum += values[width * k + part] * x[colIdx[k]]
        y[width * row + part] = sum
      }
    }
  })
  return { field, values: y }
}

/** |A||x|, the size of the terms that cancel in Ax, and so the scale of its rounding error. */
export function multiplyMagnitudes(matrix: CsrMatrix, x: HostVector): Float64Array {
  const { rows, rowPtr, colIdx } = matrix
  const y = new Float64Array(rows)
  for (let row = 0; row < rows; row++) {
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) y[row] += magnitudeAt(matrix, k) * magnitudeAt(x, colIdx[k])
  }
  return y
}
