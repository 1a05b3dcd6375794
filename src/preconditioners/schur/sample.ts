// What a matrix looks like, from a few of its rows.
import { sampleOf, shapeOfRow } from '../../sparse/sampling.js'
import type { CsrMatrix } from '../../sparse/types.js'

const SAMPLED_ROWS = 200
/** The share of its diagonal that a row sums to is 0 in a stiffness matrix, and about 1 or more in a mass matrix. */
const MASS_FROM = 0.3

export interface SampledTraits {
  /** Whether it is like a mass matrix, which its diagonal approximates on any mesh. */
  readonly massLike: boolean
  /** A row of (A − Aᵀ)/2 in the 1-norm over its diagonal, on average: about the Péclet number of a cell. */
  readonly convection: number
}

/** The traits of a square matrix, or of its block on the unknowns that are `inside`. */
export function sampledTraits(matrix: CsrMatrix, inside: (unknown: number) => boolean = () => true): SampledTraits {
  const rows = sampleOf(matrix.rows, SAMPLED_ROWS).filter(inside)
  const shapes = rows.flatMap((row) => shapeOfRow(matrix, row, inside) ?? [])
  const heavy = shapes.filter(({ sum, imaginarySum }) => Math.hypot(sum, imaginarySum) >= MASS_FROM)
  const skew = shapes.reduce((sum, { skew }) => sum + skew, 0)
  return { massLike: 2 * heavy.length > shapes.length, convection: shapes.length && skew / shapes.length }
}
