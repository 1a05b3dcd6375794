import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import { seek } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'
import { type Matrix, patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'
import { gainsBySorting, rearrangeRows } from './layouts.js'
import type { KernelName, Machine } from './machine.js'
import { PIECES, RowCopier, type Rows } from './rows.js'

/** Entries below which a second thread costs more than it saves. */
const GRAIN = 16_000
/**
 * The largest share of entries outside the threads' diagonal parts at which storing half of the matrix still pays. It
 * grows with the number of threads, since they are then more limited by memory bandwidth.
 */
const MOST_OUTSIDE = { forEachCut: 0.07, inAll: 0.4 }
const SAMPLED_ROWS = 1009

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

/** What the two ways of storing a matrix share. */
interface Task {
  readonly machine: Machine
  readonly source: Source
  readonly type: ValueType
  readonly bounds: readonly number[]
  readonly copier: RowCopier
  readonly pacer: Pacer
}

export async function buildMatrix(
  machine: Machine,
  scope: Scope,
  source: Source,
  type: ValueType,
  pacer: Pacer,
): Promise<CpuMatrix> {
  const pattern = patternOf(source)
  const { size, rowPtr } = pattern
  const { rows, cols } = source.staged.host
  const bounds = balance(pattern, machine.partsFor(size * size * rowPtr[pattern.rows], GRAIN))
  const task = { machine, source, type, bounds, copier: new RowCopier(machine, source, type, pacer), pacer }
  const mostOutside = Math.min(MOST_OUTSIDE.inAll, MOST_OUTSIDE.forEachCut * (bounds.length - 2))
  const mirrored = source.hermitian || source.nearlyHermitian
  const halves = mirrored && (size > 1 || shareOutside(pattern, bounds) <= mostOutside)
  const [passes, exact] = halves ? await storeHalf(scope, task) : [await storeWhole(scope, task)]
  const shape = { rows, cols, type, blockSize: size, bounds }
  const matrixOf = (passes: readonly Pass[]): CpuMatrix => ({ ...shape, passes })
  return { ...matrixOf(passes), exact: exact && matrixOf(exact) }
}

/**
 * The source's own arrays, if they lie in the heap and need no change. A square matrix's never do: its rows are
 * rearranged.
 */
function rowsInPlace(scope: Scope, { machine: { heap }, source, type }: Task): Rows | undefined {
  const { rows, cols, rowPtr, colIdx, values: entries } = source.staged.host
  if (rows === cols || source.scale !== 1 || source.blocks || VALUE_TYPES[type].single) return undefined
  const [starts, columns, values] = [rowPtr, colIdx, entries].map((array) => heap.addressOf(array))
  if (!starts || !columns || !values) return undefined
  for (const address of [starts, columns, values]) heap.hold(scope, address)
  return { pieces: PIECES.all, count: colIdx.length, starts, columns, values, codes: 0 }
}

async function storeWhole(scope: Scope, task: Task): Promise<Pass[]> {
  const inPlace = rowsInPlace(scope, task)
  const { size, rows, cols } = patternOf(task.source)
  const [whole] = inPlace ? [inPlace] : await task.copier.layOut(scope, [{ pieces: PIECES.all }])
  if (!inPlace) await task.copier.fill([whole])
  if (size > 1) return [passOf('multiplyBlocks', whole, size, 0, 0)]
  // A rectangle, such as a prolongator, seldom has rows that are alike.
  if (rows !== cols) return [passOf('multiplyPlain', whole)]
  return [passOf(`multiply${await rearrange(whole, task)}`, whole, whole.codes)]
}

/** Rearranges the rows, and resolves to the suffix of the kernels that read that layout. */
async function rearrange(rows: Rows, { machine, source, type, bounds, pacer }: Task): Promise<'Sorted' | ''> {
  const sorted = gainsBySorting(machine.heap, patternOf(source), rows)
  await rearrangeRows(machine, rows, { layout: sorted ? 'sorted' : 'runs', bounds, type }, pacer)
  return sorted ? 'Sorted' : ''
}

/**
 * Stores the lower half of each thread's diagonal part of a Hermitian matrix, and all entries outside those parts. If
 * it is only nearly Hermitian, the upper half is kept too, for a second list of passes that gives the exact product.
 */
async function storeHalf(scope: Scope, task: Task): Promise<[Pass[], Pass[]?]> {
  const { machine, source, type, bounds, copier } = task
  const pattern = patternOf(source)
  const { size, rows } = pattern
  const { before, lower, diagonal, upper, after } = PIECES
  const wanted = [
    size > 1 ? lower + diagonal : lower,
    ...(source.hermitian ? [] : [diagonal + upper]),
    ...(bounds.length > 2 ? [before + after] : []),
  ]
  const selections = wanted.map((pieces) => ({ pieces, parts: bounds }))
  const [half, ...others] = await copier.layOut(scope, selections)
  const main = size > 1 ? undefined : machine.heap.allocate(scope, VALUE_TYPES[type].bytes * rows)
  await copier.fill([half, ...others], main)

  const added = others.map((each) => (main ? passOf('addRest', each) : passOf('multiplyBlocks', each, size, 0, 1)))
  const both = (mirrored: Pass, plain: Pass): [Pass[], Pass[]?] =>
    source.hermitian
      ? [[mirrored, ...added]]
      : [
          [mirrored, ...added.slice(1)],
          [plain, ...added],
        ]
  if (main) {
    const ending = await rearrange(half, task)
    return both(passOf(`multiplyHalf${ending}`, half, half.codes, main), passOf(`multiply${ending}`, half, half.codes))
  }
  for (const each of [half, ...others]) if (each.pieces & diagonal) halveDiagonal(machine.heap, each, pattern, type)
  return both(passOf('multiplyBlocks', half, size, 1, 0), passOf('multiplyBlocks', half, size, 0, 0))
}

/** The share of the entries that lie outside the threads' diagonal parts, judged on a sample of the rows. */
function shareOutside(pattern: Sparsity, bounds: readonly number[]): number {
  const { rows, rowPtr } = pattern
  const step = Math.max(1, rows / SAMPLED_ROWS)
  let [inside, all] = [0, 0]
  for (const [begin, end] of rangesOf(bounds)) {
    for (let at = begin; at < end; at += step) {
      const row = Math.floor(at)
      inside += seek(pattern, row, end) - seek(pattern, row, begin)
      all += rowPtr[row + 1] - rowPtr[row]
    }
  }
  return 1 - inside / all || 0
}

function rangesOf(bounds: readonly number[]): (readonly [number, number])[] {
  return bounds.slice(1).map((end, part) => [bounds[part], end])
}

function passOf(kernel: KernelName, { starts, columns, values }: Rows, ...args: number[]): Pass {
  return { kernel, args: [starts, columns, values, ...args] }
}

/** A diagonal block, which is the last or the first of its row, belongs to both halves and would count twice. */
function halveDiagonal(heap: Heap, stored: Rows, { rows, size }: BlockPattern, type: ValueType): void {
  const starts = heap.integers(stored.starts, rows + 1)
  const reals = heap.reals(stored.values, size * size * stored.count, type)
  const perBlock = reals.length / stored.count
  for (let row = 0; row < rows; row++) {
    const block = stored.pieces & PIECES.lower ? starts[row + 1] - 1 : starts[row]
    for (let k = perBlock * block; k < perBlock * (block + 1); k++) reals[k] /= 2
  }
}

/** Cuts the rows into parts of about equal work, counting a row as one entry. */
function balance({ rows, rowPtr }: Sparsity, parts: number): number[] {
  const share = (rowPtr[rows] + rows) / parts
  const bounds = [0]
  while (bounds.length < parts) {
    let [low, high] = [0, rows]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (rowPtr[middle] + middle >= share * bounds.length) high = middle
      else low = middle + 1
    }
    bounds.push(low)
  }
  return [...bounds, rows]
}
