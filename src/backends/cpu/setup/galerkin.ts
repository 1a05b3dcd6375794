import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { type Range, rowsOf } from '../stripes.js'
import { Window } from '../window.js'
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
  return withScope(async (scratch) => {
    const windows = scratch.inner()
    const [left, middle, right] = [R, host, P].map((matrix) => new Window(context.heap, windows, matrix))
    const inHeap = middle.resident && right.resident
    const columnsOf = (window: Window, rows: Range): Range =>
      inHeap ? [0, host.rows] : context.columnsOf(window, rows)
    const product = await buildRows(context, hermitian ? scratch : scope, {
      ...{ kernel: 'galerkin', rows: R.rows, cols: R.rows, height: width, budget, guide: R },
      effort: host.colIdx.length / host.rows,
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
