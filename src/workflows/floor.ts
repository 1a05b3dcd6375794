// How small rounding lets a residual be.

import { largestIn } from '../sparse/analysis.js'
import { addCoupledSizes } from '../sparse/distributed/analysis.js'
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

/** ε·‖|A||x|‖₂, which rounding x alone can leave, or the same with rows scaled alike. */
export function floorOf(share: Share, norm: Norm, x: HostVector, precision: SolvePrecision): number {
  const sizes = wholeMagnitudes(share, x)
  if (norm === 'plain') return epsilonOf(precision) * wholeNorm(share, sizes)
  const rowMax = sizes.map((_, row) => largestIn(share.block, row))
  addCoupledSizes(share, rowMax)
  return (
    epsilonOf(precision) *
    wholeNorm(
      share,
      sizes.map((size, row) => size && size / rowMax[row]),
    )
  )
}
