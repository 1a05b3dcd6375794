import { readFileSync } from 'node:fs'
import type { MultigridSummary } from '../preconditioners/preconditioner.js'
import { builtFile } from '../runtime/built.js'
import type { Symmetry } from '../sparse/symmetry.js'
import type { CsrMatrix } from '../sparse/types.js'

export const SCHEMA_VERSION = 1
export const VERSION: string = JSON.parse(readFileSync(builtFile('../package.json'), 'utf8')).version

export type Reason =
  | 'rtol'
  | 'atol'
  | 'rounding'
  | 'max-iter'
  | 'time-limit'
  | 'stagnation'
  | 'divergence'
  | 'breakdown'
  | 'indefinite'
  | 'zero-pivot'
  | 'non-finite'
  | 'inconsistent'
  | 'interrupted'

/** How an attempt ended. `too-slow` is for its rate of convergence, and `unsuited` for a matrix that does not coarsen. */
export type Ending = Reason | 'too-slow' | 'unsuited' | 'out-of-memory'

export interface Warning {
  code: string
  message: string
}

/** What makes a method, whatever it runs on. A number that does not bear on it is absent. */
export interface Recipe {
  solver: string
  precond: string
  reorder: string
  scale: string
  shift: number
  restart?: number
  omega?: number
  fillLevel?: number
  /** With 0 and no `fillFactor`, `ilut` is a complete factor. */
  dropTol?: number
  fillFactor?: number
  amgThreshold?: number
}

/** A method that `auto` tried. */
export interface Attempt extends Recipe {
  /** Of b, from 1, if it has several. */
  column?: number
  why: string
  reason: Ending
  iterations: number
  relativeResidual: number
}

/** What a solve did. Residuals are those of the x returned, recomputed in double precision. */
export interface Report {
  schemaVersion: number
  version: string
  /** Whether ‖b − Ax‖₂ ≤ `tolerance`. */
  converged: boolean
  reason: Reason
  /** If it did not converge: why, and what to try. */
  message?: string
  iterations: number
  /** ‖b − Ax‖₂/‖b‖₂ */
  relativeResidual: number
  /** The same with each row divided by its largest magnitude. */
  scaledResidual: number
  /** ‖b − Ax‖∞/(‖A‖∞‖x‖∞ + ‖b‖∞) */
  backwardError: number
  residualNorm: number
  tolerance: number
  /** ‖x − x*‖₂/‖x*‖₂, if b was made from a known x*. */
  solutionError?: number
  /** If asked for: ‖d‖₂/‖x‖₂ from a loose solve of Ad = b − Ax, or NaN if that failed. */
  errorEstimate?: number
  /** If x was checked against A⁻¹: whether its error is below 1e-4 or 100·rtol, and the steps that showed it. */
  confirmation?: { confirmed: boolean; iterations: number }
  /** `field` is that of b as it was solved for, and of x: complex if A, b or x0 is. */
  rhs: { source: string; norm: number; field: string }
  matrix: { source: string; rows: number; cols: number; nonzeros: number; field: string; symmetry: string }
  method: Recipe & {
    backend: string
    device: string
    threads: number
    /** Under MPI: how many there were. Each preconditions its own diagonal block, and has `threads` threads. */
    ranks?: number
    precision: string
    blockSize: number
    /** Of a factor that was built on the host. */
    factorEntries?: number
    transpose: string
  }
  /** The levels of `amg`, if that was the preconditioner. */
  multigrid?: MultigridSummary
  seconds: { read: number; init: number; setup: number; solve: number; total: number }
  attempts: Attempt[]
  /** The words that, added to the command, go straight to the method that `auto` won with. */
  flags?: string[]
  /** If b has several. The fields above then give the worst of them, but that steps and times add up. */
  columns?: ColumnReport[]
  /** The name under which the older output was kept, when a solve that fell short wrote over it. */
  replaced?: string
  warnings: Warning[]
}

export type ColumnReport = Omit<
  Report,
  'schemaVersion' | 'version' | 'matrix' | 'method' | 'seconds' | 'attempts' | 'flags' | 'columns' | 'replaced'
>

/** The state after a step, or at the start when `iteration` is 0. */
export interface Progress {
  readonly iteration: number
  /** The method's own estimate, relative to b in the same `norm`. */
  readonly relativeResidual: number
  readonly norm: 'plain' | 'scaled'
  /** What `relativeResidual` must fall to. */
  readonly target: number
}

export function describeMatrix(source: string, matrix: CsrMatrix, { kind }: Symmetry): Report['matrix'] {
  const { rows, cols, field } = matrix
  // A real matrix is analysed as a complex one when b is complex.
  const symmetry = field === 'real' && kind === 'hermitian' ? 'symmetric' : kind
  return { source, rows, cols, nonzeros: matrix.colIdx.length, field, symmetry }
}
