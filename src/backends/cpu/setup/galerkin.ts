import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { type Range, rowsOf, Window } from '../window.js'
import { plusAdjoint } from './adjoint.js'
import type { CpuCsr, SetupContext } from './context.js'
import { buildRows } from './rows.js'

/** RAP. For a Hermitian A the kernel makes half of it, which its adjoint completes. */
export function galerkin(
  context: SetupContext,
  scope: Scope,
  R: CsrMatrix,
  { host, scale, hermitian }: CpuCsr,
  P: CsrMatrix,
  width: number,
  budget: number,
): Promise<CsrMatrix | undefined> {
  /** Shows these rows, and returns the columns that they have entries in. */
  const columnsOf = (window: Window, rows: Range): Range => {
    const [starts, columns] = window.show(rows)
    const [first, last] = [0, 1].map((end) => context.runHere('findColumns', rows, [starts, columns, end]))
    return [Math.min(first, last), last]
  }
  return withScope(async (scratch) => {
    const windows = scratch.inner()
    const [left, middle, right] = [R, host, P].map((matrix) => new Window(context.heap, windows, matrix))
    const product = await buildRows(context, hermitian ? scratch : scope, {
      ...{ kernel: 'galerkin', rows: R.rows, cols: R.rows, height: width, budget, guide: R },
      prepare(aggregates) {
        const rowsOfR = rowsOf(aggregates, width)
        const rowsOfA = columnsOf(left, rowsOfR)
        const [first, last] = columnsOf(middle, rowsOfA)
        const matrices = [...left.show(rowsOfR), ...middle.show(rowsOfA), ...right.show([first, last])]
        return { args: [...matrices, first, scale, Number(hermitian), width], innerColumns: last - first }
      },
    })
    windows.clear()
    return product && hermitian ? plusAdjoint(context, scope, product, budget) : product
  })
}
