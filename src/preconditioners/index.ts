import { amg } from './amg/index.js'
import { ic0 } from './ic0.js'
import { ilu0 } from './ilu0.js'
import { jacobi } from './jacobi.js'
import { none } from './none.js'
import type { PreconditionerBuilder } from './preconditioner.js'

interface Entry {
  readonly build: PreconditionerBuilder
  /** Whether it is meant for Hermitian matrices only. */
  readonly hermitian: boolean
  /** Whether applying it means triangular solves. */
  readonly sweeps: boolean
}

export const PRECONDITIONERS = {
  none: { build: none, hermitian: false, sweeps: false },
  jacobi: { build: jacobi, hermitian: false, sweeps: false },
  ic0: { build: ic0, hermitian: true, sweeps: true },
  ilu0: { build: ilu0, hermitian: false, sweeps: true },
  amg: { build: amg, hermitian: false, sweeps: false },
} satisfies Record<string, Entry>

export type PreconditionerName = keyof typeof PRECONDITIONERS
