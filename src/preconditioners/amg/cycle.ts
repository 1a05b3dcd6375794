import type { Backend } from '../../backends/backend.js'
import type { Matrix, Vector } from '../../backends/handles.js'

/** A polynomial in D⁻¹A, as one Jacobi step for each of its roots. */
export interface Smoother {
  readonly A: Matrix
  /** D⁻¹ times the first step's damping. */
  readonly weights: Vector
  /** Each step's damping, over that of the first. */
  readonly steps: readonly number[]
}

/** The way to the next level and back, with that level's right-hand side and solution. */
export interface Transfer {
  readonly R: Matrix
  readonly P: Matrix
  readonly b: Vector
  readonly x: Vector
}

/** The last level has an inverse or, if smoothing alone solves it, no transfer. */
export type Level =
  { readonly inverse: Matrix } | { readonly smoother: Smoother; readonly spare: Vector; readonly transfer?: Transfer }

/** x ≈ A⁻¹b by one V-cycle from zero. It smooths alike before and after, so it is Hermitian where A is. */
export function cycle(backend: Backend, [level, ...coarser]: readonly Level[], b: Vector, x: Vector): void {
  if ('inverse' in level) {
    backend.multiply(level.inverse, b, x)
    return
  }
  const { smoother, spare, transfer } = level
  const { A, weights, steps } = smoother
  // Each update writes the other vector, and the last one must write x.
  let [current, other] = transfer ? [x, spare] : [spare, x]
  const smooth = (omega: number): void => {
    backend.relax(A, omega, weights, b, current, other)
    ;[current, other] = [other, current]
  }

  backend.pointwise(weights, b, current)
  steps.slice(1).forEach(smooth)
  if (transfer) {
    // x += P·(RAP)⁻¹·R(b − Ax)
    backend.residual(A, b, current, other)
    backend.multiply(transfer.R, other, transfer.b)
    cycle(backend, coarser, transfer.b, transfer.x)
    backend.axpby(-1, transfer.x, 0, transfer.x)
    backend.residual(transfer.P, current, transfer.x, other)
    ;[current, other] = [other, current]
  }
  steps.forEach(smooth)
}
