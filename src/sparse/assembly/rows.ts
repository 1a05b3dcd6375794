import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { type CsrMatrix, widthOf } from '../types.js'

/** Up to this length, a row is sorted faster by insertion than through keys. */
export const SHORT_ROW = 48

/** Makes rows that are in any order canonical. It works in place, so only the result may be used afterwards. */
export async function canonicalRows(matrix: CsrMatrix, pacer: Pacer, firstRow = 0): Promise<CsrMatrix> {
  const { rows, rowPtr, colIdx, values } = matrix
  let repeats = false
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const first = rowPtr[row]
      const last = rowPtr[row + 1]
      if (ascends(colIdx, first, last)) continue
      if (last - first <= SHORT_ROW) sortByInsertion(matrix, first, last)
      else sortByKeys(matrix, first, last)
      repeats ||= !ascends(colIdx, first, last)
    }
  })
  if (!repeats) return matrix

  let read = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const last = rowPtr[row + 1]
      rowPtr[row + 1] = sumRepeats(matrix, row, read, last, firstRow)
      read = last
    }
  })
  const entries = rowPtr[rows]
  return { ...matrix, colIdx: colIdx.slice(0, entries), values: values.slice(0, entries * widthOf(matrix.field)) }
}

/** Whether the columns from `first` up to `last` rise, with none repeated. */
export function ascends(colIdx: Int32Array, first: number, last: number): boolean {
  for (let at = first + 1; at < last; at++) if (colIdx[at - 1] >= colIdx[at]) return false
  return true
}

/** Stable, as is `sortByKeys`: repeated positions must add up in the order they were given. */
function sortByInsertion({ field, colIdx, values }: CsrMatrix, first: number, last: number): void {
  const width = widthOf(field)
  for (let next = first + 1; next < last; next++) {
    const column = colIdx[next]
    // A real value is both its first and its last part.
    const firstPart = values[width * next]
    const lastPart = values[width * next + width - 1]
    let place = next
    for (; place > first && colIdx[place - 1] > column; place--) {
      colIdx[place] = colIdx[place - 1]
      values[width * place] = values[width * place - width]
      if (width > 1) values[2 * place + 1] = values[2 * place - 1]
    }
    colIdx[place] = column
    values[width * place] = firstPart
    values[width * place + width - 1] = lastPart
  }
}

/** A key holds the column in its high word and the entry's place in its low one, so the native sort is stable. */
function sortByKeys({ field, colIdx, values }: CsrMatrix, first: number, last: number): void {
  const width = widthOf(field)
  const keys = new BigUint64Array(last - first)
  const words = new Int32Array(keys.buffer)
  for (let place = 0; place < keys.length; place++) {
    words[2 * place] = place
    words[2 * place + 1] = colIdx[first + place]
  }
  keys.sort()
  const unsorted = values.slice(first * width, last * width)
  for (let place = 0; place < keys.length; place++) {
    colIdx[first + place] = words[2 * place + 1]
    for (let part = 0; part < width; part++) {
      values[(first + place) * width + part] = unsorted[words[2 * place] * width + part]
    }
  }
}

/** Moves the sorted entries first…last down to `rowPtr[row]`, one for each column, and returns where they end. */
function sumRepeats(
  { field, rowPtr, colIdx, values }: CsrMatrix,
  row: number,
  first: number,
  last: number,
  firstRow: number,
): number {
  const width = widthOf(field)
  let end = rowPtr[row]
  for (let at = first; at < last; at++) {
    if (end === rowPtr[row] || colIdx[end - 1] !== colIdx[at]) {
      colIdx[end] = colIdx[at]
      for (let part = 0; part < width; part++) values[end * width + part] = values[at * width + part]
      end++
      continue
    }
    for (let part = 0; part < width; part++) {
      const sum = values[(end - 1) * width + part] + values[at * width + part]
      if (!Number.isFinite(sum)) {
        const position = `row ${firstRow + row + 1}, column ${colIdx[at] + 1}`
        throw new KrylovError('non-finite-input', `The entries repeated at ${position} add up to ${sum}.`)
      }
      values[(end - 1) * width + part] = sum
    }
  }
  return end
}
