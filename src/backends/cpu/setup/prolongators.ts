import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { adjointOf } from './adjoint.js'
import type { Aggregation } from './aggregate.js'
import type { Workspace } from './context.js'
import type { Measured } from './measure.js'
import { buildRows } from './rows.js'
import { rowsOf, Window } from './window.js'

/** The ways up from the next level, with `width` columns for each aggregate. */
export interface Prolongators {
  readonly P: CsrMatrix
  readonly adjointOfR: CsrMatrix
  readonly width: number
}

/** The scopes of the matrices that a level keeps, and of those that only lead to them. */
export type Owners = Readonly<Record<'transfers' | 'passing', Scope>>

/** P = Rᴴ = Q, for a level with this matrix. */
export async function tentative(
  workspace: Workspace,
  scope: Scope,
  host: CsrMatrix,
  { count, width, aggregates, B, R }: Aggregation,
): Promise<Prolongators> {
  const { rows } = host
  const Q = await buildRows(workspace, scope, {
    ...{ kernel: 'spanAggregates', rows, cols: width * count, height: 1, budget: width * rows, guide: host },
    prepare: () => ({ args: [width, aggregates, B, R] }),
  })
  // No row has more than `width` entries.
  return { P: Q as CsrMatrix, adjointOfR: Q as CsrMatrix, width }
}

/**
 * P = (I − ωD⁻¹A)Q and R = Qᴴ(I − ωAD⁻¹), which is Pᴴ for a Hermitian A. For another, smoothing R with A's rows keeps
 * convection upwind on the coarse levels. Resolves to undefined if either would have more than `budget` entries.
 */
export async function smoothed(
  workspace: Workspace,
  owners: Owners,
  A: Measured,
  { graph, count, nodeSize, width, aggregates, B, R }: Aggregation,
  omega: number,
  budget: number,
): Promise<Prolongators | undefined> {
  const { rows } = A.host
  const scalar = nodeSize * width === 1
  const strength = [graph.weights, graph.floors]
  /** The window shows A or its adjoint. */
  const smoothWith = (window: Window, scope: Scope): Promise<CsrMatrix | undefined> => {
    const links = graph === A ? window : graph.window
    return buildRows(workspace, scope, {
      kernel: scalar ? 'prolongateScalars' : 'prolongate',
      rows,
      cols: width * count,
      height: nodeSize,
      budget: Math.min(budget, width * (rows + nodeSize * graph.host.colIdx.length)),
      guide: window.matrix,
      prepare: (nodes) => ({
        args: [
          ...window.show(rowsOf(nodes, nodeSize)),
          ...(scalar ? strength : [...links.show(nodes), ...strength, nodeSize, width]),
          ...[aggregates, B, R, omega * A.scale, A.inverseDiagonal, Number(window !== A.window)],
        ],
      }),
    })
  }

  const P = await smoothWith(A.window, owners.transfers)
  if (!P || A.hermitian) return P && { P, adjointOfR: P, width }
  const adjointOfR = await withScope(async (scratch) => {
    const adjoint = await adjointOf(workspace, scratch, A.window)
    return smoothWith(new Window(workspace, scratch, adjoint), owners.passing)
  })
  return adjointOfR && { P, adjointOfR, width }
}
