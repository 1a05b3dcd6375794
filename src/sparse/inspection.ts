import type { Pacer } from '../runtime/pacer.js'
import { judgeSymmetry, type Symmetry } from './symmetry.js'
import { type CsrMatrix, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** A diagonal entry below this share of its row's largest would make a poor pivot. */
export const WEAK_DIAGONAL = 2e-3

/** What some row's diagonal entry may be, as bits. The first two are of its real part, and leave empty rows out. */
export const DIAGONAL = { NOT_POSITIVE: 1, NOT_NEGATIVE: 2, WEAK: 4, ZERO: 8 } as const

export interface RowSummary {
  /** The least and the greatest of the rows' largest magnitudes, empty rows aside. */
  readonly rowMaxRange: readonly [number, number]
  /** The bits of `DIAGONAL` that hold for any row. */
  readonly diagonalTraits: number
}

/** The facts about a square matrix that take a pass over all its entries. */
export interface Inspection extends RowSummary {
  readonly infinityNorm: number
  readonly symmetry: Symmetry
}

/** Two numbers for each row of a square matrix. */
export interface RowMeasures<Values = Float64Array> {
  /** Its largest magnitude. */
  readonly rowMax: Values
  /** Zero where it is not stored. */
  readonly diagonal: Values
}

export async function inspect(matrix: CsrMatrix, pacer: Pacer): Promise<Inspection & RowMeasures> {
  const rowMax = new Float64Array(matrix.rows)
  const diagonal = new Float64Array(widthOf(matrix.field) * matrix.rows)
  let infinityNorm = 0
  await pacer.inSlices(matrix.rows, (begin, end) => {
    infinityNorm = Math.max(infinityNorm, measureRows(matrix, begin, end, rowMax, diagonal))
  })
  const symmetry = await judgeSymmetry(matrix, rowMax, pacer)
  return { ...summarizeRows({ rowMax, diagonal }), rowMax, diagonal, infinityNorm, symmetry }
}

export function summarizeRows({ rowMax, diagonal }: RowMeasures): RowSummary {
  const complex = diagonal.length > rowMax.length
  let least = Number.POSITIVE_INFINITY
  let greatest = 0
  let diagonalTraits = 0
  for (let row = 0; row < rowMax.length; row++) {
    const real = diagonal[complex ? 2 * row : row]
    const size = complex ? Math.hypot(real, diagonal[2 * row + 1]) : Math.abs(real)
    if (size === 0) diagonalTraits |= DIAGONAL.ZERO
    if (rowMax[row] === 0) continue
    if (rowMax[row] < least) least = rowMax[row]
    if (rowMax[row] > greatest) greatest = rowMax[row]
    if (real <= 0) diagonalTraits |= DIAGONAL.NOT_POSITIVE
    if (real >= 0) diagonalTraits |= DIAGONAL.NOT_NEGATIVE
    if (size < WEAK_DIAGONAL * rowMax[row]) diagonalTraits |= DIAGONAL.WEAK
  }
  return { rowMaxRange: [least, greatest], diagonalTraits }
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
    let own = -1
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
      const size = width === 1 ? Math.abs(values[k]) : magnitudeAt(matrix, k)
      if (size > largest) largest = size
      sum += size
      if (colIdx[k] === row) own = k
    }
    for (let part = 0; own >= 0 && part < width; part++) diagonal[width * row + part] = values[width * own + part]
    rowMax[row] = largest
    if (sum > largestSum) largestSum = sum
  }
  return largestSum
}
