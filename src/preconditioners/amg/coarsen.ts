import { type Scope, withScope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { adjointOf } from './adjoint.js'
import type { Aggregation } from './aggregate.js'
import type { Measured } from './measure.js'
import { buildRows } from './rows.js'
import { rowsOf, Window } from './window.js'
import type { Workspace } from './workspace.js'

/** A prolongator may have this many times the entries that the coarse matrix may. */
const PROLONGATOR_SHARE = 2

export interface Coarsening {
  readonly P: CsrMatrix
  readonly R: CsrMatrix
  /** RAP */
  readonly coarse: CsrMatrix
}

/** The scopes that P and R, and RAP, belong to. */
type Owners = Readonly<Record<'transfers' | 'coarse', Scope>>

/**
 * P = (I − ωD⁻¹A)Q and R = Qᴴ(I − ωAD⁻¹), which is Pᴴ for a Hermitian A. For another, smoothing R with A's rows keeps
 * convection upwind on the coarse levels. Resolves to undefined if RAP would have more than `budget` entries.
 */
export function coarsen(
  workspace: Workspace,
  owners: Owners,
  A: Measured,
  aggregation: Aggregation,
  omega: number,
  budget: number,
): Promise<Coarsening | undefined> {
  return withScope(async (scratch) => {
    const windowOn = (matrix: CsrMatrix): Window => new Window(workspace, scratch, matrix)
    const smooth = async (scope: Scope, window: Window): Promise<Window | undefined> => {
      const rows = await prolongator(workspace, scope, A, window, aggregation, omega, PROLONGATOR_SHARE * budget)
      return rows && windowOn(rows)
    }
    const P = await smooth(owners.transfers, A.window)
    const sameBothWays = !P || A.hermitian || omega === 0
    const adjointOfR = sameBothWays ? P : await smooth(scratch, windowOn(await adjointOf(workspace, scratch, A.window)))
    if (!P || !adjointOfR) return undefined
    const R = windowOn(await adjointOf(workspace, owners.transfers, adjointOfR))
    const product = await galerkin(workspace, A.hermitian ? scratch : owners.coarse, R, A, P, aggregation.width, budget)
    const coarse =
      product && A.hermitian ? await plusAdjoint(workspace, owners.coarse, windowOn(product), budget) : product
    return coarse && { P: P.matrix, R: R.matrix, coarse }
  })
}

/** `smoothing` shows A or its adjoint. */
function prolongator(
  workspace: Workspace,
  scope: Scope,
  A: Measured,
  smoothing: Window,
  { graph, count, nodeSize, width, aggregates, B, R }: Aggregation,
  omega: number,
  budget: number,
): Promise<CsrMatrix | undefined> {
  const { rows } = A.host
  const adjoint = smoothing !== A.window
  const links = graph === A ? smoothing : graph.window
  const scalar = nodeSize * width === 1
  const rest = [aggregates, B, R, omega * A.scale, A.inverseDiagonal, Number(adjoint)]
  const strength = [graph.weights, graph.floors]
  return buildRows(workspace, scope, {
    kernel: scalar ? 'prolongateScalars' : 'prolongate',
    rows,
    cols: width * count,
    height: nodeSize,
    budget: Math.min(budget, width * (rows + nodeSize * graph.host.colIdx.length)),
    guide: smoothing.matrix,
    prepare: (nodes) => ({
      args: [
        ...smoothing.show(rowsOf(nodes, nodeSize)),
        ...(scalar ? strength : [...links.show(nodes), ...strength, nodeSize, width]),
        ...rest,
      ],
    }),
  })
}

/** RAP or, for a Hermitian A, what gives that with its adjoint. */
function galerkin(
  workspace: Workspace,
  scope: Scope,
  R: Window,
  A: Measured,
  P: Window,
  width: number,
  budget: number,
): Promise<CsrMatrix | undefined> {
  return buildRows(workspace, scope, {
    kernel: 'galerkin',
    rows: R.matrix.rows,
    cols: R.matrix.rows,
    height: width,
    budget,
    guide: R.matrix,
    prepare(aggregates) {
      const rowsOfR = rowsOf(aggregates, width)
      const rowsOfA = R.columnsOf(rowsOfR)
      const [first, last] = A.window.columnsOf(rowsOfA)
      const matrices = [...R.show(rowsOfR), ...A.window.show(rowsOfA), ...P.show([first, last])]
      return { args: [...matrices, first, width, A.scale, A.weights, Number(A.hermitian)], innerColumns: last - first }
    },
  })
}

function plusAdjoint(workspace: Workspace, scope: Scope, half: Window, budget: number): Promise<CsrMatrix | undefined> {
  const { rows } = half.matrix
  return withScope(async (scratch) => {
    const adjoint = new Window(workspace, scratch, await adjointOf(workspace, scratch, half))
    return buildRows(workspace, scope, {
      ...{ kernel: 'addMatrices', rows, cols: rows, height: 1, budget, guide: half.matrix },
      prepare: (range) => ({ args: [...half.show(range), ...adjoint.show(range)] }),
    })
  })
}
