// Each part builds rows in a buffer of its own: a record of integers and addresses, in the order of `allocate` in
// ../rows.ts. Rows are summed in a sparse accumulator, where each column has a byte in `marks` and, in `sums`, a value
// for each of the rows. `keys` lists the marked columns. Marks and the outer sums are zero between rows.
import { copyBytes } from '../../kernels/bytes'
import { int, put, setInt, skip, VALUE, value } from './arrays'
import { RECORD_INTEGERS } from './layout'
import { sortKeys } from './sort'

const RECORD_BYTES: usize = 4 * RECORD_INTEGERS

/** How many entries the buffer holds, or −1 once they have outgrown it. */
const FILLED = 0
const ROOM = 1
const ROWS = 2
/** Where each row's entries end. */
const ENDS = 3
const COLUMNS = 4
const VALUES = 5
/** The accumulator whose rows are emitted, and one for an intermediate product. */
export const OUTER = 6
export const INNER = 9
/** The list of terms that `prolongScalars` has still to add. */
const TERM_LIST = 12

export function bufferOf(buffers: usize, part: i32): usize {
  const buffer = buffers + RECORD_BYTES * <usize>part
  setInt(buffer, FILLED, 0)
  setInt(buffer, ROWS, 0)
  return buffer
}

export function marksOf(buffer: usize, accumulator: i32): usize {
  return <usize>int(buffer, accumulator)
}

export function keysOf(buffer: usize, accumulator: i32): usize {
  return <usize>int(buffer, accumulator + 1)
}

export function sumsOf(buffer: usize, accumulator: i32): usize {
  return <usize>int(buffer, accumulator + 2)
}

export function termsOf(buffer: usize): usize {
  return <usize>int(buffer, TERM_LIST)
}

export function isMarked(marks: usize, column: i32): bool {
  return load<u8>(marks + <usize>column) !== 0
}

export function unmark(marks: usize, column: i32): void {
  store<u8>(marks + <usize>column, 0)
}

/**
 * Appends a column to the `count` keys unless it is marked, and returns the new count. A branch here would be
 * mispredicted.
 */
export function mark(marks: usize, keys: usize, count: i32, column: i32): i32 {
  const seen = <i32>load<u8>(marks + <usize>column)
  store<u8>(marks + <usize>column, 1)
  setInt(keys, count, column)
  return count + 1 - seen
}

/** Whether this many more entries fit. If not, the buffer is marked as outgrown. */
export function hasRoom(buffer: usize, entries: i32): bool {
  const fits = entries < int(buffer, ROOM) - int(buffer, FILLED)
  if (!fits) setInt(buffer, FILLED, -1)
  return fits
}

export function nextColumns(buffer: usize): usize {
  return <usize>int(buffer, COLUMNS) + 4 * <usize>int(buffer, FILLED)
}

export function nextValues(buffer: usize): usize {
  return skip(<usize>int(buffer, VALUES), int(buffer, FILLED))
}

/**
 * Adds to the buffer's count `height` rows of `length` entries, which have been written at `nextColumns` and
 * `nextValues`.
 */
export function endRows(buffer: usize, height: i32, length: i32): void {
  const first = int(buffer, FILLED)
  for (let i = 0; i < height; i++) setInt(<usize>int(buffer, ENDS), int(buffer, ROWS) + i, first + length * (i + 1))
  setInt(buffer, ROWS, int(buffer, ROWS) + height)
  setInt(buffer, FILLED, first + height * length)
}

/**
 * Moves the outer accumulator to the buffer, as `height` rows. Each key is the first of `width` columns, whose sums lie row
 * after row. Returns whether they fitted.
 */
export function emit(buffer: usize, count: i32, height: i32, width: i32): bool {
  const length = count * width
  if (!hasRoom(buffer, height * length)) return false
  const columns = nextColumns(buffer)
  const values = nextValues(buffer)
  const marks = marksOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const single = height === 1 && width === 1
  if (single && count <= 4) {
    for (let at = 0; at < count; at++) {
      const smaller = i32x4.bitmask(i32x4.lt_s(v128.load(keys), i32x4.splat(int(keys, at))))
      take(1, int(keys, at), sums, popcnt(smaller & ((1 << count) - 1)), columns, values)
      unmark(marks, int(keys, at))
    }
  } else {
    sortKeys(keys, count, columns)
    // Backwards, since the output's columns overwrite the sorted keys.
    for (let rank = count - 1; rank >= 0; rank--) {
      const column = int(columns, rank)
      if (single) take(1, column, sums, rank, columns, values)
      else
        for (let i = 0; i < height; i++)
          take(width, column, skip(sums, (height - 1) * column + width * i), length * i + width * rank, columns, values)
      unmark(marks, column)
    }
  }
  endRows(buffer, height, length)
  return true
}

/** Moves `width` sums, from that of `column` on, to the entries from `at` on. */
function take(width: i32, column: i32, sums: usize, at: i32, columns: usize, values: usize): void {
  let j = 0
  do {
    setInt(columns, at + j, column + j)
    put(values, at + j, value(sums, column + j))
    put(sums, column + j, fromReal(0))
  } while (++j < width)
}

/** Makes the ends of a buffer's rows count from the start of the matrix. */
export function shiftEnds(_part: i32, begin: i32, end: i32, ends: usize, before: i32): void {
  for (let row = begin; row < end; row++) setInt(ends, row, int(ends, row) + before)
}

/** Copies the part's buffer to a matrix, after those of the parts before it. The first of them begins with `firstRow`. */
export function emptyBuffer(
  part: i32,
  _begin: i32,
  _end: i32,
  buffers: usize,
  firstRow: i32,
  starts: usize,
  columns: usize,
  values: usize,
): void {
  const buffer = buffers + RECORD_BYTES * <usize>part
  let row = firstRow
  let at = int(starts, firstRow)
  for (let before = buffers; before < buffer; before += RECORD_BYTES) {
    row += int(before, ROWS)
    at += int(before, FILLED)
  }
  const ends = <usize>int(buffer, ENDS)
  for (let i = 0, rows = int(buffer, ROWS); i < rows; i++) setInt(starts, row + i + 1, at + int(ends, i))
  const entries = <usize>int(buffer, FILLED)
  copyBytes(0, 0, 4 * entries, <usize>int(buffer, COLUMNS), columns + 4 * <usize>at)
  copyBytes(0, 0, VALUE * entries, <usize>int(buffer, VALUES), skip(values, at))
}
