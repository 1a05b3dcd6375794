import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { Sparsity } from '../../sparse/types.js'
import { type Matrix, patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import { formBundles } from './bundles.js'
import type { Heap } from './heap.js'
import type { KernelName, Machine } from './machine.js'
import { PIECES, RowCopier, type Rows } from './rows.js'

/** Entries below which a second thread costs more than it saves. */
const GRAIN = 16_000

/** A kernel of a product, with the arguments that come before x and y. */
interface Pass {
  readonly kernel: KernelName
  readonly args: readonly number[]
}

export interface CpuMatrix extends Matrix {
  readonly blockSize: number
  /** Each thread's rows of entries or blocks. */
  readonly bounds: readonly number[]
  readonly passes: readonly Pass[]
}

/** Stores every row whole or, for a Hermitian matrix, half of each thread's diagonal part and all that lies outside. */
export async function buildMatrix(
  machine: Machine,
  scope: Scope,
  source: Source,
  type: ValueType,
  pacer: Pacer,
): Promise<CpuMatrix> {
  const { heap } = machine
  const pattern = patternOf(source)
  const { size, rowPtr } = pattern
  const { rows, cols } = source.staged.host
  const bounds = balance(pattern, machine.partsFor(size * size * rowPtr[pattern.rows], GRAIN))
  const copier = new RowCopier(machine, source, type, pacer)
  const matrix = { rows, cols, type, blockSize: size, bounds }
  const ranges = bounds.slice(1).map((end, part) => [bounds[part], end] as const)
  const { before, lower, diagonal, after } = PIECES

  if (!source.hermitian) {
    const [whole] = await copier.layOut(scope, [{ pieces: PIECES.all }])
    await copier.fill([whole])
    if (size > 1) return { ...matrix, passes: [passOf('multiplyBlocks', whole, size, 0, 0)] }
    // A rectangle, such as a prolongator, seldom has rows that are alike.
    if (rows === cols) await formBundles(machine, whole, ranges, type, pacer)
    else heap.clear(whole.bundled, rows)
    return { ...matrix, passes: [passOf('multiply', whole, whole.bundled, Number(rows === cols))] }
  }

  const wanted = [size > 1 ? lower + diagonal : lower, ...(bounds.length > 2 ? [before + after] : [])]
  const selections = wanted.map((pieces) => ({ pieces, parts: bounds }))
  const [half, ...rest] = await copier.layOut(scope, selections)
  if (size > 1) {
    await copier.fill([half, ...rest])
    halveLastBlocks(heap, half, pattern, type)
    const others = rest.map((stored) => passOf('multiplyBlocks', stored, size, 0, 1))
    return { ...matrix, passes: [passOf('multiplyBlocks', half, size, 1, 0), ...others] }
  }
  const main = heap.allocate(scope, VALUE_TYPES[type].bytes * rows)
  await copier.fill([half, ...rest], main)
  await formBundles(machine, half, ranges, type, pacer)
  const others = rest.map((stored) => passOf('addRest', stored))
  return { ...matrix, passes: [passOf('multiplyHalf', half, half.bundled, main), ...others] }
}

function passOf(kernel: KernelName, { starts, columns, values }: Rows, ...args: number[]): Pass {
  return { kernel, args: [starts, columns, values, ...args] }
}

/** A row's last block is the diagonal one, which is its own mirror image and would count twice. */
function halveLastBlocks(heap: Heap, stored: Rows, { rows, size }: BlockPattern, type: ValueType): void {
  const starts = heap.integers(stored.starts, rows + 1)
  const reals = heap.reals(stored.values, size * size * stored.count, type)
  const perBlock = reals.length / stored.count
  for (let row = 1; row <= rows; row++) {
    for (let k = perBlock * (starts[row] - 1); k < perBlock * starts[row]; k++) reals[k] /= 2
  }
}

/** Cuts the rows into parts of about equal work, counting a row as one entry. */
function balance({ rows, rowPtr }: Sparsity, parts: number): number[] {
  const share = (rowPtr[rows] + rows) / parts
  const bounds = [0]
  for (let row = 0; bounds.length < parts; ) {
    if (rowPtr[row] + row >= share * bounds.length) bounds.push(row)
    else row++
  }
  return [...bounds, rows]
}
