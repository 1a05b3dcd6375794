import type { Sparsity } from './types.js'

/** The position of a row's first entry at or right of `column`; the row's end if there is none. */
export function seek({ rowPtr, colIdx }: Sparsity, row: number, column: number): number {
  return placeIn(colIdx, column, rowPtr[row], rowPtr[row + 1])
}

/** The first place from `begin` up to `end` whose index is at least `index`, or else `end`. The indices must ascend. */
export function placeIn(indices: Int32Array, index: number, begin = 0, end = indices.length): number {
  let low = begin
  let high = end
  while (low < high) {
    const middle = (low + high) >>> 1
    if (indices[middle] < index) low = middle + 1
    else high = middle
  }
  return low
}

/** The position of an entry, or −1 if it is not stored. */
export function locate(matrix: Sparsity, row: number, column: number): number {
  const position = seek(matrix, row, column)
  return position < matrix.rowPtr[row + 1] && matrix.colIdx[position] === column ? position : -1
}
