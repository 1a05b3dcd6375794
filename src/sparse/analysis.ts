import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { seek } from './search.js'
import { judgeSymmetry, type Symmetry } from './symmetry.js'
import { type CsrMatrix, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** What a solve needs to know of a square matrix. Lists of rows are ascending. */
export interface Analysis {
  readonly symmetry: Symmetry
  /** Each row's largest magnitude. */
  readonly rowMax: Float64Array
  /** The least and the greatest of those, empty rows aside. */
  readonly rowMaxRange: readonly [number, number]
  readonly infinityNorm: number
  /** Interleaved if complex, with zeros where it is not stored. */
  readonly diagonal: Float64Array
  /** The sign that the real parts of all diagonal entries share, or 0. */
  readonly diagonalSign: 1 | -1 | 0
  readonly zeroDiagonals: readonly number[]
  readonly missingDiagonals: readonly number[]
  /** Rows with no entry but zeros. */
  readonly emptyRows: readonly number[]
  /** The side of the diagonal that has entries, if only one has. */
  readonly triangle: 'lower' | 'upper' | undefined
}

export async function analyse(matrix: CsrMatrix, pacer: Pacer): Promise<Analysis> {
  const rows = await measureRows(matrix, pacer)
  return { ...rows, ...(await readDiagonal(matrix, pacer)), symmetry: await judgeSymmetry(matrix, rows.rowMax, pacer) }
}

async function measureRows(
  matrix: CsrMatrix,
  pacer: Pacer,
): Promise<Pick<Analysis, 'rowMax' | 'rowMaxRange' | 'infinityNorm' | 'emptyRows'>> {
  const { rows, rowPtr, values } = matrix
  const real = matrix.field === 'real'
  const rowMax = new Float64Array(rows)
  const emptyRows: number[] = []
  const seen = { least: Number.POSITIVE_INFINITY, greatest: 0, infinityNorm: 0 }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let largest = 0
      let sum = 0
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        const size = real ? Math.abs(values[k]) : magnitudeAt(matrix, k)
        if (size > largest) largest = size
        sum += size
      }
      if (Number.isNaN(sum) || largest === Number.POSITIVE_INFINITY) {
        throw new KrylovError('non-finite-input', `Row ${row + 1} of the matrix holds NaN or an infinity.`)
      }
      rowMax[row] = largest
      if (largest === 0) emptyRows.push(row)
      else if (largest < seen.least) seen.least = largest
      if (largest > seen.greatest) seen.greatest = largest
      if (sum > seen.infinityNorm) seen.infinityNorm = sum
    }
  })
  return { rowMax, emptyRows, rowMaxRange: [seen.least, seen.greatest], infinityNorm: seen.infinityNorm }
}

async function readDiagonal(
  matrix: CsrMatrix,
  pacer: Pacer,
): Promise<Pick<Analysis, 'diagonal' | 'diagonalSign' | 'zeroDiagonals' | 'missingDiagonals' | 'triangle'>> {
  const { rows, rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  const diagonal = new Float64Array(width * rows)
  const zeroDiagonals: number[] = []
  const missingDiagonals: number[] = []
  const seen = { signs: 0, lower: false, upper: false }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const k = seek(matrix, row, row)
      const stored = k < rowPtr[row + 1] && colIdx[k] === row
      for (let part = 0; stored && part < width; part++) diagonal[width * row + part] = values[width * k + part]
      if (!stored) missingDiagonals.push(row)
      if (!stored || magnitudeAt(matrix, k) === 0) zeroDiagonals.push(row)
      seen.signs += Math.sign(diagonal[width * row])
      seen.lower ||= k > rowPtr[row]
      seen.upper ||= k + Number(stored) < rowPtr[row + 1]
    }
  })
  const diagonalSign = seen.signs === rows ? 1 : seen.signs === -rows ? -1 : 0
  const triangle = seen.lower === seen.upper ? undefined : seen.lower ? 'lower' : 'upper'
  return { diagonal, diagonalSign, zeroDiagonals, missingDiagonals, triangle }
}

/** The longest chain of rows that a forward sweep must take in turn. */
export async function sweepDepth({ rows, rowPtr, colIdx }: CsrMatrix, pacer: Pacer): Promise<number> {
  const depths = new Int32Array(rows)
  let deepest = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let depth = 0
      for (let k = rowPtr[row]; k < rowPtr[row + 1] && colIdx[k] < row; k++) depth = Math.max(depth, depths[colIdx[k]])
      depths[row] = depth + 1
      deepest = Math.max(deepest, depth + 1)
    }
  })
  return deepest
}
