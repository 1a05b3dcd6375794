import { cg } from './cg.js'
import { gmres } from './gmres.js'
import type { Solver } from './solver.js'

interface Entry {
  readonly start: Solver
  /** Whether it is meant for Hermitian matrices only. */
  readonly hermitian: boolean
  readonly restarts: boolean
}

export const SOLVERS = {
  cg: { start: cg, hermitian: true, restarts: false },
  gmres: { start: gmres, hermitian: false, restarts: true },
} satisfies Record<string, Entry>

export type SolverName = keyof typeof SOLVERS
