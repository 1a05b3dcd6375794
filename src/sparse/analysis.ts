import type { Pacer } from '../runtime/pacer.js'
import type { Inspection } from './inspection.js'
import { locate } from './search.js'
import { type CsrMatrix, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** A row sums to zero if no more than this share of its magnitudes is left. */
const CANCELLED = 1e-13
const WEAK = 2e-3

/** What a solve needs to know of a square matrix. Lists of rows are ascending. */
export interface Analysis extends Inspection {
  readonly entries: number
  /** The least and the greatest of `rowMax`, empty rows aside. */
  readonly rowMaxRange: readonly [number, number]
  /** The sign that the real parts of all diagonal entries share, empty rows aside, or 0. */
  readonly diagonalSign: 1 | -1 | 0
  /** Whether some diagonal entry is so small beside its row that it would make a poor pivot. */
  readonly weakDiagonal: boolean
  readonly zeroDiagonals: readonly number[]
  readonly missingDiagonals: readonly number[]
  /** Rows with no entry but zeros. */
  readonly emptyRows: readonly number[]
  /** Whether A·ones is zero, up to rounding. */
  readonly rowsSumToZero: boolean
}

export function analyse(matrix: CsrMatrix, inspection: Inspection): Analysis {
  const { rowMax, diagonal } = inspection
  const width = widthOf(matrix.field)
  const zeroDiagonals: number[] = []
  let least = Number.POSITIVE_INFINITY
  let greatest = 0
  let signs = 0
  let weakDiagonal = false
  for (let row = 0; row < rowMax.length; row++) {
    if (rowMax[row] > 0 && rowMax[row] < least) least = rowMax[row]
    if (rowMax[row] > greatest) greatest = rowMax[row]
    weakDiagonal ||= Math.abs(diagonal[width * row]) + Math.abs(diagonal[width * row + width - 1]) < WEAK * rowMax[row]
    signs += Math.sign(diagonal[width * row])
    if (diagonal[width * row] === 0 && diagonal[width * row + width - 1] === 0) zeroDiagonals.push(row)
  }
  const emptyRows = zeroDiagonals.filter((row) => rowMax[row] === 0)
  return {
    ...inspection,
    entries: matrix.colIdx.length,
    rowMaxRange: [least, greatest],
    diagonalSign: signs === 0 || Math.abs(signs) < matrix.rows - emptyRows.length ? 0 : signs > 0 ? 1 : -1,
    weakDiagonal,
    zeroDiagonals,
    missingDiagonals: zeroDiagonals.filter((row) => locate(matrix, row, row) < 0),
    emptyRows,
    rowsSumToZero: rowsSumToZero(matrix),
  }
}

/** For most matrices the first row settles it. */
export function rowsSumToZero(matrix: CsrMatrix): boolean {
  const { rows, rowPtr, values } = matrix
  const width = widthOf(matrix.field)
  for (let row = 0; row < rows; row++) {
    for (let part = 0; part < width; part++) {
      let [sum, allowed] = [0, 0]
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        sum += values[width * k + part]
        allowed += CANCELLED * magnitudeAt(matrix, k)
      }
      if (!(Math.abs(sum) <= allowed)) return false
    }
  }
  return true
}

/** Those whose row and column both have no entry but zeros. */
export function unusedUnknowns(matrix: CsrMatrix, { emptyRows }: Analysis): readonly number[] {
  if (emptyRows.length === 0) return emptyRows
  const used = new Uint8Array(matrix.cols)
  for (let k = 0; k < matrix.colIdx.length; k++) if (magnitudeAt(matrix, k) > 0) used[matrix.colIdx[k]] = 1
  return emptyRows.filter((row) => !used[row])
}

/** The side of the diagonal that has entries, if only one has. */
export function triangleOf({ rows, rowPtr, colIdx }: CsrMatrix): 'lower' | 'upper' | undefined {
  let lower = false
  let upper = false
  for (let row = 0; row < rows && !(lower && upper); row++) {
    if (rowPtr[row] === rowPtr[row + 1]) continue
    lower ||= colIdx[rowPtr[row]] < row
    upper ||= colIdx[rowPtr[row + 1] - 1] > row
  }
  return lower === upper ? undefined : lower ? 'lower' : 'upper'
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
