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

export interface Warning {
  code: string
  message: string
}

/** A method that `auto` tried. */
export interface Attempt {
  solver: string
  precond: string
  why: string
  reason: Reason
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
  rhs: { source: string; norm: number }
  matrix: { source: string; rows: number; cols: number; nonzeros: number; field: string; symmetry: string }
  method: {
    solver: string
    precond: string
    backend: string
    device: string
    threads: number
    precision: string
    blockSize: number
    reorder: string
    scale: string
    shift: number
    amgThreshold?: number
    restart?: number
    transpose: string
  }
  /** The levels of `amg`, if that was the preconditioner. */
  multigrid?: MultigridSummary
  seconds: { read: number; init: number; setup: number; solve: number; total: number }
  attempts: Attempt[]
  warnings: Warning[]
}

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
