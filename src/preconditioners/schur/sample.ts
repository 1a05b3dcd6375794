// What a matrix looks like, from a few of its rows.
import { sampleOf } from '../../sparse/sampling.js'
import { locate } from '../../sparse/search.js'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { magnitudeAt } from '../../sparse/values.js'

const SAMPLED_ROWS = 200
/** The share of its diagonal that a row sums to is 0 in a stiffness matrix, and about 1 or more in a mass matrix. */
const MASS_FROM = 0.3

export interface SampledTraits {
  /** Whether it is like a mass matrix, which its diagonal approximates on any mesh. */
  readonly massLike: boolean
  /** A row of (A − Aᵀ)/2 in the 1-norm over its diagonal, on average: about the Péclet number of a cell. */
  readonly convection: number
}

/** Of a square matrix, or of its block on the unknowns that are `inside`. */
export function sampledTraits(matrix: CsrMatrix, inside: (unknown: number) => boolean = () => true): SampledTraits {
  const { rows, rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  let [seen, heavy, skew] = [0, 0, 0]
  for (const row of sampleOf(rows, SAMPLED_ROWS).filter(inside)) {
    const own = locate(matrix, row, row)
    const diagonal = own < 0 ? 0 : magnitudeAt(matrix, own)
    if (diagonal === 0) continue
    const sum = [0, 0]
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
      if (!inside(colIdx[k])) continue
      for (let part = 0; part < width; part++) sum[part] += values[width * k + part]
      const mirror = locate(matrix, colIdx[k], row)
      skew += Math.abs(values[width * k] - (mirror < 0 ? 0 : values[width * mirror])) / (2 * diagonal)
    }
    seen++
    if (Math.hypot(...sum) >= MASS_FROM * diagonal) heavy++
  }
  return { massLike: 2 * heavy > seen, convection: seen && skew / seen }
}
