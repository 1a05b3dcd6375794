// What a few rows show of a matrix.
import { locate } from './search.js'
import { type CsrMatrix, type Sparsity, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

const GOLDEN = (Math.sqrt(5) - 1) / 2
/**
 * Two rows whose middle entries are this many `columns` apart do not share the cache. A numbering is scattered if that
 * holds for this `share` of a sample of consecutive `rows`.
 */
const SCATTERED = { columns: 2000, share: 0.7, rows: 200 }

/** Rows that are evenly spread, but do not fall in with a mesh's lines. */
export function sampleOf(rows: number, count: number): number[] {
  return Array.from({ length: Math.min(rows, count) }, (_, k) =>
    rows > count ? Math.floor(((k * GOLDEN) % 1) * rows) : k,
  )
}

/** Whether most rows have their entries far from those of the next row. */
export function isScattered({ rows, rowPtr, colIdx }: Sparsity): boolean {
  const middle = (row: number): number => colIdx[(rowPtr[row] + rowPtr[row + 1]) >>> 1]
  const sample = sampleOf(rows - 1, SCATTERED.rows)
  const apart = sample.filter((row) => Math.abs(middle(row) - middle(row + 1)) > SCATTERED.columns)
  return apart.length > SCATTERED.share * sample.length
}

/** A row's sums, in units of the magnitude of its diagonal entry. */
export interface RowShape {
  /** The sum of its real parts, times the sign of the diagonal. */
  readonly sum: number
  readonly imaginarySum: number
  /** The magnitudes of the rest of the row, and of its part in (A − Aᵀ)/2. */
  readonly weight: number
  readonly skew: number
}

/**
 * The shape of a row of a square matrix, or of its block on the unknowns that are `inside`. Undefined if the diagonal
 * is zero.
 */
export function shapeOfRow(
  matrix: CsrMatrix,
  row: number,
  inside?: (unknown: number) => boolean,
): RowShape | undefined {
  const { rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  const own = locate(matrix, row, row)
  const unit = own < 0 ? 0 : magnitudeAt(matrix, own)
  if (unit === 0) return undefined
  const shape = { sum: 0, imaginarySum: 0, weight: 0, skew: 0 }
  for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
    if (inside?.(colIdx[k]) === false) continue
    shape.sum += values[width * k] / (values[width * own] < 0 ? -unit : unit)
    if (width === 2) shape.imaginarySum += values[2 * k + 1] / unit
    if (k === own) continue
    const mirror = locate(matrix, colIdx[k], row)
    shape.weight += magnitudeAt(matrix, k) / unit
    shape.skew += Math.abs(values[width * k] - (mirror < 0 ? 0 : values[width * mirror])) / (2 * unit)
  }
  return shape
}
