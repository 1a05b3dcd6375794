import type { Pacer } from '../runtime/pacer.js'
import { type CsrMatrix, type HostVector, widthOf } from './types.js'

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
