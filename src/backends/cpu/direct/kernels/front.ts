// The shape of the front in hand. Its rows are its own columns and then its rows below, each padded to whole slivers.
import { Slot, STRIP } from './layout'
import { array, double, int, number } from './plan'
import { padded, VALUE } from './slivers'

export let front = 0
/** The place of its first column. */
export let first = 0
export let columns = 0
export let below = 0
/** The row at which those below begin, and their end. */
export let split = 0
export let height = 0
/** The address of the list of those rows' places. */
export let rowsBelow: usize = 0
let factorAt: f64 = 0
let sideBytes: f64 = 0

export function enter(next: i32): void {
  front = next
  first = int(array(Slot.FirstColumn), front)
  columns = int(array(Slot.FirstColumn), front + 1) - first
  below = belowOf(front)
  split = padded(columns)
  height = split + padded(below)
  rowsBelow = array(Slot.RowsBelow) + 4 * int(array(Slot.RowStart), front)
  factorAt = number(Slot.Factor) + double(array(Slot.FactorAt), front)
  sideBytes = trapezoidBytes(columns, height)
}

export function belowOf(which: i32): i32 {
  return int(array(Slot.RowStart), which + 1) - int(array(Slot.RowStart), which)
}

/** The address of a child's positions in this front. */
export function positionsOf(child: i32): usize {
  return array(Slot.InParent) + 4 * int(array(Slot.RowStart), child)
}

/** The row, or the column, of a position, which does not count the padding. */
export function rowOf(position: i32): i32 {
  return position < columns ? position : position - columns + split
}

/** The first position from a row on. */
export function positionOf(row: i32): i32 {
  return row <= split ? min(row, columns) : row - split + columns
}

/** The width of the strip that starts at a column of the front, in the factor or, from `split` on, in the update. */
export function widthAt(column: i32): i32 {
  return min(STRIP, (column < split ? columns : split + below) - column)
}

/** Where a sliver of the strip that starts at `column` lies in a trapezoid. */
function sliverIn(width: i32, rows: i32, column: i32, row: i32): f64 {
  const before = column * (<f64>rows - 0.5 * (column - STRIP))
  return VALUE * (before + <f64>(row - column) * min(STRIP, width - column))
}

export function trapezoidBytes(width: i32, rows: i32): f64 {
  return sliverIn(width, rows, width & -STRIP, rows)
}

export function inFactor(side: i32, column: i32, row: i32): f64 {
  return factorAt + side * sideBytes + sliverIn(columns, height, column, row)
}

/** Where a sliver lies in an update of `size` rows. `column` and `row` count from the update's own first. */
export function inUpdate(update: f64, size: i32, side: i32, column: i32, row: i32): f64 {
  return update + side * trapezoidBytes(size, padded(size)) + sliverIn(size, padded(size), column, row)
}
