// Matrices and vectors as lines of text, a chunk at a time.
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { rowRuns } from '../dense.js'
import type { Columns } from '../format.js'
import { printLines } from './print.js'

const VALUES_PER_CHUNK = 1 << 15

/** A line for each row, with the real and the imaginary part of a complex value side by side. */
export function* valueLines(columns: Columns, separator: string): Generator<Uint8Array> {
  const valueCount = columns.length * widthOf(columns[0].field)
  for (const run of rowRuns(columns, VALUES_PER_CHUNK)) yield printLines([], run, valueCount, separator)
}

/** `row column value` for the entries of each row that lie before its end in `ends`. */
export function* entryLines(matrix: CsrMatrix, ends: Int32Array, separator: string): Generator<Uint8Array> {
  const { rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  const [rowRun, columnRun] = [0, 1].map(() => new Int32Array(VALUES_PER_CHUNK))
  const valueRun = new Float64Array(VALUES_PER_CHUNK * width)
  let row = 0
  let next = 0
  const gather = (): number => {
    let count = 0
    while (count < VALUES_PER_CHUNK && row < matrix.rows) {
      const last = Math.min(ends[row], next + VALUES_PER_CHUNK - count)
      for (let at = next; at < last; at++, count++) {
        rowRun[count] = row
        columnRun[count] = colIdx[at]
        for (let part = 0; part < width; part++) valueRun[count * width + part] = values[at * width + part]
      }
      next = last < ends[row] ? last : rowPtr[++row]
    }
    return count
  }
  for (let count = gather(); count > 0; count = gather()) {
    const indices = [rowRun.subarray(0, count), columnRun.subarray(0, count)]
    yield printLines(indices, valueRun.subarray(0, count * width), width, separator)
  }
}
