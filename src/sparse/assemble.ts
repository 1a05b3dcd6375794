import { prepareToFill } from '../runtime/huge-pages.js'
import type { Pacer } from '../runtime/pacer.js'
import { allocateCsr } from './assemble-memory.js'
import { canonicalRows } from './assemble-rows.js'
import { scatter } from './assemble-scatter.js'
import type { CsrMatrix, Mirror, Triplets } from './types.js'

/**
 * Canonical CSR from triplets, which are left as they are. Repeated positions add up in input order and zeros stay
 * stored. With `mirror`, the matrix must be square, and each entry off the diagonal also stands for its image.
 */
export async function assemble(triplets: Triplets, pacer: Pacer, mirror?: Mirror): Promise<CsrMatrix> {
  const { rows, cols, field, rowIdx, colIdx } = triplets
  const given = rowIdx.length
  let entries = given
  if (mirror) {
    await pacer.inSlices(given, (begin, end) => {
      entries += countOffDiagonal(rowIdx, colIdx, begin, end)
    })
  }
  const matrix = allocateCsr({ rows, cols, field, entries }, 'The matrix')
  await prepareToFill([matrix.rowPtr, matrix.colIdx, matrix.values], { eager: true })

  // A counting sort by row. cursors[row] is first the row's length, then its start, and once the row is filled its
  // end, which is what rowPtr[row + 1] must be.
  const cursors = matrix.rowPtr.subarray(1)
  await pacer.inSlices(given, (begin, end) => {
    countRows(rowIdx, begin, end, cursors)
    if (mirror) countImages(triplets, begin, end, cursors)
  })
  let start = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const length = cursors[row]
      cursors[row] = start
      start += length
    }
  })
  await pacer.inSlices(given, (begin, end) => scatter(triplets, begin, end, matrix, mirror))
  return canonicalRows(matrix, pacer)
}

/** The same from triplets that are given up: if their rows ascend, the matrix keeps their arrays. */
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
  return canonicalRows({ rows, cols, field, rowPtr, colIdx, values }, pacer)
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

function countOffDiagonal(rowIdx: Int32Array, colIdx: Int32Array, begin: number, end: number): number {
  let count = 0
  for (let entry = begin; entry < end; entry++) if (rowIdx[entry] !== colIdx[entry]) count++
  return count
}

function countRows(rowIdx: Int32Array, begin: number, end: number, counts: Int32Array): void {
  for (let entry = begin; entry < end; entry++) counts[rowIdx[entry]]++
}

function countImages({ rowIdx, colIdx }: Triplets, begin: number, end: number, counts: Int32Array): void {
  for (let entry = begin; entry < end; entry++) if (rowIdx[entry] !== colIdx[entry]) counts[colIdx[entry]]++
}
