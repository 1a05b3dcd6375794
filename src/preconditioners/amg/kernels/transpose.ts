import { int, put, setInt, value } from './arrays'

/**
 * Rows `begin`…`end` of the conjugate transpose. Column j has entries in rows `firstRows[j]`…`endRows[j]` only, and
 * `cursors[j]` says where the next of them goes.
 */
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
  let firstRow = i32.MAX_VALUE
  let endRow = 0
  for (let column = begin; column < end; column++) {
    firstRow = min(firstRow, int(firstRows, column))
    endRow = max(endRow, int(endRows, column))
  }
  for (let row = firstRow; row < endRow; row++) {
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
