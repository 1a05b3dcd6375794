// All that a solver applies is an operator: a matrix, a permutation, a factor, a multigrid cycle.
import type { Scalar, Space, Vector } from '../backends/handles.js'

/** A linear map on a backend. Its calls enqueue work and can be recorded, and y is never x. */
export interface LinearOperator {
  readonly domain: Space
  readonly range: Space
  /** y = Ax */
  apply(x: Vector, y: Vector): void
  /** y = Ax and out = xᴴy, where that saves a pass. */
  applyDot?(x: Vector, y: Vector, out: Scalar): void
}

/**
 * Applies M⁻¹, for an approximation M of a matrix that is cheap to solve with. The optional members let a solver save
 * work.
 */
export interface Preconditioner extends LinearOperator {
  /** M⁻¹, if that is diagonal, so that a solver can apply it while it passes over r anyway. */
  readonly diagonal?: Vector
  /** Whether M = I, so that a solver can let z be r. */
  readonly identity?: boolean
  /** Whether rounding may make it far from linear, as small pivots do. */
  readonly noisy?: boolean
  readonly reordered?: Reordered
  /** If M is A: applies M⁻¹ to several vectors in one pass. It cannot be recorded. */
  solveAll?(r: readonly Vector[], z: readonly Vector[]): void
}

/** The system in the order that M works in. Iterating on that spares permuting two vectors at every step. */
export interface Reordered {
  readonly A: LinearOperator
  readonly M: Preconditioner
  /** `into` permutes a vector to that order, and `back` undoes it. */
  readonly into: LinearOperator
  readonly back: LinearOperator
}

export function operatorOn(space: Space, apply: LinearOperator['apply']): LinearOperator {
  return { domain: space, range: space, apply }
}
