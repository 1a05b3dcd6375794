import { DIAGONAL, type Inspection } from './inspection.js'
import { locate } from './search.js'
import { type CsrMatrix, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** What a solve needs to know of a square matrix. Lists of rows are ascending. */
export interface Analysis extends Inspection {
  readonly rows: number
  readonly entries: number
  /** The sign that the real parts of all diagonal entries share, empty rows aside, or 0. */
  readonly diagonalSign: 1 | -1 | 0
  /** Whether some diagonal entry is so small beside its row that it would make a poor pivot. */
  readonly weakDiagonal: boolean
  readonly zeroDiagonals: readonly number[]
  readonly missingDiagonals: readonly number[]
  /** Rows with no entry but zeros. */
  readonly emptyRows: readonly number[]
}

export function analyse(matrix: CsrMatrix, inspection: Inspection): Analysis {
  const { rowMaxRange, diagonalTraits, infinityNorm, symmetry } = inspection
  const gaps = { zeroDiagonals: [], missingDiagonals: [], emptyRows: [] }
  if (diagonalTraits & DIAGONAL.ZERO) listGaps(matrix, gaps)
  return {
    ...{ rowMaxRange, diagonalTraits, infinityNorm, symmetry, rows: matrix.rows, entries: matrix.colIdx.length },
    ...judgeDiagonal(diagonalTraits),
    ...gaps,
  }
}

export function judgeDiagonal(traits: number): Pick<Analysis, 'diagonalSign' | 'weakDiagonal'> {
  const signs = traits & (DIAGONAL.NOT_POSITIVE | DIAGONAL.NOT_NEGATIVE)
  return {
    diagonalSign: signs === DIAGONAL.NOT_NEGATIVE ? 1 : signs === DIAGONAL.NOT_POSITIVE ? -1 : 0,
    weakDiagonal: (traits & DIAGONAL.WEAK) > 0,
  }
}

/**
 * Lists the zero and missing diagonal entries and the empty rows, in one loop without calls, which V8 is quick to
 * optimise.
 */
function listGaps(
  { rows, field, rowPtr, colIdx, values }: CsrMatrix,
  gaps: Record<'zeroDiagonals' | 'missingDiagonals' | 'emptyRows', number[]>,
): void {
  const width = widthOf(field)
  for (let row = 0; row < rows; row++) {
    const end = rowPtr[row + 1]
    let k = rowPtr[row]
    for (let high = end; k < high; ) {
      const middle = (k + high) >>> 1
      if (colIdx[middle] < row) k = middle + 1
      else high = middle
    }
    const stored = k < end && colIdx[k] === row
    if (stored && (values[width * k] !== 0 || values[width * k + width - 1] !== 0)) continue
    gaps.zeroDiagonals.push(row)
    if (!stored) gaps.missingDiagonals.push(row)
    let at = width * rowPtr[row]
    while (at < width * end && values[at] === 0) at++
    if (at === width * end) gaps.emptyRows.push(row)
  }
}

/** The largest magnitude in a row. */
export function largestIn(matrix: CsrMatrix, row: number): number {
  let largest = 0
  for (let k = matrix.rowPtr[row]; k < matrix.rowPtr[row + 1]; k++) largest = Math.max(largest, magnitudeAt(matrix, k))
  return largest
}

/** Whether it is real, and each diagonal entry has the other sign than the rest of its row and, but for rounding, outweighs it. */
export function isLikeLaplacian(matrix: CsrMatrix): boolean {
  const { rows, rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  for (let row = 0; row < rows; row++) {
    const diagonal = values[width * locate(matrix, row, row)]
    let rest = 0
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
      const share = colIdx[k] === row ? 0 : -values[width * k] / diagonal
      if (!(share >= 0) || (width === 2 && values[2 * k + 1])) return false
      rest += share
    }
    if (rest > 1 + 1e-12) return false
  }
  return true
}

/** The unknowns whose row and column both have no entry but zeros. */
export function unusedUnknowns(matrix: CsrMatrix, { emptyRows }: Analysis): readonly number[] {
  if (emptyRows.length === 0) return emptyRows
  const used = new Uint8Array(matrix.cols)
  for (let k = 0; k < matrix.colIdx.length; k++) if (magnitudeAt(matrix, k) > 0) used[matrix.colIdx[k]] = 1
  return emptyRows.filter((row) => !used[row])
}

/** The side of the diagonal that has entries, if only one has. */
export function triangleOf(matrix: CsrMatrix): 'lower' | 'upper' | undefined {
  return onlySide(sidesOf(matrix))
}

export function onlySide([lower, upper]: readonly boolean[]): 'lower' | 'upper' | undefined {
  return lower === upper ? undefined : lower ? 'lower' : 'upper'
}

/** Whether there are entries below the diagonal, and above it, in these rows of a matrix from `firstRow` on. */
export function sidesOf({ rows, rowPtr, colIdx }: CsrMatrix, firstRow = 0): [lower: boolean, upper: boolean] {
  let lower = false
  let upper = false
  for (let row = 0; row < rows && !(lower && upper); row++) {
    if (rowPtr[row] === rowPtr[row + 1]) continue
    lower ||= colIdx[rowPtr[row]] < firstRow + row
    upper ||= colIdx[rowPtr[row + 1] - 1] > firstRow + row
  }
  return [lower, upper]
}
