import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { adjointOf, plusAdjoint } from './adjoint.js'
import type { Workspace } from './context.js'
import type { LevelMatrix } from './measure.js'
import type { Prolongators } from './prolongators.js'
import { buildRows } from './rows.js'
import { rowsOf, Window } from './window.js'

export interface Coarsening {
  readonly P: CsrMatrix
  readonly R: CsrMatrix
  /** RAP */
  readonly coarse: CsrMatrix
}

/** Makes R and RAP, in the scopes of their `owners`. Resolves to undefined if RAP would have more than `budget` entries. */
export function coarsen(
  workspace: Workspace,
  owners: Readonly<Record<'transfers' | 'coarse', Scope>>,
  A: LevelMatrix,
  prolongators: Prolongators,
  budget: number,
): Promise<Coarsening | undefined> {
  const { P, adjointOfR } = prolongators
  return withScope(async (scratch) => {
    const R = await withScope((own) => adjointOf(workspace, owners.transfers, new Window(workspace, own, adjointOfR)))
    const product = await galerkin(workspace, A.hermitian ? scratch : owners.coarse, R, A, prolongators, budget)
    const coarse = product && A.hermitian ? await plusAdjoint(workspace, owners.coarse, product, budget) : product
    return coarse && { P, R, coarse }
  })
}

/** RAP or, for a Hermitian A, what gives that with its adjoint. */
function galerkin(
  workspace: Workspace,
  scope: Scope,
  R: CsrMatrix,
  { host, scale, hermitian }: LevelMatrix,
  { P, width }: Prolongators,
  budget: number,
): Promise<CsrMatrix | undefined> {
  return withScope((scratch) => {
    const [left, middle, right] = [R, host, P].map((matrix) => new Window(workspace, scratch, matrix))
    return buildRows(workspace, scope, {
      kernel: width === 1 ? 'galerkinScalars' : 'galerkin',
      ...{ rows: R.rows, cols: R.rows, height: width, budget, guide: R },
      prepare(aggregates) {
        const rowsOfR = rowsOf(aggregates, width)
        const rowsOfA = left.columnsOf(rowsOfR)
        const [first, last] = middle.columnsOf(rowsOfA)
        const matrices = [...left.show(rowsOfR), ...middle.show(rowsOfA), ...right.show([first, last])]
        return { args: [...matrices, first, scale, Number(hermitian), width], innerColumns: last - first }
      },
    })
  })
}
