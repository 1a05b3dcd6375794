import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { type Range, stripesOf, Window } from '../window.js'
import type { SetupContext } from './context.js'
import { buildRows } from './rows.js'

/** Makes a matrix's conjugate transpose a stripe of rows at a time, each of them once. */
class Transposer {
  /** The transpose's row starts. */
  readonly starts: Int32Array
  private readonly tally: readonly number[]
  private readonly stripe: Scope

  private constructor(
    private readonly context: SetupContext,
    scope: Scope,
    private readonly source: Window<CsrMatrix>,
  ) {
    const { cols } = source.matrix
    const [starts, ...tally] = [0, 1, 2, 3].map(() => context.heap.zeros(scope, 4 * (cols + 1)))
    this.starts = context.heap.integers(starts, cols + 1)
    this.tally = tally
    this.stripe = scope.inner()
  }

  static async of(context: SetupContext, scope: Scope, source: Window<CsrMatrix>): Promise<Transposer> {
    const transposer = new Transposer(context, scope, source)
    const { starts, tally } = transposer
    const [, , cursors] = tally
    await source.sweep(context.pacer, (range, shown) => context.runHere('countColumns', range, [...shown, ...tally]))
    context.runHere('sumCounts', [0, starts.length - 1], [cursors])
    context.fetchIntegers(cursors, starts.length, starts, 0)
    return transposer
  }

  /** Writes these rows to their places in the transpose's two arrays. */
  write(range: Range, columns: number, values: number): void {
    const { context, starts, tally } = this
    const [firstRows, endRows] = tally
    const [first, last] = [0, 1].map((end) => context.runHere('findRows', range, [firstRows, endRows, end]))
    const args = [...this.source.show([first, last]), ...tally, columns, values]
    context.run('transposeRows', range, context.partsFor(starts[range[1]] - starts[range[0]]), args)
  }

  /** As a window does. */
  show(range: Range): readonly number[] {
    const { context, starts, stripe } = this
    const [from, to] = range.map((row) => starts[row])
    stripe.clear()
    const room = (bytes: number): number => context.heap.allocate(stripe, bytes * (to - from)) - bytes * from
    const [columns, values] = [4, context.valueBytes].map(room)
    this.write(range, columns, values)
    return [starts.byteOffset, columns, values]
  }
}

/** The conjugate transpose. */
export function adjointOf(context: SetupContext, scope: Scope, source: Window<CsrMatrix>): Promise<CsrMatrix> {
  const { rows, cols, colIdx } = source.matrix
  const result = context.newMatrix(scope, cols, rows, colIdx.length)
  const [columnsAt, valuesAt] = [result.colIdx, result.values].map((array) => context.heap.addressOf(array))
  return withScope(async (scratch) => {
    const transposer = await Transposer.of(context, scratch, source)
    context.fetchIntegers(transposer.starts.byteOffset, cols + 1, result.rowPtr, 0)
    for (const range of stripesOf(result)) {
      if (columnsAt && valuesAt) transposer.write(range, columnsAt, valuesAt)
      else {
        const [from, to] = range.map((row) => result.rowPtr[row])
        const [, columns, values] = transposer.show(range)
        context.fetchEntries(columns + 4 * from, values + context.valueBytes * from, to - from, result, from)
      }
      await context.pacer.checkpoint()
    }
    return result
  })
}

/** X + Xᴴ, or undefined if that would have more than `budget` entries. */
export function plusAdjoint(
  context: SetupContext,
  scope: Scope,
  X: CsrMatrix,
  budget: number,
): Promise<CsrMatrix | undefined> {
  const { rows } = X
  return withScope(async (scratch) => {
    const window = new Window(context.heap, scratch, X)
    const adjoint = await Transposer.of(context, scratch, window)
    return buildRows(context, scope, {
      ...{ kernel: 'addMatrices', rows, cols: rows, height: 1, guide: X },
      budget: Math.min(budget, 2 * X.colIdx.length),
      // The adjoint first, as it moves the window.
      prepare: (range) => ({ args: [...adjoint.show(range), ...window.show(range)] }),
    })
  })
}
