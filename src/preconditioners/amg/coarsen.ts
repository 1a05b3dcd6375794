import { type Scope, withScope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { adjointOf } from './adjoint.js'
import type { Aggregation } from './aggregate.js'
import type { Measured } from './measure.js'
import { buildRows } from './rows.js'
import { columnsOf, rowsOf, Window } from './window.js'
import type { Workspace } from './workspace.js'

/** A prolongator may have this many times the entries that the coarse matrix may. */
const PROLONGATOR_SHARE = 2

export interface Coarsening {
  readonly P: CsrMatrix
  readonly R: CsrMatrix
  /** RAP */
  readonly coarse: CsrMatrix
}

/**
 * P = (I − ωD⁻¹A)Q and R = Qᴴ(I − ωAD⁻¹), which is Pᴴ for a Hermitian A. For another, smoothing R with A's rows keeps
 * convection upwind on the coarse levels. Resolves to undefined if RAP would have more than `budget` entries.
 */
export function coarsen(
  workspace: Workspace,
  A: Measured,
  aggregation: Aggregation,
  omega: number,
  budget: number,
): Promise<Coarsening | undefined> {
  return withScope(async (scope) => {
    const smooth = async (window: Window): Promise<Window | undefined> => {
      const rows = await prolongator(workspace, A, window, aggregation, omega, PROLONGATOR_SHARE * budget)
      return rows && new Window(workspace, scope, rows)
    }
    const P = await smooth(A.window)
    const sameBothWays = !P || A.hermitian || omega === 0
    const adjointOfR = sameBothWays
      ? P
      : await smooth(new Window(workspace, scope, await adjointOf(workspace, A.window)))
    if (!P || !adjointOfR) return undefined
    const R = await adjointOf(workspace, adjointOfR)
    const coarse = await galerkin(workspace, scope, R, A, P, aggregation.width, budget)
    return coarse && { P: P.matrix, R, coarse }
  })
}

/** `smoothing` shows A or its adjoint. */
function prolongator(
  workspace: Workspace,
  A: Measured,
  smoothing: Window,
  { graph, count, nodeSize, width, aggregates, B, R }: Aggregation,
  omega: number,
  budget: number,
): Promise<CsrMatrix | undefined> {
  const { rows } = A.host
  const adjoint = smoothing !== A.window
  const links = graph === A ? smoothing : graph.window
  const rest = [graph.weights, graph.floors, nodeSize, width, aggregates, B, R, omega * A.scale, A.inverseDiagonal]
  return buildRows(workspace, {
    kernel: 'prolongate',
    rows,
    cols: width * count,
    height: nodeSize,
    budget: Math.min(budget, width * (rows + nodeSize * graph.host.colIdx.length)),
    guide: smoothing.matrix,
    prepare: (nodes) => ({
      args: [...smoothing.show(rowsOf(nodes, nodeSize)), ...links.show(nodes), ...rest, Number(adjoint)],
    }),
  })
}

function galerkin(
  workspace: Workspace,
  scope: Scope,
  R: CsrMatrix,
  A: Measured,
  P: Window,
  width: number,
  budget: number,
): Promise<CsrMatrix | undefined> {
  const restriction = new Window(workspace, scope, R)
  return buildRows(workspace, {
    kernel: 'galerkin',
    rows: R.rows,
    cols: R.rows,
    height: width,
    budget,
    guide: R,
    prepare(aggregates) {
      const rowsOfR = rowsOf(aggregates, width)
      const rowsOfA = columnsOf(R, rowsOfR)
      const [first, last] = columnsOf(A.host, rowsOfA)
      const matrices = [...restriction.show(rowsOfR), ...A.window.show(rowsOfA), ...P.show([first, last])]
      return { args: [...matrices, first, width, A.scale, A.weights], innerColumns: last - first }
    },
  })
}
