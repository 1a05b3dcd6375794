import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import { seek } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'
import { type Matrix, patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'
import type { KernelName, Machine } from './machine.js'
import { type Cut, fillDiagonal, fillRows, layOutRows, type Rows, type Selection } from './rows.js'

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
  const { size, rowPtr, colIdx } = pattern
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
  const rowStart: Cut = (row) => rowPtr[row]
  const rowEnd: Cut = (row) => rowPtr[row + 1]

  if (!source.hermitian) {
    if (size > 1) await addPass('multiplyBlocks', [[rowStart, rowEnd]], size, 0, 0)
    else await addPass('multiply', [[rowStart, rowEnd]], Number(rows === cols))
    return matrix
  }

  const single = bounds.length === 2
  const partOf = partFinder(bounds)
  // Most rows lie wholly inside their part, and need no search.
  const inPart: Cut = (row) => {
    const first = bounds[partOf(row)]
    return colIdx[rowPtr[row]] >= first ? rowPtr[row] : seek(pattern, row, first)
  }
  const partStart = single ? rowStart : inPart
  const partEnd: Cut = (row) => {
    const last = bounds[partOf(row) + 1]
    return colIdx[rowPtr[row + 1] - 1] < last ? rowPtr[row + 1] : seek(pattern, row, last)
  }
  const rest: Selection = [
    [rowStart, partStart],
    [partEnd, rowEnd],
  ]
  if (size > 1) {
    const half = await addPass('multiplyBlocks', [[partStart, (row) => seek(pattern, row, row + 1)]], size, 1, 0)
    halveLastBlocks(heap, half, pattern, type)
    if (!single) await addPass('multiplyBlocks', rest, size, 0, 1)
    return matrix
  }
  const diagonal = heap.allocate(scope, VALUE_TYPES[type].bytes * rows)
  await fillDiagonal(heap, source, diagonal, type, pacer)
  await addPass('multiplyHalf', [[partStart, (row) => seek(pattern, row, row)]], diagonal)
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

/** Finds a row's part, quickly when rows are asked for in order. */
function partFinder(bounds: readonly number[]): (row: number) => number {
  let part = 0
  return (row) => {
    if (row < bounds[part]) part = 0
    while (row >= bounds[part + 1]) part++
    return part
  }
}
