// How small rounding lets a residual be.

import type { Analysis } from '../sparse/analysis.js'
import type { Share } from '../sparse/distributed/share.js'
import { wholeMagnitudes, wholeNorm } from '../sparse/distributed/whole.js'
import type { HostVector } from '../sparse/types.js'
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
  share: Share,
  { rowMax }: Analysis,
  x: HostVector,
  precision: SolvePrecision,
): Record<Norm, number> {
  const sizes = wholeMagnitudes(share, x)
  const epsilon = epsilonOf(precision)
  return {
    plain: epsilon * wholeNorm(share, sizes),
    scaled:
      epsilon *
      wholeNorm(
        share,
        sizes.map((size, row) => size && size / rowMax[row]),
      ),
  }
}
