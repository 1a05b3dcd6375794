import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import { locate, seek } from '../../sparse/search.js'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap, Reals } from './heap.js'

/** A place in each row of a source's pattern, as the position of the entry that follows it. */
export type Cut = (row: number) => number
/** The stretches of each row that are wanted, each between two cuts. */
export type Selection = readonly (readonly [Cut, Cut])[]

/** Some entries or blocks of every row, as CSR arrays on the heap. */
export interface Rows {
  readonly selection: Selection
  /** Whether the last row is stored first; see `rowBegin` in kernels/memory.ts. */
  readonly reversed: boolean
  readonly count: number
  readonly starts: number
  readonly columns: number
  readonly values: number
}

/** Makes room for the selected entries, and writes the row starts. */
export async function layOutRows(
  heap: Heap,
  scope: Scope,
  source: Source,
  selection: Selection,
  type: ValueType,
  pacer: Pacer,
  reversed = false,
): Promise<Rows> {
  const { rows, size } = patternOf(source)
  const starts = heap.allocate(scope, 4 * (rows + 1))
  const view = heap.integers(starts, rows + 1)
  view[0] = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let next = view[row]
      for (const stretch of selection) next += stretch[1](row) - stretch[0](row)
      view[row + 1] = next
    }
  })
  const count = view[rows]
  if (reversed) for (let row = 0; row <= rows; row++) view[row] = count - view[row]
  const columns = heap.allocate(scope, 4 * count)
  return {
    selection,
    reversed,
    count,
    starts,
    columns,
    values: heap.allocate(scope, VALUE_TYPES[type].bytes * size * size * count),
  }
}

export function rowBegins(heap: Heap, { starts, reversed }: Rows, rows: number): Int32Array {
  return heap.integers(reversed ? starts + 4 : starts, rows)
}

export function rowEnds(heap: Heap, { starts, reversed }: Rows, rows: number): Int32Array {
  return heap.integers(reversed ? starts : starts + 4, rows)
}

/** Copies the selected entries in, scaled and rounded to `type`. */
export async function fillRows(heap: Heap, source: Source, target: Rows, type: ValueType, pacer: Pacer): Promise<void> {
  if (source.blocks) return fillBlockRows(heap, source, target, type, pacer)
  const { host } = source.staged
  const begins = rowBegins(heap, target, host.rows)
  const columns = heap.integers(target.columns, target.count)
  const reals = heap.reals(target.values, target.count, type)
  await pacer.inSlices(host.rows, (begin, end) => {
    // Entries that follow one another on both sides, as whole rows do, are copied as one run.
    let [from, to, at] = [0, 0, 0]
    for (let row = begin; row < end; row++) {
      let next = begins[row]
      for (const stretch of target.selection) {
        const first = stretch[0](row)
        if (first !== to || next !== at + to - from) {
          copyEntries(host, source.scale, from, to, columns, reals, at)
          from = first
          at = next
        }
        to = stretch[1](row)
        next += to - first
      }
    }
    copyEntries(host, source.scale, from, to, columns, reals, at)
  })
}

function copyEntries(
  { field, colIdx, values }: CsrMatrix,
  scale: number,
  from: number,
  to: number,
  columns: Int32Array,
  reals: Reals,
  at: number,
): void {
  const width = widthOf(field)
  for (let k = from; k < to; k++) columns[at - from + k] = colIdx[k]
  for (let k = width * from, next = width * at; k < width * to; k++) reals[next++] = scale * values[k]
}

async function fillBlockRows(heap: Heap, source: Source, target: Rows, type: ValueType, pacer: Pacer): Promise<void> {
  const { rows, size, colIdx } = patternOf(source)
  const begins = rowBegins(heap, target, rows)
  const columns = heap.integers(target.columns, target.count)
  const reals = heap.reals(target.values, size * size * target.count + 1, type)
  reals[reals.length - 1] = 0 // Kernels load one value past the last block.
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let next = begins[row]
      for (const stretch of target.selection) {
        const [from, to] = [stretch[0](row), stretch[1](row)]
        copyBlocks(source, row, from, to, reals, next)
        for (let k = from; k < to; k++) columns[next++] = colIdx[k]
      }
    }
  })
}

/** Writes blocks `from`…`to` of a block row, column-major, from block `first` of `reals` on. */
function copyBlocks(source: Source, blockRow: number, from: number, to: number, reals: Reals, first: number): void {
  const { staged, scale } = source
  const { rows, field, rowPtr, colIdx, values } = staged.host
  const { size, colIdx: blockColumns } = patternOf(source)
  const width = widthOf(field)
  const area = size * size
  reals.fill(0, width * area * first, width * area * (first + to - from))
  for (let row = size * blockRow, i = 0; i < size && row < rows && from < to; row++, i++) {
    let k = seek(staged.host, row, size * blockColumns[from])
    for (let block = from, end = rowPtr[row + 1]; block < to; block++) {
      const left = size * blockColumns[block]
      for (; k < end && colIdx[k] < left + size; k++) {
        if (colIdx[k] < left) continue
        const at = width * (area * (first + block - from) + size * (colIdx[k] - left) + i)
        reals[at] = scale * values[width * k]
        if (width === 2) reals[at + 1] = scale * values[2 * k + 1]
      }
    }
  }
}

/** Copies the scaled diagonal to `address`, with zeros where it is not stored and ones where a block overhangs. */
export async function fillDiagonal(
  heap: Heap,
  source: Source,
  address: number,
  type: ValueType,
  pacer: Pacer,
): Promise<void> {
  const { host } = source.staged
  const pattern = patternOf(source)
  const { rows, size } = pattern
  const width = widthOf(host.field)
  const reals = heap.reals(address, size * size * rows, type)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const k = locate(pattern, row, row)
      if (size > 1) copyBlocks(source, row, k, k + 1, reals, row)
      else
        for (let c = 0; c < width; c++) reals[width * row + c] = k < 0 ? 0 : source.scale * host.values[width * k + c]
    }
  })
  for (let row = host.rows; row < size * rows; row++) reals[width * (size * row + (row % size))] = 1
}
