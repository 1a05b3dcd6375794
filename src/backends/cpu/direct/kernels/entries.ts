// Lists the scaled entries of the matrix by the column of the factor that they fall in.
import { Slot } from './layout'
import { array, double, hermitian, int, number, open, setInt, sides } from './plan'
import { VALUE } from './slivers'

export function invertOrder(_part: i32, slot: Slot, rows: i32, plan: usize, places: usize): void {
  open(plan, 0)
  const order = array(slot)
  for (let at = 0; at < rows; at++) setInt(places, int(order, at), at)
}

/** Turns the lists' counts into their ends, and returns the last. */
export function sumCounts(_part: i32, _begin: i32, lists: i32, plan: usize): i32 {
  open(plan, 0)
  const starts = array(Slot.EntryStart)
  for (let list = 0; list < lists; list++) setInt(starts, list + 1, int(starts, list) + int(starts, list + 1))
  return int(starts, lists)
}

/**
 * Each row passes through this twice: first to count each list's entries and then, once `sumCounts` has made those the
 * lists' ends, to fill the lists from their ends down. An entry right of the diagonal is listed as one of the
 * transpose, which is side 1 of a general matrix.
 */
export function listEntries(
  _part: i32,
  begin: i32,
  end: i32,
  plan: usize,
  counting: bool,
  rowPlaces: usize,
  columnPlaces: usize,
  shift: f64,
  rowPtr: usize,
  colIdx: usize,
  values: usize,
): void {
  open(plan, 0)
  for (let row = begin; row < end; row++) {
    listRow(
      row,
      int(rowPlaces, row),
      counting,
      columnPlaces,
      shift,
      int(rowPtr, row),
      int(rowPtr, row + 1),
      colIdx,
      values,
    )
  }
}

function listRow(
  row: i32,
  i: i32,
  counting: bool,
  columnPlaces: usize,
  shift: f64,
  from: i32,
  to: i32,
  colIdx: usize,
  values: usize,
): void {
  const starts = array(Slot.EntryStart)
  const places = array(Slot.EntryRows)
  const listed = array(Slot.EntryValues)
  const columnScale = array(Slot.ColumnScale)
  const scale = fromReal(number(Slot.Scale))
  const rowScale = double(array(Slot.RowScale), row)
  for (let k = from; k < to; k++) {
    const column = int(colIdx, k)
    const j = int(columnPlaces, column)
    if (j < i && sides === 1) continue
    const list = j > i ? sides * i + sides - 1 : sides * j
    const at = int(starts, list) + (counting ? 1 : -1)
    setInt(starts, list, at)
    if (counting) continue
    const stored = times(scale, load<Value>(values + sizeof<Value>() * k))
    const value = times(fromReal(rowScale * (row === column ? 1 + shift : 1)), hermitian ? conjugate(stored) : stored)
    setInt(places, at, max(i, j))
    storeValue(listed + VALUE * at, times(fromReal(double(columnScale, column)), value))
  }
}
