import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import { seek } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'
import { type Matrix, patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'
import type { KernelName, Machine } from './machine.js'
import { type Cut, diagonalCut, fillDiagonal, fillRows, layOutRows, type Rows, type Selection } from './rows.js'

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
  const passes: Pass[] = []
  const addPass = async (kernel: KernelName, selection: Selection, ...args: number[]): Promise<Rows> => {
    const stored = await layOutRows(heap, scope, source, selection, type, pacer)
    await fillRows(heap, source, stored, type, pacer)
    passes.push({ kernel, args: [stored.starts, stored.columns, stored.values, ...args] })
    return stored
  }
  const matrix = { rows, cols, type, blockSize: size, bounds, passes }
  const [rowStart, rowEnd] = [rowPtr, rowPtr.subarray(1)]

  if (!source.hermitian) {
    if (size > 1) await addPass('multiplyBlocks', [[rowStart, rowEnd]], size, 0, 0)
    else await addPass('multiply', [[rowStart, rowEnd]], Number(rows === cols))
    return matrix
  }

  const single = bounds.length === 2
  const [partStart, partEnd] = single ? [rowStart, rowEnd] : await partCuts(pattern, bounds, pacer)
  const rest: Selection = [
    [rowStart, partStart],
    [partEnd, rowEnd],
  ]
  if (size > 1) {
    const half = await addPass('multiplyBlocks', [[partStart, await diagonalCut(pattern, 1, pacer)]], size, 1, 0)
    halveLastBlocks(heap, half, pattern, type)
    if (!single) await addPass('multiplyBlocks', rest, size, 0, 1)
    return matrix
  }
  const diagonal = heap.allocate(scope, VALUE_TYPES[type].bytes * rows)
  await fillDiagonal(heap, source, diagonal, type, pacer)
  await addPass('multiplyHalf', [[partStart, await diagonalCut(pattern, 0, pacer)]], diagonal)
  if (!single) await addPass('addRest', rest)
  return matrix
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

/** The cuts around each row's entries in the columns of its own part. Most rows have no others, and need no search. */
async function partCuts(pattern: Sparsity, bounds: readonly number[], pacer: Pacer): Promise<[Cut, Cut]> {
  const { rowPtr, colIdx } = pattern
  const [starts, ends] = [rowPtr.slice(), rowPtr.slice(1)]
  for (let part = 0; part + 1 < bounds.length; part++) {
    const [first, last] = [bounds[part], bounds[part + 1]]
    await pacer.inSlices(last - first, (begin, end) => {
      for (let row = first + begin; row < first + end; row++) {
        if (colIdx[starts[row]] < first) starts[row] = seek(pattern, row, first)
        if (colIdx[ends[row] - 1] >= last) ends[row] = seek(pattern, row, last)
      }
    })
  }
  return [starts, ends]
}
