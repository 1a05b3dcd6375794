// The coarse matrix RAP, an aggregate at a time: its rows of RA are summed and then multiplied by P, so that neither RA
// nor AP is ever stored. An aggregate's `width` rows of R share a pattern, and P's columns come in runs of `width`.
// A Hermitian A is H + Hᴴ, where H is its lower triangle with half its diagonal, so RAP = RHP + (RHP)ᴴ takes less work.
import { addMultiple, int, put, real, scaled, setInt, skip, VALUE, value } from './arrays'
import {
  emit,
  endRows,
  hasRoom,
  INNER,
  keysOf,
  mark,
  marksOf,
  nextColumns,
  nextValues,
  OUTER,
  sumsOf,
  trayOf,
  unmark,
} from './tray'

/** A diagonal entry that is this small beside the terms it was summed from is rounding error. */
const CANCELLED = 1e-13

/**
 * Reads a little of each of these rows and leaves a meaningless sum at `sink`. With nothing else to do, the processor
 * fetches many of them from memory at once.
 */
function fetchRows(rows: usize, count: i32, starts: usize, columns: usize, values: usize, sink: usize): void {
  let sum = 0
  for (let at = 0; at < count; at++) {
    const first = int(starts, int(rows, at))
    sum += int(columns, first) + int(skip(values, first), 0)
  }
  setInt(sink, 0, sum)
}

/** Sums an aggregate's rows of scale·RA, or of scale·RH for `half`, and returns how many columns they have. */
function restrictRows(
  width: i32,
  half: bool,
  aggregate: i32,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
  marks: usize,
  keys: usize,
  sums: usize,
  spare: usize,
): i32 {
  const first = int(rStarts, width * aggregate)
  const length = int(rStarts, width * aggregate + 1) - first
  let count = 0
  fetchRows(rColumns + 4 * <usize>first, length, starts, columns, values, keys)
  for (let at = first; at < first + length; at++) {
    const row = int(rColumns, at)
    const r = scaled(scale, value(rValues, at))
    if (width > 1) for (let i = 0; i < width; i++) put(spare, i, scaled(scale, value(rValues, at + length * i)))
    const end = columns + 4 * <usize>int(starts, row + 1)
    let entry = skip(values, int(starts, row))
    const limit = half ? row : i32.MAX_VALUE
    let next = columns + 4 * <usize>int(starts, row)
    for (; next < end; next += 4, entry += VALUE) {
      const column = int(next, 0)
      if (column >= limit) break
      if (width === 1) addMultiple(1, r, entry, skip(sums, column))
      else addMultiple(width, value(entry, 0), spare, skip(sums, width * column))
      count = mark(marks, keys, count, column)
    }
    if (next === end || int(next, 0) !== row) continue
    if (width === 1) addMultiple(1, scaled(0.5, r), entry, skip(sums, row))
    else addMultiple(width, scaled(0.5, value(entry, 0)), spare, skip(sums, width * row))
    count = mark(marks, keys, count, row)
  }
  return count
}

/** Multiplies the inner accumulator by P into the outer one, and clears it. Returns the outer one's count. */
function prolongRows(
  width: i32,
  aggregate: i32,
  tray: usize,
  innerMarks: usize,
  innerSums: usize,
  innerCount: i32,
  starts: usize,
  columns: usize,
  values: usize,
): i32 {
  const innerKeys = keysOf(tray, INNER)
  const marks = marksOf(tray, OUTER)
  const keys = keysOf(tray, OUTER)
  const sums = sumsOf(tray, OUTER)
  fetchRows(innerKeys, innerCount, starts, columns, values, keys)
  let count = mark(marks, keys, 0, width * aggregate)
  for (let at = 0; at < innerCount; at++) {
    const row = int(innerKeys, at)
    const left = skip(innerSums, width * row)
    const first = value(left, 0)
    const end = columns + 4 * <usize>int(starts, row + 1)
    let run = skip(values, int(starts, row))
    for (let next = columns + 4 * <usize>int(starts, row); next < end; next += 4 * width, run = skip(run, width)) {
      const column = int(next, 0)
      const block = skip(sums, width * column)
      addMultiple(width, first, run, block)
      if (width > 1) for (let i = 1; i < width; i++) addMultiple(width, value(left, i), run, skip(block, width * i))
      count = mark(marks, keys, count, column)
    }
    unmark(innerMarks, row)
    if (width === 1) put(left, 0, fromReal(0))
    else for (let i = 0; i < width; i++) put(left, i, fromReal(0))
  }
  return count
}

/** Σ|rᵢ|²|aᵢᵢ| over a row of R: what its diagonal entry would be if nothing cancelled. */
function uncancelled(row: i32, starts: usize, columns: usize, values: usize, scale: f64, weights: usize): f64 {
  let sum: f64 = 0
  for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
    const weight = real(weights, int(columns, k))
    const term = weight > 0 ? magnitude(value(values, k)) / weight : 0
    sum += abs(scale) * term * term
  }
  return sum
}

/**
 * The rows of aggregates `begin`…`end` in RAP or, for `half`, RHP. An unknown that is a null vector by itself, or stands
 * for a dependent candidate, gets a diagonal entry that is safe to divide by.
 */
export function galerkin(
  part: i32,
  begin: i32,
  end: i32,
  trays: usize,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  pStarts: usize,
  pColumns: usize,
  pValues: usize,
  firstColumn: i32,
  width: i32,
  scale: f64,
  weights: usize,
  half: bool,
): void {
  const tray = trayOf(trays, part)
  // The inner accumulator is for the columns from `firstColumn` on, after one that holds a column of R.
  const spare = sumsOf(tray, INNER)
  const marks = marksOf(tray, INNER) - <usize>firstColumn
  const keys = keysOf(tray, INNER)
  const sums = skip(spare, width * (1 - firstColumn))
  for (let own = begin; own < end; own++) {
    let count = 0
    // A call with a constant is compiled for it.
    if (width === 1) {
      count = restrictRows(
        1,
        half,
        own,
        rStarts,
        rColumns,
        rValues,
        starts,
        columns,
        values,
        scale,
        marks,
        keys,
        sums,
        spare,
      )
      count = prolongRows(1, own, tray, marks, sums, count, pStarts, pColumns, pValues)
    } else {
      count = restrictRows(
        width,
        half,
        own,
        rStarts,
        rColumns,
        rValues,
        starts,
        columns,
        values,
        scale,
        marks,
        keys,
        sums,
        spare,
      )
      count = prolongRows(width, own, tray, marks, sums, count, pStarts, pColumns, pValues)
    }
    for (let i = 0; i < width; i++) {
      const diagonal = skip(sumsOf(tray, OUTER), width * (width * own + i) + i)
      const size = uncancelled(width * own + i, rStarts, rColumns, rValues, scale, weights)
      const found = half ? 2 * abs(realPart(value(diagonal, 0))) : magnitude(value(diagonal, 0))
      if (found <= CANCELLED * size) put(diagonal, 0, fromReal((half ? 0.5 : 1) * (size > 0 ? size : 1)))
    }
    if (!(width === 1 ? emit(tray, count, 1, 1) : emit(tray, count, width, width))) return
  }
}

/** Rows `begin`…`end` of the sum of two matrices. */
export function addMatrices(
  part: i32,
  begin: i32,
  end: i32,
  trays: usize,
  starts: usize,
  columns: usize,
  values: usize,
  otherStarts: usize,
  otherColumns: usize,
  otherValues: usize,
): void {
  const tray = trayOf(trays, part)
  for (let row = begin; row < end; row++) {
    let k = int(starts, row)
    let m = int(otherStarts, row)
    const to = int(starts, row + 1)
    const otherTo = int(otherStarts, row + 1)
    if (!hasRoom(tray, to - k + otherTo - m)) return
    const outColumns = nextColumns(tray)
    const outValues = nextValues(tray)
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
    endRows(tray, 1, length)
  }
}
