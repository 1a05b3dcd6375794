// The conjugate transpose. Column j has entries in rows `firstRows[j]`…`endRows[j]` only.
import { int, put, setInt, value } from './arrays'

/** The first column that these rows have an entry in or, for `last`, one more than the last. */
export function findColumns(_part: i32, begin: i32, end: i32, starts: usize, columns: usize, last: bool): i32 {
  let found = last ? 0 : i32.MAX_VALUE
  for (let row = begin; row < end; row++) {
    const from = int(starts, row)
    const to = int(starts, row + 1)
    if (from < to) found = last ? max(found, int(columns, to - 1) + 1) : min(found, int(columns, from))
  }
  return found
}

/** The same for the rows of these columns. */
export function findRows(_part: i32, begin: i32, end: i32, firstRows: usize, endRows: usize, last: bool): i32 {
  let found = last ? 0 : i32.MAX_VALUE
  for (let column = begin; column < end; column++) {
    if (int(endRows, column) > 0) found = last ? max(found, int(endRows, column)) : min(found, int(firstRows, column))
  }
  return found
}

/** Adds these rows to each column's count and reach, which start as zeros. */
export function countColumns(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  _values: usize,
  firstRows: usize,
  endRows: usize,
  counts: usize,
): void {
  for (let row = begin; row < end; row++) {
    for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
      const column = int(columns, k)
      const count = int(counts, column)
      if (count === 0) setInt(firstRows, column, row)
      setInt(counts, column, count + 1)
      setInt(endRows, column, row + 1)
    }
  }
}

/** Replaces each count, and the zero after the last, with the sum of those before it. */
export function sumCounts(_part: i32, begin: i32, end: i32, counts: usize): void {
  for (let column = begin, sum = 0; column <= end; column++) {
    const count = int(counts, column)
    setInt(counts, column, sum)
    sum += count
  }
}

/** Rows `begin`…`end` of the conjugate transpose. `cursors[j]` says where column j's next entry goes. */
export function transposeRows(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  firstRows: usize,
  endRows: usize,
  cursors: usize,
  outColumns: usize,
  outValues: usize,
): void {
  const endRow = findRows(0, begin, end, firstRows, endRows, true)
  for (let row = findRows(0, begin, end, firstRows, endRows, false); row < endRow; row++) {
    for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
      const column = int(columns, k)
      if (<u32>(column - begin) >= <u32>(end - begin)) continue
      const at = int(cursors, column)
      setInt(cursors, column, at + 1)
      setInt(outColumns, at, row)
      put(outValues, at, conjugate(value(values, k)))
    }
  }
}
