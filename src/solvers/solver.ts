import type { Backend } from '../backends/backend.js'
import { type Scalar, VALUE_TYPES, type Vector } from '../backends/handles.js'
import type { LinearOperator, Preconditioner } from '../operators/operator.js'
import type { Scope } from '../runtime/scope.js'

/** y = Ax and out = xᴴy */
export function applyDot({ backend, A }: Problem, x: Vector, y: Vector, out: Scalar): void {
  if (A.applyDot) A.applyDot(x, y, out)
  else {
    A.apply(x, y)
    backend.dot(x, y, out)
  }
}

/** Ax = b, to be solved from x = 0. */
export interface Problem {
  readonly backend: Backend
  /** Owns the solver's vectors. */
  readonly scope: Scope
  readonly A: LinearOperator
  readonly M: Preconditioner
  /** A solver that does not restart keeps its residual here. */
  readonly b: Vector
  readonly x: Vector
  /** With weights, the norm that is tested and reported is ‖D(b − Ax)‖. */
  readonly weights?: { readonly D: Vector; readonly inverseD: Vector }
  /** The steps of a restart cycle, which are no more than the system has rows. */
  readonly restart: number
}

/** How a step tells the driver of its progress. Once any call stops the run, the rest of the step does nothing. */
export interface Watch {
  requirePositive(value: Scalar, otherwise: 'indefinite' | 'breakdown'): void
  /** Stops the run with a breakdown if the value is zero. */
  requireNonzero(value: Scalar): void
  /** For a method that minimises the error's energy: this step takes αρ off its square. */
  noteDecrease(alpha: Scalar, rho: Scalar): void
  /** Counts the step as done, and applies the stopping rule to its residual norm. */
  finishStep(residual: Scalar): void
}

export interface Iteration {
  /** Steps in a cycle. */
  readonly period: number
  /** Step j of a cycle. It is recorded once and replayed, so it must not read back, swap handles or branch on values. */
  step(j: number, watch: Watch): void
  /** For a method that restarts. */
  readonly cycle?: {
    /** Brings x up to date after a cycle's first `steps` steps. */
    close(steps: number): void
    /** Starts the next cycle from x. */
    reopen(): void
  }
}

/** Enqueues a method's start, and returns its steps. */
export type Solver = (problem: Problem) => Iteration

/** Turns `squares` from ‖r‖² into ‖r‖ or, with weights, into ‖Dr‖, and returns it. It may overwrite `room`. */
export function residualNorm({ backend, weights }: Problem, r: Vector, room: Vector, squares: Scalar): Scalar {
  if (weights) {
    backend.pointwise(weights.D, r, room)
    backend.dot(room, room, squares)
  }
  backend.unary('sqrt', squares, squares)
  return squares
}

/** Added to a sum of squares, it changes nothing but an exact zero. */
export function tinyScalar({ backend, scope, b }: Problem): Scalar {
  const tiny = backend.scalars(scope)
  backend.writeScalar(VALUE_TYPES[b.space.type].single ? 1e-36 : 1e-150, tiny)
  return tiny
}
