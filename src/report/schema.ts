import { readFileSync } from 'node:fs'
import type { InnerSummary, MultigridSummary } from '../preconditioners/preconditioner.js'
import { builtFile } from '../runtime/built.js'
import type { Seconds } from '../runtime/stopwatch.js'
import type { Ending, Reason } from '../solvers/endings.js'
import type { Symmetry } from '../sparse/symmetry.js'
import type { CsrMatrix } from '../sparse/types.js'

export const SCHEMA_VERSION = 1
export const VERSION: string = JSON.parse(readFileSync(builtFile('../package.json'), 'utf8')).version
/** What a JSON document says of its format, and of the program that wrote it. */
export const VERSIONS = { schemaVersion: SCHEMA_VERSION, version: VERSION }
export type Versions = Readonly<typeof VERSIONS>

export interface Warning {
  code: string
  message: string
}

/** What makes a method, whatever it runs on. A number that does not bear on it is absent. */
export interface MethodReport {
  solver: string
  precond: string
  reorder: string
  scale: string
  shift: number
  restart?: number
  omega?: number
  fillLevel?: number
  /** With 0 and no `fillFactor`, `ilut` is the same as `direct`. */
  dropTol?: number
  fillFactor?: number
  amgThreshold?: number
  /** The kind of a complete factor. */
  factor?: 'cholesky' | 'ldl' | 'lu'
}

/** A method that `auto` tried. */
export interface AttemptReport extends MethodReport {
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
  method: MethodReport & {
    backend: string
    device: string
    threads: number
    /** Under MPI: how many there were. Each has `threads` threads. */
    ranks?: number
    precision: string
    blockSize: number
    /** Of `ilut` or `direct`. The latter counts one triangle unless it is LU, and none of the zeros that it stores. */
    factorEntries?: number
    /** Where `direct` found that enough, although the iteration is in double precision. */
    factorPrecision?: 'single'
    transpose: string
  }
  /** The levels of `amg`, if that was the preconditioner. */
  multigrid?: MultigridSummary
  /** The matrices that `schur` inverted, if that was the preconditioner. */
  schur?: InnerSummary[]
  seconds: Seconds
  attempts: AttemptReport[]
  /** The words that, added to the command, go straight to the quickest method that `auto` has found. */
  flags?: string[]
  /** After `keepPrecond`: whether the further steps since then have cost as much as a new preconditioner would. */
  rebuildPays?: boolean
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

export function matrixReportOf(source: string, matrix: CsrMatrix, { kind }: Symmetry): Report['matrix'] {
  const { rows, cols, field } = matrix
  return { source, rows, cols, nonzeros: matrix.colIdx.length, field, symmetry: kind }
}

/** Those that have a message, from the message of each code. */
export function warningsOf(messages: Record<string, string | false | undefined>): Warning[] {
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []))
}
