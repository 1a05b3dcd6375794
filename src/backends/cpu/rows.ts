import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import { locate } from '../../sparse/search.js'
import { widthOf } from '../../sparse/types.js'
import { type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'

/** A place in each row of the host matrix, as the position of the entry that follows it. */
export type Cut = (row: number) => number
/** The stretches of each row that are wanted, each between two cuts. */
export type Selection = readonly (readonly [Cut, Cut])[]

/** Some entries of every row, as CSR arrays on the heap. */
export interface Rows {
  readonly selection: Selection
  readonly count: number
  readonly starts: number
  readonly columns: number
  readonly values: number
}

/** Makes room for the selected entries, and writes the row starts. */
export async function layOutRows(
  heap: Heap,
  scope: Scope,
  rows: number,
  selection: Selection,
  type: ValueType,
  pacer: Pacer,
): Promise<Rows> {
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
  const columns = heap.allocate(scope, 4 * count)
  return { selection, count, starts, columns, values: heap.allocate(scope, VALUE_TYPES[type].bytes * count) }
}

/** Copies the selected entries in, scaled and rounded to `type`. */
export async function fillRows(heap: Heap, source: Source, target: Rows, type: ValueType, pacer: Pacer): Promise<void> {
  const { rows, field, colIdx, values } = source.staged.host
  const { scale } = source
  const complex = field === 'complex'
  const starts = heap.integers(target.starts, rows + 1)
  const columns = heap.integers(target.columns, target.count)
  const reals = heap.reals(target.values, target.count, type)
  await pacer.inSlices(rows, (begin, end) => {
    let next = starts[begin]
    for (let row = begin; row < end; row++) {
      for (const stretch of target.selection) {
        for (let k = stretch[0](row), to = stretch[1](row); k < to; k++, next++) {
          columns[next] = colIdx[k]
          if (complex) {
            reals[2 * next] = scale * values[2 * k]
            reals[2 * next + 1] = scale * values[2 * k + 1]
          } else {
            reals[next] = scale * values[k]
          }
        }
      }
    }
  })
}

/** Copies the scaled diagonal to `address`, with zeros where it is not stored. */
export async function fillDiagonal(
  heap: Heap,
  { staged: { host }, scale }: Source,
  address: number,
  type: ValueType,
  pacer: Pacer,
): Promise<void> {
  const width = widthOf(host.field)
  const reals = heap.reals(address, host.rows, type)
  await pacer.inSlices(host.rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const k = locate(host, row, row)
      for (let c = 0; c < width; c++) reals[width * row + c] = k < 0 ? 0 : scale * host.values[width * k + c]
    }
  })
}
