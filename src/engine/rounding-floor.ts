// How small rounding lets a residual be.
import type { SolvePrecision } from '../options/schema.js'
import type { Norm, Residual } from './norms.js'

/** A residual within this many times its floor is as small as rounding lets it be. */
const NEAR_FLOOR = 4
/** A larger relative residual that is all rounding error comes from an x that has blown up. */
export const SOUND = 1e-3
/** Where no tolerance was given, a floor below this takes the place of the default. */
export const HIGHEST_FLOOR = 1e-5

/** That of x. In mixed precision it is a double. */
export function epsilonOf(precision: SolvePrecision): number {
  return precision === 'single' ? 2 ** -23 : 2 ** -52
}

export function isAtFloor(residual: Residual, norm: Norm): boolean {
  return residual[norm] <= NEAR_FLOOR * (residual.floor?.[norm] ?? 0)
}
