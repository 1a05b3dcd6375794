// How small rounding lets a residual be.
import type { Analysis } from '../sparse/analysis.js'
import { multiplyMagnitudes } from '../sparse/product.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { norm2 } from '../sparse/values.js'
import type { SolvePrecision } from './options.js'
import type { Norm } from './solution.js'

/** A residual within this many times its floor is as small as rounding lets it be. */
export const NEAR_FLOOR = 4
/** A larger relative residual that is all rounding error comes from an x that has blown up. */
export const SOUND = 1e-3

/** That of x. In mixed precision it is a double. */
export function epsilonOf(precision: SolvePrecision): number {
  return precision === 'single' ? 2 ** -23 : 2 ** -52
}

/** ε·‖|A||x|‖₂, which rounding x alone can leave, and the same with rows scaled alike. */
export function roundingFloors(
  matrix: CsrMatrix,
  { rowMax }: Analysis,
  x: HostVector,
  precision: SolvePrecision,
): Record<Norm, number> {
  const sizes = multiplyMagnitudes(matrix, x)
  const epsilon = epsilonOf(precision)
  return {
    plain: epsilon * norm2(sizes),
    scaled: epsilon * norm2(sizes.map((size, row) => size && size / rowMax[row])),
  }
}
