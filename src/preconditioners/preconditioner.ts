import type { Backend } from '../backends/backend.js'
import type { Matrix, Space, Staged, Vector } from '../backends/handles.js'
import type { Pacer } from '../runtime/pacer.js'
import type { Scope } from '../runtime/scope.js'
import type { Analysis } from '../sparse/analysis.js'
import type { BlockPattern } from '../sparse/blocks.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { NearNullSpace } from './amg/candidates.js'

/** An approximation M of the matrix that is cheap to solve with. */
export interface Preconditioner {
  /** z = M⁻¹r */
  apply(r: Vector, z: Vector): void
  /** M⁻¹, if that is diagonal, so that a solver can apply it while it passes over r anyway. */
  readonly diagonal?: Vector
  /** Whether M = I, so that a solver can let z be r. */
  readonly identity?: boolean
  /** The α of A + α·diag(A), if that is what was factored. */
  readonly shift?: number
  /** How many a factor built on the host has. */
  readonly entries?: number
  /** Rows of which elimination left nothing, and which were given a pivot. In a complete factor they show A singular. */
  readonly dependentRows?: readonly number[]
  readonly multigrid?: MultigridSummary
  readonly reordered?: Reordered
}

/** The system in the order that M works in. Iterating on that spares permuting two vectors at every step. */
export interface Reordered {
  readonly A: Matrix
  readonly M: Preconditioner
  /** They take a vector to that order, and back. */
  readonly into: Matrix
  readonly back: Matrix
}

export interface MultigridSummary {
  /** The entries of all levels over those of the finest. */
  operatorComplexity: number
  /** Finest first. */
  levels: { rows: number; nonzeros: number }[]
}

/** Why a preconditioner cannot be built for this matrix, as a sentence. */
export interface Unsuited {
  readonly unsuited: string
}

/** The numbers that set a preconditioner's strength. */
export interface Tuning {
  readonly omega: number
  readonly fillLevel: number
  readonly dropTol: number
  /** It may be infinite. */
  readonly fillFactor: number
}

/** Why a factorization could not be finished. */
export interface BadPivot {
  readonly badRow: number
  readonly shift: number
}

export interface PreconditionerContext {
  readonly backend: Backend
  /** Owns the preconditioner. */
  readonly scope: Scope
  readonly space: Space
  /** The backend's matrix is `scale` times `host`. */
  readonly host: CsrMatrix
  readonly scale: number
  /** `host` within the backend's reach. */
  staged(): Promise<Staged>
  /** Sets y to the inverse of the backend's diagonal, with 1 in place of a zero on that of `host`. */
  invertDiagonal(y: Vector): Promise<void>
  /** `scale` times a host matrix, if the backend has that already. It stays for as long as `scope`. */
  borrow(host: CsrMatrix): Matrix | undefined
  /** Those of `host`, if it is to work in blocks. */
  readonly blocks: BlockPattern | undefined
  /** For messages: under MPI, where `host` starts in the whole matrix. */
  readonly firstRow?: number
  /** Of `host`. */
  readonly analysis: Analysis
  readonly shift: 'auto' | number
  readonly tuning: Tuning
  /** Whether the solver needs M to be Hermitian and positive definite. */
  readonly definite: boolean
  /** The entries that there is memory for in a factor. */
  readonly mostEntries: number
  readonly amgThreshold: number
  readonly nearNullSpace?: NearNullSpace
  /** For set-up on the host. */
  readonly threads: number
  readonly pacer: Pacer
}

export type PreconditionerBuilder = (context: PreconditionerContext) => Promise<Preconditioner | BadPivot | Unsuited>
