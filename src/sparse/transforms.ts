import type { Pacer } from '../runtime/pacer.js'
import { assemble } from './assembly/assemble.js'
import { allocateTriplets } from './assembly/memory.js'
import { locate, seek } from './search.js'
import { type CsrMatrix, type HostVector, type Mirror, widthOf } from './types.js'

/** The row of each entry. */
export function expandRows(rowPtr: Int32Array): Int32Array {
  const rowIdx = new Int32Array(rowPtr[rowPtr.length - 1])
  for (let row = 0; row + 1 < rowPtr.length; row++) {
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) rowIdx[k] = row
  }
  return rowIdx
}

export async function transpose(matrix: CsrMatrix, conjugate: boolean, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, cols, field, rowPtr, colIdx, values } = matrix
  const swapped = { rows: cols, cols: rows, field, rowIdx: colIdx, colIdx: expandRows(rowPtr), values }
  const result = await assemble(swapped, pacer)
  if (!conjugate || field === 'real') return result
  return { ...result, values: result.values.map((part, index) => (index % 2 ? -part : part)) }
}

/** The matrix that the diagonal and the triangle on one `side` of it stand for: without a `mirror`, just those. */
export async function mirrorTriangle(
  matrix: CsrMatrix,
  side: 'lower' | 'upper',
  mirror: Mirror | undefined,
  pacer: Pacer,
): Promise<CsrMatrix> {
  const { rows, rowPtr } = matrix
  const width = widthOf(matrix.field)
  const from = (row: number): number => (side === 'lower' ? rowPtr[row] : seek(matrix, row, row))
  const to = (row: number): number => (side === 'lower' ? seek(matrix, row, row + 1) : rowPtr[row + 1])
  let count = 0
  for (let row = 0; row < rows; row++) count += to(row) - from(row)

  const kept = allocateTriplets({ ...matrix, entries: count }, 'The matrix')
  let next = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let k = from(row), last = to(row); k < last; k++, next++) {
        kept.rowIdx[next] = row
        kept.colIdx[next] = matrix.colIdx[k]
        for (let part = 0; part < width; part++) kept.values[width * next + part] = matrix.values[width * k + part]
      }
    }
  })
  return assemble(kept, pacer, mirror)
}

/** The Hermitian matrix that the lower triangle stands for. A symmetric pattern is kept, which spares it an assembly. */
export async function hermitianFromLower(matrix: CsrMatrix, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, rowPtr, colIdx } = matrix
  const width = widthOf(matrix.field)
  const values = matrix.values.slice()
  // For each row passed, its first entry right of the diagonal whose mirror image is still to come.
  const unmatched = new Int32Array(rows)
  let paired = true
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const last = rowPtr[row + 1]
      let k = rowPtr[row]
      for (; k < last && colIdx[k] < row; k++) {
        const m = unmatched[colIdx[k]]++
        paired &&= colIdx[m] === row
        values[width * m] = values[width * k]
        if (width === 2) values[2 * m + 1] = -values[2 * k + 1]
      }
      unmatched[row] = k < last && colIdx[k] === row ? k + 1 : k
    }
    return paired
  })
  for (let row = 0; row < rows && paired; row++) paired = unmatched[row] === rowPtr[row + 1]
  return paired ? { ...matrix, values } : mirrorTriangle(matrix, 'lower', 'hermitian', pacer)
}

/** The same matrix with `value` added to the diagonal in the `missing` rows, and stored there even if it is zero. */
export async function storeDiagonal(
  matrix: CsrMatrix,
  missing: readonly number[],
  pacer: Pacer,
  value = 0,
): Promise<CsrMatrix> {
  if (missing.length === 0) return matrix
  const stored = matrix.colIdx.length
  const all = allocateTriplets({ ...matrix, entries: stored + missing.length }, 'The matrix')
  all.rowIdx.set(expandRows(matrix.rowPtr))
  all.rowIdx.set(missing, stored)
  all.colIdx.set(matrix.colIdx)
  all.colIdx.set(missing, stored)
  all.values.set(matrix.values)
  for (let k = stored; k < all.rowIdx.length; k++) all.values[widthOf(matrix.field) * k] = value
  return assemble(all, pacer)
}

/** The diagonal, with zero where it is not stored. */
export function diagonalOf(matrix: CsrMatrix): HostVector {
  const { rows, field } = matrix
  const width = widthOf(field)
  const values = new Float64Array(width * rows)
  for (let row = 0; row < rows; row++) {
    const k = locate(matrix, row, row)
    for (let part = 0; k >= 0 && part < width; part++) values[width * row + part] = matrix.values[width * k + part]
  }
  return { field, values }
}
