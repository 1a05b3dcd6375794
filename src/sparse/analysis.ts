import type { Pacer } from '../runtime/pacer.js'
import type { Inspection } from './inspection.js'
import { locate } from './search.js'
import { type CsrMatrix, widthOf } from './types.js'

/** What a solve needs to know of a square matrix. Lists of rows are ascending. */
export interface Analysis extends Inspection {
  /** The least and the greatest of `rowMax`, empty rows aside. */
  readonly rowMaxRange: readonly [number, number]
  /** The sign that the real parts of all diagonal entries share, or 0. */
  readonly diagonalSign: 1 | -1 | 0
  readonly zeroDiagonals: readonly number[]
  readonly missingDiagonals: readonly number[]
  /** Rows with no entry but zeros. */
  readonly emptyRows: readonly number[]
}

export function analyse(matrix: CsrMatrix, inspection: Inspection): Analysis {
  const { rowMax, diagonal } = inspection
  const width = widthOf(matrix.field)
  const zeroDiagonals: number[] = []
  let least = Number.POSITIVE_INFINITY
  let greatest = 0
  let signs = 0
  for (let row = 0; row < rowMax.length; row++) {
    if (rowMax[row] > 0 && rowMax[row] < least) least = rowMax[row]
    if (rowMax[row] > greatest) greatest = rowMax[row]
    signs += Math.sign(diagonal[width * row])
    if (diagonal[width * row] === 0 && diagonal[width * row + width - 1] === 0) zeroDiagonals.push(row)
  }
  return {
    ...inspection,
    rowMaxRange: [least, greatest],
    diagonalSign: signs === matrix.rows ? 1 : signs === -matrix.rows ? -1 : 0,
    zeroDiagonals,
    missingDiagonals: zeroDiagonals.filter((row) => locate(matrix, row, row) < 0),
    emptyRows: zeroDiagonals.filter((row) => rowMax[row] === 0),
  }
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
