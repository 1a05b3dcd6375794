// The kernels that build multigrid's levels, in double precision. What they make belongs to the scope given. One that takes a
// `budget` resolves to undefined as soon as its result would have more entries than that.
import type { Pacer } from '../runtime/pacer.js'
import type { Scope } from '../runtime/scope.js'
import type { CsrMatrix, Field } from '../sparse/types.js'
import type { Matrix, Source, Staged, ValueType, Vector } from './handles.js'

/** A matrix where the kernels keep it. */
export interface Csr {
  readonly rows: number
  readonly entries: number
  /** Whether it is Hermitian up to rounding. */
  readonly hermitian: boolean
}

/** A square matrix, with the smoother's diagonal D and the strength of its connections. */
export interface Measured extends Csr {
  /** Whether it is Hermitian with no negative diagonal entry. Then D is its diagonal, and otherwise ℓ1-Jacobi's. */
  readonly definite: boolean
  /** An upper bound on the spectral radius of D⁻¹A. */
  readonly bound: number
}

/** The vectors that every coarse level must be able to represent. */
export interface Candidates {
  /** The unknowns of a node, which stay in one aggregate. */
  readonly nodeSize: number
  /** How many there are. */
  readonly width: number
  /** Row by row. Without them, there is a constant for each unknown of a node. */
  readonly values?: Float64Array
  /**
   * The same candidates as vectors, each to be divided by its `size`. For kernels that take these, the host need not
   * make `values`.
   */
  readonly columns?: readonly { readonly values: Float64Array; readonly size: number }[]
}

/** A level's nodes in aggregates, and its candidates on each as B = QR. */
export interface Aggregation {
  readonly count: number
  /** The coarse unknowns of an aggregate. */
  readonly width: number
}

export interface SetupKernels {
  /** `scale` times a matrix on the host. */
  take(host: CsrMatrix, scale: number, hermitian: boolean): Csr
  /** A connection is strong from `threshold`·√|aᵢᵢaⱼⱼ| upwards. */
  measureRows(scope: Scope, A: Csr, threshold: number): Promise<Measured>
  aggregate(scope: Scope, A: Measured, candidates: Candidates, threshold: number): Promise<Aggregation>
  /** R, which are the next level's candidates. */
  coarseCandidates(aggregation: Aggregation): Candidates
  /** The tentative prolongator Q. */
  tentative(scope: Scope, A: Csr, aggregation: Aggregation): Promise<Csr>
  /** (I − ωD⁻¹A)Q, or the same with the `adjoint` of D and of A. */
  prolongator(
    scope: Scope,
    A: Measured,
    aggregation: Aggregation,
    smoothing: { omega: number; adjoint: boolean },
    budget: number,
  ): Promise<Csr | undefined>
  adjoint(scope: Scope, X: Csr): Promise<Csr>
  /**
   * RAP, where P has `width` columns for each aggregate and, if A is Hermitian, R = Pᴴ. Kernels that store AP also give up
   * where that is far larger than the budget.
   */
  galerkin(scope: Scope, R: Csr, A: Csr, P: Csr, width: number, budget: number): Promise<Csr | undefined>
  /** A⁻¹ with every entry stored. Null pivots are replaced. */
  inverse(A: Measured): Promise<Csr>
  /** A lower bound on the spectral radius of D⁻¹A, from a few rows. */
  leastRadius(A: Measured): Promise<number>
  /** Sets y to D⁻¹, or to noise of the size of √D. */
  fill(A: Measured, what: 'inverse diagonal' | 'noise', y: Vector): Promise<void>
  /** The backend's matrix for products, which outlives X. */
  layOut(scope: Scope, X: Csr, type: ValueType): Promise<Matrix>
}

export interface SetupRequest {
  readonly field: Field
  /** For kernels that run on the host. */
  readonly threads: number
  readonly pacer: Pacer
}

/** What kernels on the host need of the backend that their results are for. */
export interface SetupTarget {
  write(values: Float64Array, y: Vector): void
  stage(scope: Scope, host: CsrMatrix, pacer: Pacer): Promise<Staged>
  matrix(scope: Scope, source: Source, type: ValueType, pacer: Pacer): Promise<Matrix>
}
