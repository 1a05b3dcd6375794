// How a preconditioner is built: its builder analyses a pattern, and the plan that results factors any values on it.

import type { ZodNumber, ZodType } from 'zod'
import type { KernelSet } from '../backends/device.js'
import type { Placement } from '../operators/matrix.js'
import type { Preconditioner } from '../operators/operator.js'
import type { Communicator } from '../runtime/communicator.js'
import { entryBytes } from '../sparse/assembly/memory.js'
import type { OrderingName } from '../sparse/orderings/index.js'
import type { ScalingName } from '../sparse/scalings/index.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { SetupMatrix } from './setup-matrix.js'

/** A number that sets a preconditioner's strength. It becomes a flag, a batch key and an option of the library. */
export interface Parameter {
  /** A number with a default, or an optional one. */
  readonly schema: ZodType<number | undefined> & { unwrap(): ZodNumber }
  readonly summary: string
  /** What follows the flag in `--help`. */
  readonly placeholder: string
}

export type ParameterValues = Readonly<Record<string, number | undefined>>

/** What any builder may be asked for, beside its own parameters. */
export interface Needs {
  /** The α of A + α·diag(A). */
  readonly shift: 'auto' | number
  /** Whether the solver needs M to be Hermitian and positive definite. */
  readonly definite: boolean
  /** Whether to work in the matrix's blocks. */
  readonly inBlocks: boolean
  /** Whether double precision was asked for by name, so that no part of M may have less. */
  readonly double: boolean
  /** Whether the backend is to put the rows in the order `color`, which is asked only of a builder that `colors`. */
  readonly colored?: boolean
}

/** Names a preconditioner in full. What it leaves out has its default. */
export interface Recipe extends Partial<Needs> {
  readonly precond: string
  readonly parameters?: ParameterValues
  readonly reorder?: OrderingName
  readonly scale?: ScalingName
  /** Whether to offer the solver a copy of the matrix in the new order. */
  readonly iterateReordered?: boolean
}

/** All that other code may know of a kind of preconditioner. */
export interface Traits {
  /** M = I. */
  readonly identity?: boolean
  /** It is meant for Hermitian matrices only. */
  readonly hermitian?: boolean
  /** It takes another form where M must be definite. */
  readonly definiteForm?: boolean
  /** It orders the matrix itself: as the recipe says, which it gets as `reorder`, or else as it sees fit. */
  readonly orders?: boolean
  /** It can leave the order `color` to a backend that colours the rows itself. */
  readonly colors?: boolean
  /** Applying it means triangular solves. */
  readonly sweeps?: boolean
  /** Without blocks it is at most a diagonal, which takes little memory and has no pivot that could fail. */
  readonly diagonal?: boolean
  /** It works in any blocks that the matrix is stored in, or only in those that were asked for. */
  readonly blocks?: 'any' | 'asked'
  readonly usesKernels?: readonly KernelSet[]
  readonly usesNearNullSpace?: boolean
  readonly usesFields?: boolean
  /** Under MPI it is built for the whole matrix, not for each rank's block. */
  readonly spansRanks?: boolean
}

export interface Builder<Params = unknown> extends Traits {
  readonly parameters?: Readonly<Record<string, Parameter>>
  /** Its parameters from those that the user gave and those that `auto` suggests, if they depend on each other. */
  settle?(given: ParameterValues, suggested: ParameterValues): ParameterValues
  analyse(A: SetupMatrix, params: Params & Needs, context: BuildContext): Promise<Plan>
}

/** Its scope owns the plan during `analyse`, and the preconditioner during `factor`. */
export interface BuildContext extends Placement {
  /** The entries that there is memory for in a factor. */
  readonly budget: number
  /** A set-up whose work depends on the values throws `TooMuchWork` after this many multiplications. */
  readonly mostWork?: number
  /** For set-up on the host. */
  readonly threads: number
  /** Under MPI, while factoring: a communicator whose calls fail at every rank if any rank has failed. */
  readonly ranks?: Communicator
  /** Plans a preconditioner within this one. */
  analyse(A: SetupMatrix, recipe: Recipe): Promise<Plan>
}

export class TooMuchWork extends Error {}

export interface Plan {
  readonly cost: Cost
  /** Whether it holds only for the values that were analysed. */
  readonly dependsOnValues?: boolean
  /** Takes a matrix of the pattern that was analysed. The last preconditioner of this plan is then no longer good. */
  factor(A: SetupMatrix, context: BuildContext): Promise<Factored>
}

/** Counts, and estimates where the fill depends on the values. Work is in multiplications. */
export interface Cost {
  readonly bytes: number
  readonly setup: number
  readonly step: number
}

export interface Built {
  readonly ok: true
  readonly M: Preconditioner
  readonly facts: Facts
}

export type Factored = Built | { readonly ok: false; readonly why: BadPivot | Unsuited }

export interface Facts {
  /** The α of A + α·diag(A), if that is what was factored. */
  readonly shift?: number
  /** The order that the builder chose for itself. */
  readonly reorder?: OrderingName
  /** The kind of a complete factor. */
  readonly factor?: 'cholesky' | 'ldl' | 'lu'
  /** Whether that factor is in single precision, although the iteration is not. */
  readonly single?: boolean
  /** The entries of the factor, for the kinds that count them. */
  readonly entries?: number
  /** Rows of which elimination left nothing, and which were given a pivot. In a complete factor they show A singular. */
  readonly dependentRows?: readonly number[]
  /** Whether it takes 1 for a zero on the diagonal. */
  readonly oneForZero?: boolean
  readonly multigrid?: MultigridSummary
  /** The unknowns that multigrid took for a node's. */
  readonly nodeSize?: number
  readonly schur?: InnerSummary[]
}

/** How `schur` inverts one matrix. */
export interface InnerSummary {
  /** The first field's own, or that of a term in the Schur complement's inverse. */
  block: 'first' | 'stiffness' | 'mass' | 'lumped'
  rows: number
  precond: 'jacobi' | 'amg' | 'direct'
  /** How often that is applied. */
  steps: number
}

export interface MultigridSummary {
  /** The entries of all levels over those of the finest. */
  operatorComplexity: number
  /** Finest first. */
  levels: { rows: number; nonzeros: number }[]
}

export interface BadPivot {
  readonly badRow: number
  /** What the pivot was not. */
  readonly needs: 'positive' | 'nonzero' | 'regular block'
  /** The last shift that was tried, if this kind can be shifted. */
  readonly shift?: number
}

/** Why a preconditioner cannot be built for this matrix, as a sentence. */
export interface Unsuited {
  readonly unsuited: string
}

/**
 * The cost of a preconditioner that stores this many entries and reads each once a step. By default, set-up is a
 * factorization's.
 */
export function costOf({ rows, field }: CsrMatrix, entries: number, setup = entries ** 2 / (2 * rows)): Cost {
  return { bytes: entryBytes(field) * entries, setup, step: entries }
}
