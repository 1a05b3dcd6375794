// Where a level is built: at one rank, on the backend's set-up kernels, or across ranks.

import type { Backend } from '../../backends/backend.js'
import type { ValueType } from '../../backends/handles.js'
import type { Candidates, Csr, SetupKernels } from '../../backends/setup.js'
import { type MatrixOperator, matrixOperator } from '../../operators/matrix.js'
import type { Scope } from '../../runtime/scope.js'
import type { BuildContext } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'
import type { Relocation } from './cycle.js'

/** Across ranks, sizes and bounds are those of the whole, and candidates and vectors have a rank's own rows. */
export interface LevelKernels
  extends Omit<SetupKernels, 'take' | 'layOut' | 'inverse'>,
    Partial<Pick<SetupKernels, 'inverse'>> {
  /** Lays X out for products. The operator does not need X afterwards. */
  operatorOf(scope: Scope, X: Csr): Promise<MatrixOperator>
  /** Moves a level that is better built on other ranks. A rank that is left out has no `next`. */
  relocate?(scope: Scope, input: LevelInput): Promise<{ relocation: Relocation; next?: LevelInput } | undefined>
}

/** What a level is made from. */
export interface LevelInput {
  readonly setup: LevelKernels
  readonly matrix: Csr
  readonly candidates: Candidates
  /** Owns the matrix. */
  readonly scope?: Scope
  /** The matrix as the solver has laid it out. */
  readonly stored?: (scope: Scope) => Promise<MatrixOperator>
}

export function kernelsAlone(kernels: SetupKernels, backend: Backend, type: ValueType): LevelKernels {
  const operatorOf = async (scope: Scope, X: Csr) => matrixOperator(backend, await kernels.layOut(scope, X, type))
  return { ...kernels, operatorOf }
}

export async function finestAlone(
  scratch: Scope,
  A: SetupMatrix,
  candidates: Candidates,
  { backend, threads, pacer }: BuildContext,
): Promise<LevelInput> {
  const { symmetry } = await A.analysis(pacer)
  const kernels = await backend.setup(scratch, { field: A.host.field, threads, pacer })
  return {
    setup: kernelsAlone(kernels, backend, A.space.type),
    matrix: kernels.take(A.host, A.scale, !symmetry.asymmetry),
    candidates,
    stored: async (scope) => matrixOperator(backend, await A.stored(scope, pacer)),
  }
}
