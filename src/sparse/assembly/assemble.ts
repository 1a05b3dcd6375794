import { prepareToFill } from '../../runtime/huge-pages.js'
import type { Pacer } from '../../runtime/pacer.js'
import type { CsrMatrix, Mirror, Triplets } from '../types.js'
import { allocateCsr } from './memory.js'
import { canonicalRows } from './rows.js'
import { scatter } from './scatter.js'

/**
 * Canonical CSR from triplets, which are left as they are. Repeated positions add up in input order and zeros stay
 * stored. With `mirror`, the matrix must be square, and each entry off the diagonal also stands for its image.
 */
export async function assemble(triplets: Triplets, pacer: Pacer, mirror?: Mirror): Promise<CsrMatrix> {
  const { rows, cols, field, rowIdx, colIdx } = triplets
  const given = rowIdx.length
  const { rowPtr } = allocateCsr({ rows, cols, field, entries: 0 }, 'The matrix')

  // A counting sort by row. cursors[row] is first the row's length, then its start, and once the row is filled its
  // end, which is what rowPtr[row + 1] must be.
  const cursors = rowPtr.subarray(1)
  await pacer.inSlices(given, (begin, end) => {
    if (mirror) countWithImages(rowIdx, colIdx, begin, end, cursors)
    else countRows(rowIdx, begin, end, cursors)
  })
  let entries = 0
  await pacer.inSlices(rows, (begin, end) => {
    entries = accumulate(cursors, begin, end, entries)
  })
  const matrix = { ...allocateCsr({ rows, cols, field, entries }, 'The matrix'), rowPtr }
  await prepareToFill([matrix.colIdx, matrix.values], { eager: true })
  await pacer.inSlices(given, (begin, end) => scatter(triplets, begin, end, matrix, mirror))
  return canonicalRows(matrix, pacer, triplets.firstRow)
}

/** Like `assemble`, but it may overwrite the triplets: if their rows ascend, the matrix keeps their arrays. */
export async function assembleOwned(triplets: Triplets, pacer: Pacer, mirror?: Mirror): Promise<CsrMatrix> {
  if (mirror) return assemble(triplets, pacer, mirror)
  const { rows, cols, field, rowIdx, colIdx, values } = triplets
  const { rowPtr } = allocateCsr({ rows, cols, field, entries: 0 }, 'The matrix')
  let ascending = true
  await pacer.inSlices(rowIdx.length, (begin, end) => {
    ascending = markRowStarts(rowIdx, begin, end, rowPtr)
    return ascending
  })
  if (!ascending) return assemble(triplets, pacer)
  rowPtr.fill(rowIdx.length, (rowIdx.at(-1) ?? -1) + 1)
  return canonicalRows({ rows, cols, field, rowPtr, colIdx, values }, pacer, triplets.firstRow)
}

/** Tells whether the rows ascend, and only then are the starts right. */
function markRowStarts(rowIdx: Int32Array, begin: number, end: number, rowPtr: Int32Array): boolean {
  let row = begin === 0 ? 0 : rowIdx[begin - 1]
  for (let entry = begin; entry < end; entry++) {
    const next = rowIdx[entry]
    if (next === row) continue
    if (next < row) return false
    rowPtr[++row] = entry
    if (row < next) rowPtr.fill(entry, row, next + 1)
    row = next
  }
  return true
}

/** Four rows are read at a time, so that their counts are fetched together. */
function countRows(rowIdx: Int32Array, begin: number, end: number, counts: Int32Array): void {
  let entry = begin
  for (; entry + 4 <= end; entry += 4) {
    const a = rowIdx[entry]
    const b = rowIdx[entry + 1]
    const c = rowIdx[entry + 2]
    const d = rowIdx[entry + 3]
    counts[a]++
    counts[b]++
    counts[c]++
    counts[d]++
  }
  for (; entry < end; entry++) counts[rowIdx[entry]]++
}

function countWithImages(rowIdx: Int32Array, colIdx: Int32Array, begin: number, end: number, counts: Int32Array): void {
  for (let entry = begin; entry < end; entry++) {
    const row = rowIdx[entry]
    const column = colIdx[entry]
    counts[row]++
    if (row !== column) counts[column]++
  }
}

/** Replaces each count with the sum of those before it, and returns the sum after the last. */
function accumulate(counts: Int32Array, begin: number, end: number, before: number): number {
  let sum = before
  for (let row = begin; row < end; row++) {
    const count = counts[row]
    counts[row] = sum
    sum += count
  }
  return sum
}
