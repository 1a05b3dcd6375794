import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { cutRows, type Range, stripeEntries, stripesOf } from '../stripes.js'
import { Window } from '../window.js'
import type { SetupContext } from './context.js'
import { buildRows } from './rows.js'

/** The entries that one pass moves, if they are on the host. */
const PASS_ENTRIES = 8e6

/** The conjugate transpose. A large one is made in passes, each for some of the source's columns. */
export async function adjointOf(context: SetupContext, scope: Scope, source: Window<CsrMatrix>): Promise<CsrMatrix> {
  const { rows, cols, colIdx } = source.matrix
  const result = context.newMatrix(scope, cols, rows, colIdx.length)
  const inHeap = source.resident && context.heap.addressOf(result.rowPtr) !== undefined
  const passes = inHeap ? 1 : Math.max(1, Math.ceil(colIdx.length / PASS_ENTRIES))
  const stripes = passes > 1 ? [...stripesOf(source.matrix)] : []
  const reaches = stripes.map((stripe) => context.columnsOf(source, stripe))
  for (let pass = 0; pass < passes; pass++) {
    const [begin, end] = [pass, pass + 1].map((at) => Math.floor((cols * at) / passes))
    const met = stripes.filter((_, at) => reaches[at][0] < end && reaches[at][1] > begin)
    const from: Range = met.length > 0 ? [met[0][0], met[met.length - 1][1]] : [0, rows]
    await withScope((scratch) => transposeColumns(context, scratch, source, from, [begin, end], result))
  }
  return result
}

/** Appends to `result` the source's columns `begin`…`end`, which have entries in these rows only. */
async function transposeColumns(
  context: SetupContext,
  scope: Scope,
  source: Window<CsrMatrix>,
  rows: Range,
  [begin, end]: Range,
  result: CsrMatrix,
): Promise<void> {
  const { heap, valueBytes } = context
  const { rowPtr } = source.matrix
  const [count, entries] = [end - begin, rowPtr[rows[1]] - rowPtr[rows[0]]]
  // Each part counts every column, which must not outweigh its entries.
  const parts = Math.min(context.partsFor(entries), Math.ceil((entries + 1) / (count + 1)))
  const bounds = cutRows(source.matrix, rows, parts)
  const [cursors, ends] = [parts, 1].map((copies) => heap.allocate(scope, 4 * count * copies))
  const args = [...source.show(rows), begin, count, cursors]
  context.runOn('countColumns', bounds, args)
  context.run('sumParts', [0, count], parts, [parts, count, cursors, ends])
  const first = result.rowPtr[begin]
  const length = context.runHere('sumCounts', [0, count], [ends, first]) - first
  context.fetchIntegers(ends, count, result.rowPtr, begin + 1)
  await context.pacer.checkpoint()

  const place = (array: ArrayBufferView, bytes: number): number =>
    heap.addressOf(array) ?? heap.allocate(scope, bytes * length) - bytes * first
  const [columns, values] = [place(result.colIdx, 4), place(result.values, valueBytes)]
  const slices = Math.ceil((entries + 1) / stripeEntries(parts))
  for (let slice = 0; slice < slices; slice++) {
    context.runOn('transposeRows', bounds, [...args, ends, columns, values, slice, slices])
    await context.pacer.checkpoint()
  }
  if (heap.addressOf(result.colIdx) === undefined) {
    context.fetchEntries(columns + 4 * first, values + valueBytes * first, length, result, first)
  }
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
    const adjoint = new Window(context.heap, scratch, await adjointOf(context, scratch, window))
    return buildRows(context, scope, {
      ...{ kernel: 'addMatrices', rows, cols: rows, height: 1, guide: X },
      budget: Math.min(budget, 2 * X.colIdx.length),
      prepare: (range) => ({ args: [...adjoint.show(range), ...window.show(range)] }),
    })
  })
}
