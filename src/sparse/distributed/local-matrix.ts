// Takes a rank's rows of a matrix from the column numbers of the whole to the rank's own `Numbering`, and back.
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr, withMemory } from '../assembly/memory.js'
import { type CsrMatrix, widthOf } from '../types.js'
import type { Numbering } from './numbering.js'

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

/** The reverse of `joinRows`: the rank's own rows, with the `cols` columns of the whole. The values are not copied. */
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
