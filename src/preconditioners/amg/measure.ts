import type { Scope } from '../../runtime/scope.js'
import { locate } from '../../sparse/search.js'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { Window } from './window.js'
import type { Workspace } from './workspace.js'

/** A level's matrix: `scale` times `host`. */
export interface LevelMatrix {
  readonly host: CsrMatrix
  readonly scale: number
  /** Of `host`. */
  readonly diagonal: Float64Array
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

export function levelMatrixOf(host: CsrMatrix, hermitian: boolean): LevelMatrix {
  const width = widthOf(host.field)
  const diagonal = new Float64Array(width * host.rows)
  for (let row = 0; row < host.rows; row++) {
    const k = locate(host, row, row)
    for (let part = 0; part < width && k >= 0; part++) diagonal[width * row + part] = host.values[width * k + part]
  }
  return { host, scale: 1, diagonal, hermitian }
}

export async function measure(
  workspace: Workspace,
  scope: Scope,
  matrix: LevelMatrix,
  threshold: number,
): Promise<Measured> {
  const { host, scale, diagonal } = matrix
  const parts = workspace.partsFor(host.colIdx.length)
  let definite = matrix.hermitian
  for (let at = 0; at < diagonal.length && definite; at += workspace.width) definite = scale * diagonal[at] >= 0

  const [weights, floors] = [0, 1].map(() => workspace.allocate(scope, 8 * host.rows))
  const inverseDiagonal = workspace.put(scope, diagonal)
  const bounds = workspace.put(scope, new Float64Array(parts).fill(1))
  const window = new Window(workspace, scope, host)
  workspace.run('weigh', [0, host.rows], parts, [inverseDiagonal, weights])
  const args = [scale, threshold, Number(!definite), weights, floors, inverseDiagonal, bounds]
  await window.sweep((range, shown) => workspace.run('measureRows', range, parts, [...shown, ...args]))
  const bound = Math.max(...workspace.reals(bounds, parts))
  return { ...matrix, window, weights, floors, definite, inverseDiagonal, bound }
}
