import { type Scope, withScope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { stripesOf, type Window } from './window.js'
import type { Workspace } from './workspace.js'

/** The conjugate transpose, a stripe of its rows at a time. */
export function adjointOf(workspace: Workspace, scope: Scope, source: Window): Promise<CsrMatrix> {
  const { rows, cols, colIdx } = source.matrix
  const { pacer, valueBytes } = workspace
  const result = workspace.newMatrix(scope, cols, rows, colIdx.length)
  const resident = workspace.addressesOf(result)
  const starts = result.rowPtr
  return withScope(async (scratch) => {
    const [firstRows, endRows, cursors] = [0, 1, 2].map(() => workspace.zeros(scratch, 4 * (cols + 1)))
    const tally = [firstRows, endRows, cursors]
    await source.sweep((range, shown) => workspace.runHere('countColumns', range, [...shown, ...tally]))
    workspace.runHere('sumCounts', [0, cols], [cursors])
    workspace.fetchIntegers(cursors, cols + 1, starts, 0)

    for (const range of stripesOf(result)) {
      const [from, count] = [starts[range[0]], starts[range[1]] - starts[range[0]]]
      const [first, last] = [0, 1].map((end) => workspace.runHere('findRows', range, [firstRows, endRows, end]))
      const fill = (columns: number, values: number): void => {
        const args = [...source.show([first, last]), ...tally, columns, values]
        workspace.run('transposeRows', range, workspace.partsFor(count), args)
      }
      await withScope(async (stripe) => {
        if (resident) return fill(resident[1], resident[2])
        const [columns, values] = [4, valueBytes].map((bytes) => workspace.allocate(stripe, bytes * count))
        fill(columns - 4 * from, values - valueBytes * from)
        workspace.fetchEntries(columns, values, count, result, from)
      })
      await pacer.checkpoint()
    }
    return result
  })
}
