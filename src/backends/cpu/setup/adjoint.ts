import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { Range, Workspace } from './context.js'
import { buildRows } from './rows.js'
import { stripesOf, Window } from './window.js'

/** Makes a matrix's conjugate transpose a stripe of rows at a time, each of them once. */
class Transposer {
  /** The transpose's row starts. */
  readonly starts: Int32Array
  private readonly tally: readonly number[]
  private readonly stripe: Scope

  private constructor(
    private readonly workspace: Workspace,
    scope: Scope,
    private readonly source: Window,
  ) {
    const { cols } = source.matrix
    const [starts, ...tally] = [0, 1, 2, 3].map(() => workspace.zeros(scope, 4 * (cols + 1)))
    this.starts = workspace.integers(starts, cols + 1)
    this.tally = tally
    this.stripe = scope.inner()
  }

  static async of(workspace: Workspace, scope: Scope, source: Window): Promise<Transposer> {
    const transposer = new Transposer(workspace, scope, source)
    const { starts, tally } = transposer
    const [, , cursors] = tally
    await source.sweep((range, shown) => workspace.runHere('countColumns', range, [...shown, ...tally]))
    workspace.runHere('sumCounts', [0, starts.length - 1], [cursors])
    workspace.fetchIntegers(cursors, starts.length, starts, 0)
    return transposer
  }

  /** Writes these rows to their places in the transpose's two arrays. */
  write(range: Range, columns: number, values: number): void {
    const { workspace, starts, tally } = this
    const [firstRows, endRows] = tally
    const [first, last] = [0, 1].map((end) => workspace.runHere('findRows', range, [firstRows, endRows, end]))
    const args = [...this.source.show([first, last]), ...tally, columns, values]
    workspace.run('transposeRows', range, workspace.partsFor(starts[range[1]] - starts[range[0]]), args)
  }

  /** As a window does. */
  show(range: Range): readonly number[] {
    const { workspace, starts, stripe } = this
    const [from, to] = range.map((row) => starts[row])
    stripe.clear()
    const room = (bytes: number): number => workspace.allocate(stripe, bytes * (to - from)) - bytes * from
    const [columns, values] = [4, workspace.valueBytes].map(room)
    this.write(range, columns, values)
    return [starts.byteOffset, columns, values]
  }
}

/** The conjugate transpose. */
export function adjointOf(workspace: Workspace, scope: Scope, source: Window): Promise<CsrMatrix> {
  const { rows, cols, colIdx } = source.matrix
  const result = workspace.newMatrix(scope, cols, rows, colIdx.length)
  const resident = workspace.addressesOf(result)
  return withScope(async (scratch) => {
    const transposer = await Transposer.of(workspace, scratch, source)
    workspace.fetchIntegers(transposer.starts.byteOffset, cols + 1, result.rowPtr, 0)
    for (const range of stripesOf(result)) {
      if (resident) transposer.write(range, resident[1], resident[2])
      else {
        const [from, to] = range.map((row) => result.rowPtr[row])
        const [, columns, values] = transposer.show(range)
        workspace.fetchEntries(columns + 4 * from, values + workspace.valueBytes * from, to - from, result, from)
      }
      await workspace.pacer.checkpoint()
    }
    return result
  })
}

/** X + Xᴴ, or undefined if that would have more than `budget` entries. */
export function plusAdjoint(
  workspace: Workspace,
  scope: Scope,
  X: CsrMatrix,
  budget: number,
): Promise<CsrMatrix | undefined> {
  const { rows } = X
  return withScope(async (scratch) => {
    const window = new Window(workspace, scratch, X)
    const adjoint = await Transposer.of(workspace, scratch, window)
    return buildRows(workspace, scope, {
      ...{ kernel: 'addMatrices', rows, cols: rows, height: 1, guide: X },
      budget: Math.min(budget, 2 * X.colIdx.length),
      // The adjoint first, as it moves the window.
      prepare: (range) => ({ args: [...adjoint.show(range), ...window.show(range)] }),
    })
  })
}
