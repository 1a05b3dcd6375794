import type { Scope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { Workspace } from './context.js'
import { Window } from './window.js'

/** A level's matrix: `scale` times `host`. */
export interface LevelMatrix {
  readonly host: CsrMatrix
  readonly scale: number
  /** Up to rounding. */
  readonly hermitian: boolean
}

/** A matrix with what kernels/strength.ts says of its rows. The numbers but `bound` are addresses in the workspace. */
export interface Measured extends LevelMatrix {
  readonly window: Window
  readonly weights: number
  readonly floors: number
  /** Whether it is Hermitian with no negative diagonal entry. Then D is its diagonal, and otherwise ℓ1-Jacobi's. */
  readonly definite: boolean
  readonly inverseDiagonal: number
  /** On the spectral radius of D⁻¹A. */
  readonly bound: number
}

export async function measure(
  workspace: Workspace,
  scope: Scope,
  matrix: LevelMatrix,
  threshold: number,
): Promise<Measured> {
  const { host, scale } = matrix
  const parts = workspace.partsFor(host.colIdx.length)
  const [weights, floors] = [0, 1].map(() => workspace.allocate(scope, 8 * host.rows))
  const inverseDiagonal = workspace.allocate(scope, workspace.valueBytes * host.rows)
  const negative = workspace.zeros(scope, 4)
  const window = new Window(workspace, scope, host)
  const outputs = [inverseDiagonal, weights, negative]
  await window.sweep((range, shown) => workspace.run('weighRows', range, parts, [...shown, scale, ...outputs]))

  const definite = matrix.hermitian && workspace.integers(negative, 1)[0] === 0
  const bounds = workspace.put(scope, new Float64Array(parts).fill(1))
  const args = [scale, threshold, Number(!definite), weights, floors, inverseDiagonal, bounds]
  await window.sweep((range, shown) => workspace.run('measureRows', range, parts, [...shown, ...args]))
  const bound = Math.max(...workspace.memory.doubles(bounds, parts))
  return { ...matrix, window, weights, floors, definite, inverseDiagonal, bound }
}
