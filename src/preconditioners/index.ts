import { amg } from './amg/index.js'
import { fsai } from './fsai.js'
import { ic0 } from './ic0.js'
import { ilu0 } from './ilu0.js'
import { iluk } from './iluk.js'
import { ilut } from './ilut.js'
import { jacobi } from './jacobi.js'
import { none } from './none.js'
import type { PreconditionerBuilder } from './preconditioner.js'
import { ssor } from './ssor.js'

interface Entry {
  readonly build: PreconditionerBuilder
  /** Whether it is meant for Hermitian matrices only. */
  readonly hermitian: boolean
  /** Whether applying it means triangular solves. */
  readonly sweeps: boolean
  /** Whether it works in blocks where the matrix is stored in them. */
  readonly blocks: boolean
}

export const PRECONDITIONERS = {
  none: { build: none, hermitian: false, sweeps: false, blocks: true },
  jacobi: { build: jacobi, hermitian: false, sweeps: false, blocks: true },
  ssor: { build: ssor, hermitian: false, sweeps: true, blocks: false },
  ic0: { build: ic0, hermitian: true, sweeps: true, blocks: true },
  ilu0: { build: ilu0, hermitian: false, sweeps: true, blocks: true },
  iluk: { build: iluk, hermitian: false, sweeps: true, blocks: false },
  ilut: { build: ilut, hermitian: false, sweeps: true, blocks: false },
  fsai: { build: fsai, hermitian: true, sweeps: false, blocks: false },
  amg: { build: amg, hermitian: false, sweeps: false, blocks: true },
} satisfies Record<string, Entry>

export type PreconditionerName = keyof typeof PRECONDITIONERS
