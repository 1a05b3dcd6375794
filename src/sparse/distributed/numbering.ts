// A rank's own numbers for its indices and its ghosts. They ascend as those of the whole do, so rows stay sorted.
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr, withMemory } from '../assembly/memory.js'
import { inRuns } from '../rearrange.js'
import { placeIn } from '../search.js'
import { type CsrMatrix, type Sparsity, widthOf } from '../types.js'

type Range = readonly [begin: number, end: number]

export class Numbering {
  /** The ghosts that come before the rank's own indices. */
  readonly below: number
  readonly count: number
  readonly length: number

  /** `own` and `ghosts` are indices of the whole. */
  constructor(
    readonly own: Range,
    readonly ghosts: Int32Array,
  ) {
    this.below = placeIn(ghosts, own[0])
    this.count = own[1] - own[0]
    this.length = this.count + ghosts.length
  }

  /** −1 for an index that has no number here. */
  localOf(index: number): number {
    const { own, ghosts, below } = this
    if (index >= own[0] && index < own[1]) return index - own[0] + below
    const place = placeIn(ghosts, index)
    if (place === ghosts.length || ghosts[place] !== index) return -1
    return place < below ? place : place + this.count
  }

  /** `localOf`, in place. */
  toLocal(indices: Int32Array): void {
    const { own, below } = this
    const [begin, end] = own
    for (let at = 0; at < indices.length; at++) {
      const index = indices[at]
      indices[at] = index >= begin && index < end ? index - begin + below : this.localOf(index)
    }
  }

  /** The reverse. */
  toWhole(indices: Int32Array): void {
    const { own, ghosts, below, count } = this
    const [first] = own
    for (let at = 0; at < indices.length; at++) {
      const local = indices[at]
      if (local >= below && local < below + count) indices[at] = local - below + first
      else indices[at] = ghosts[local < below ? local : local - count]
    }
  }

  /** One table of the rank's own rows and those of its ghosts, with `width` numbers to a row. */
  join<Table extends Int32Array | Float64Array>(own: Table, ghosts: Table, width = 1): Table {
    const joined = new (own instanceof Int32Array ? Int32Array : Float64Array)(own.length + ghosts.length)
    const cut = width * this.below
    joined.set(ghosts.subarray(0, cut))
    joined.set(own, cut)
    joined.set(ghosts.subarray(cut), cut + own.length)
    return joined as Table
  }
}

/** The columns outside a range in which these matrices have entries, ascending, in whole runs of `size`. */
export function columnsOutside(matrices: readonly Sparsity[], [begin, end]: Range, size: number, more?: Int32Array) {
  const runs = new Set<number>(more?.map((column) => column / size))
  for (const matrix of matrices) addOutside(matrix, begin, end, size, runs)
  return inRuns(Int32Array.from(runs).sort(), size)
}

function addOutside({ rows, rowPtr, colIdx }: Sparsity, begin: number, end: number, size: number, runs: Set<number>) {
  for (let row = 0; row < rows; row++) {
    const first = rowPtr[row]
    const last = rowPtr[row + 1]
    for (let k = first; k < last && colIdx[k] < begin; k++) runs.add((colIdx[k] / size) | 0)
    for (let k = last - 1; k >= first && colIdx[k] >= end; k--) runs.add((colIdx[k] / size) | 0)
  }
}

/**
 * One matrix in the rank's numbers, from its own rows and those of its ghosts, which have the columns of the whole.
 * Entries in columns without a number are left out, and without `ghosts` their rows are empty.
 */
export async function joinRows(
  own: CsrMatrix,
  ghosts: CsrMatrix | undefined,
  [rows, columns]: readonly [Numbering, Numbering],
  pacer: Pacer,
): Promise<CsrMatrix> {
  const { field } = own
  const entries = own.colIdx.length + (ghosts?.colIdx.length ?? 0)
  const joined = allocateCsr({ rows: rows.length, cols: columns.length, field, entries }, 'AMG set-up')
  const { rowPtr, colIdx, values } = joined
  const addGhosts = (begin: number, end: number, offset: number): void => {
    if (ghosts) copyKnown(ghosts, begin, end, columns, joined, offset)
    else rowPtr.fill(rowPtr[begin + offset], begin + offset, end + offset + 1)
  }
  addGhosts(0, rows.below, 0)
  const start = rowPtr[rows.below]
  values.set(own.values, widthOf(field) * start)
  colIdx.set(own.colIdx, start)
  rowPtr.set(own.rowPtr, rows.below)
  shift(rowPtr.subarray(rows.below, rows.below + own.rows + 1), start)
  await pacer.inSlices(own.colIdx.length, (begin, end) => columns.toLocal(colIdx.subarray(start + begin, start + end)))
  addGhosts(rows.below, rows.ghosts.length, own.rows)
  const kept = rowPtr[rows.length]
  return { ...joined, colIdx: colIdx.subarray(0, kept), values: values.subarray(0, widthOf(field) * kept) }
}

/** Appends rows `begin`…`end` as those `offset` further on. */
function copyKnown(from: CsrMatrix, begin: number, end: number, columns: Numbering, to: CsrMatrix, offset: number) {
  const width = widthOf(from.field)
  for (let row = begin, next = to.rowPtr[begin + offset]; row < end; row++) {
    for (let k = from.rowPtr[row]; k < from.rowPtr[row + 1]; k++) {
      const column = columns.localOf(from.colIdx[k])
      if (column < 0) continue
      for (let part = 0; part < width; part++) to.values[width * next + part] = from.values[width * k + part]
      to.colIdx[next++] = column
    }
    to.rowPtr[row + offset + 1] = next
  }
}

/** The reverse: the rank's own rows, with the `cols` columns of the whole. The values are not copied. */
export async function ownRowsOf(
  joined: CsrMatrix,
  [{ below, count: rows }, columns]: readonly [Numbering, Numbering],
  cols: number,
  pacer: Pacer,
): Promise<CsrMatrix> {
  const { field, rowPtr, colIdx, values } = joined
  const [start, stop] = [rowPtr[below], rowPtr[below + rows]]
  const own = withMemory(4 * (rows + stop - start), 'AMG set-up', () => ({
    rowPtr: rowPtr.slice(below, below + rows + 1),
    colIdx: colIdx.slice(start, stop),
  }))
  shift(own.rowPtr, -start)
  await pacer.inSlices(stop - start, (begin, end) => columns.toWhole(own.colIdx.subarray(begin, end)))
  return { rows, cols, field, ...own, values: values.subarray(widthOf(field) * start, widthOf(field) * stop) }
}

function shift(indices: Int32Array, by: number): void {
  for (let at = 0; at < indices.length; at++) indices[at] += by
}
