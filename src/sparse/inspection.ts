import type { Pacer } from '../runtime/pacer.js'
import { judgeSymmetry, type Symmetry } from './symmetry.js'
import { type CsrMatrix, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** The facts about a square matrix that take a pass over all its entries. */
export interface Inspection {
  /** Each row's largest magnitude. */
  readonly rowMax: Float64Array
  /** Interleaved if complex, with zeros where it is not stored. */
  readonly diagonal: Float64Array
  readonly infinityNorm: number
  readonly symmetry: Symmetry
}

export async function inspect(matrix: CsrMatrix, pacer: Pacer): Promise<Inspection> {
  const rowMax = new Float64Array(matrix.rows)
  const diagonal = new Float64Array(widthOf(matrix.field) * matrix.rows)
  let infinityNorm = 0
  await pacer.inSlices(matrix.rows, (begin, end) => {
    infinityNorm = Math.max(infinityNorm, measureRows(matrix, begin, end, rowMax, diagonal))
  })
  return { rowMax, diagonal, infinityNorm, symmetry: await judgeSymmetry(matrix, rowMax, pacer) }
}

/** Fills in these rows, and returns their largest sum of magnitudes. */
function measureRows(
  matrix: CsrMatrix,
  begin: number,
  end: number,
  rowMax: Float64Array,
  diagonal: Float64Array,
): number {
  const { rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  let largestSum = 0
  for (let row = begin; row < end; row++) {
    let largest = 0
    let sum = 0
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
      const size = width === 1 ? Math.abs(values[k]) : magnitudeAt(matrix, k)
      if (size > largest) largest = size
      sum += size
      if (colIdx[k] !== row) continue
      for (let part = 0; part < width; part++) diagonal[width * row + part] = values[width * k + part]
    }
    rowMax[row] = largest
    if (sum > largestSum) largestSum = sum
  }
  return largestSum
}
