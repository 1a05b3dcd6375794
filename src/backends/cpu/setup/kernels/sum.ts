import { int, put, setInt, value } from './arrays'
import { bufferOf, endRows, hasRoom, nextColumns, nextValues } from './row-buffer'

/** Rows `begin`…`end` of the sum of two matrices. */
export function addMatrices(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  starts: usize,
  columns: usize,
  values: usize,
  otherStarts: usize,
  otherColumns: usize,
  otherValues: usize,
): void {
  const buffer = bufferOf(buffers, part)
  for (let row = begin; row < end; row++) {
    let k = int(starts, row)
    let m = int(otherStarts, row)
    const to = int(starts, row + 1)
    const otherTo = int(otherStarts, row + 1)
    if (!hasRoom(buffer, to - k + otherTo - m)) return
    const outColumns = nextColumns(buffer)
    const outValues = nextValues(buffer)
    let length = 0
    for (; k < to || m < otherTo; length++) {
      const first = k < to ? int(columns, k) : i32.MAX_VALUE
      const second = m < otherTo ? int(otherColumns, m) : i32.MAX_VALUE
      let sum = fromReal(0)
      if (first <= second) sum = value(values, k++)
      if (second <= first) sum = plus(sum, value(otherValues, m++))
      setInt(outColumns, length, min(first, second))
      put(outValues, length, sum)
    }
    endRows(buffer, 1, length)
  }
}
