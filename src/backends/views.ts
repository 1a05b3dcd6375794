// The general kernels behind `openBackend` and the ranks' halos. The solvers need none of them, so a backend may do without.
import type { Scope } from '../runtime/scope.js'
import type { Space, Vector } from './handles.js'

/** `length` values of a vector, `stride` apart from `offset` on. */
export interface View {
  readonly vector: Vector
  readonly offset: number
  readonly stride: number
  readonly length: number
}

/** With `indices`, a vector of 32-bit integers, the view's values at those places. */
export interface IndexedView extends View {
  readonly indices?: Vector
}

/** The space of a complex vector's real and imaginary parts. */
export function partsOf({ length, type }: Space): Space {
  return { length: 2 * length, type: type === 'c64' ? 'f32' : 'f64' }
}

export function wholeOf(vector: Vector): View {
  return { vector, offset: 0, stride: 1, length: vector.space.length }
}

/** A real and an imaginary part, or the first value of a view as it is when the kernel runs. */
export type Weight = readonly [number, number] | View

export type Term = readonly [gamma: Weight, z: View]

/** Column-major, with column j starting at `offset` + j·`leading`. */
export interface Dense {
  readonly vector: Vector
  readonly offset: number
  readonly leading: number
  readonly rows: number
  readonly cols: number
}

export type Transpose = 'none' | 'plain' | 'conjugate'

/** `largest` gives a magnitude and its first place; NaN counts as largest. `squares` are those of scale·x. */
export const REDUCTIONS = ['dot', 'plainDot', 'sum', 'magnitudes', 'squares', 'largest'] as const
export type Reduction = (typeof REDUCTIONS)[number]

/**
 * Calls are enqueued with the backend's others, and those that give something to the host block until it is there.
 * Nothing is checked, no view is empty, and an output shares no value with an input unless it is that very view.
 */
export interface ViewKernels {
  /** Unlike a solver's vector, it is not kept for reuse once freed. */
  allocate(scope: Scope, space: Space): Vector
  /** Copies bytes to, and from, the vector's values from `offset` on. */
  upload(data: ArrayBufferView, y: Vector, offset: number): void
  download(x: Vector, offset: number, data: ArrayBufferView): void
  /** Resolves when all work enqueued so far is done. */
  finish(): Promise<void>

  /** A complex vector's memory as a real vector of twice the length. */
  asReals(x: Vector): Vector

  /** y = x for `count` values, bit for bit. It can be recorded. */
  move(count: number, x: IndexedView, y: IndexedView): void
  /** y = αx + βy for `count` values, plus γz if there is `more`. A term whose weight is 0 is not read, and an absent x is 1. */
  combine(count: number, alpha: Weight, x: View | undefined, beta: Weight, y: IndexedView, more?: Term): void
  /** z = x∘y */
  product(x: View, y: View, z: View): void
  /** y = x to the power `exponent`, for complex values by its principal branch. */
  power(x: View, exponent: number, y: View): void
  reduce(kind: Reduction, x: View, y: View, scale: number): Float64Array
  /** y = α·op(A)·x + βy, where y is not read if β is 0. */
  gemv(op: Transpose, alpha: Weight, A: Dense, x: View, beta: Weight, y: View): void
}
