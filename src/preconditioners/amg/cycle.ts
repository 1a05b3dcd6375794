import type { Backend } from '../../backends/backend.js'
import type { Vector } from '../../backends/handles.js'
import type { MatrixOperator } from '../../operators/matrix.js'
import type { LinearOperator } from '../../operators/operator.js'

/** A polynomial in D⁻¹A, as one Jacobi step for each of its roots. */
export interface Smoother {
  readonly A: MatrixOperator
  /** D⁻¹ times the first step's damping. */
  readonly weights: Vector
  /** Each step's damping, over that of the first. */
  readonly steps: readonly number[]
}

/** The way to the next level and back, with that level's right-hand side and solution. */
export interface Transfer {
  readonly R: LinearOperator
  readonly P: MatrixOperator
  readonly b: Vector
  readonly x: Vector
}

/** The way to the same level on other ranks and back, with its right-hand side and solution there. */
export interface Relocation {
  readonly into: LinearOperator
  readonly back: LinearOperator
  readonly b: Vector
  readonly x: Vector
}

/**
 * The coarsest level has an inverse or, if smoothing alone solves it, a smoother and no transfer. On a rank that has
 * given all its rows away, the last level is a relocation.
 */
export type Level =
  | { readonly inverse: LinearOperator }
  | { readonly relocation: Relocation }
  | { readonly smoother: Smoother; readonly spare: Vector; readonly transfer?: Transfer }

/** x ≈ A⁻¹b by one V-cycle from zero. It smooths alike before and after, so it is Hermitian where A is. */
export function cycle(backend: Backend, [level, ...coarser]: readonly Level[], b: Vector, x: Vector): void {
  if ('inverse' in level) {
    level.inverse.apply(b, x)
    return
  }
  if ('relocation' in level) {
    const there = level.relocation
    there.into.apply(b, there.b)
    if (coarser.length > 0) cycle(backend, coarser, there.b, there.x)
    there.back.apply(there.x, x)
    return
  }
  const { smoother, spare, transfer } = level
  const { A, weights, steps } = smoother
  // Each update writes the other vector, and the last one must write x.
  let [current, other] = transfer ? [x, spare] : [spare, x]
  const smooth = (omega: number): void => {
    A.relax(omega, weights, b, current, other)
    ;[current, other] = [other, current]
  }

  backend.pointwise(weights, b, current)
  steps.slice(1).forEach(smooth)
  if (transfer) {
    // x += P·(RAP)⁻¹·R(b − Ax)
    A.residual(b, current, other)
    transfer.R.apply(other, transfer.b)
    cycle(backend, coarser, transfer.b, transfer.x)
    backend.axpby(-1, transfer.x, 0, transfer.x)
    transfer.P.residual(current, transfer.x, other)
    ;[current, other] = [other, current]
  }
  steps.forEach(smooth)
}
