import { withScope } from '../../runtime/scope.js'
import { allocateCsr } from '../../sparse/assemble-memory.js'
import { type CsrMatrix, MAX_INDEX } from '../../sparse/types.js'
import { stripesOf, type Window } from './window.js'
import type { Workspace } from './workspace.js'

/** The conjugate transpose, a stripe of its rows at a time. */
export function adjointOf(workspace: Workspace, source: Window): Promise<CsrMatrix> {
  const { rows, cols, field, rowPtr, colIdx } = source.matrix
  const { pacer, valueBytes } = workspace
  const result = allocateCsr({ rows: cols, cols: rows, field, entries: colIdx.length }, 'AMG set-up')
  const starts = result.rowPtr
  return withScope(async (scope) => {
    const reach = [0, 1].map(() => workspace.zeros(scope, 4 * cols))
    const [firstRows, endRows] = reach.map((address) => workspace.integers(address, cols))
    firstRows.fill(MAX_INDEX)
    await pacer.inSlices(rows, (begin, end) => {
      for (let row = begin; row < end; row++) {
        for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
          const column = colIdx[k]
          if (starts[column + 1]++ === 0) firstRows[column] = row
          endRows[column] = row + 1
        }
      }
    })
    for (let column = 0; column < cols; column++) starts[column + 1] += starts[column]
    const cursors = workspace.put(scope, starts)

    for (const [begin, end] of stripesOf(result)) {
      let [firstRow, endRow] = [MAX_INDEX, 0]
      for (let column = begin; column < end; column++) {
        firstRow = Math.min(firstRow, firstRows[column])
        endRow = Math.max(endRow, endRows[column])
      }
      const [from, count] = [starts[begin], starts[end] - starts[begin]]
      const shown = source.show([firstRow, endRow])
      await withScope(async (stripe) => {
        const [columns, values] = [4, valueBytes].map((bytes) => workspace.allocate(stripe, bytes * count))
        const args = [...shown, ...reach, cursors, columns - 4 * from, values - valueBytes * from]
        workspace.run('transposeRows', [begin, end], workspace.partsFor(count), args)
        workspace.fetchEntries(columns, values, count, result, from)
      })
      await pacer.checkpoint()
    }
    return result
  })
}
