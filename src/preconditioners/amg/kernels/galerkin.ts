// The coarse matrix RAP, an aggregate at a time: its rows of RA are summed and then multiplied by P, so that neither RA
// nor AP is ever stored. An aggregate's `width` rows of R share a pattern, and P's columns come in runs of `width`.
import { addMultiple, int, put, real, scaled, setInt, skip, value } from './arrays'
import { claim, emit, INNER, keysOf, marksOf, OUTER, overflow, slotsOf, sumsOf, trayOf } from './tray'

/** A diagonal entry that is this small beside the terms it was summed from is rounding error. */
const CANCELLED = 1e-13

/** Sums an aggregate's rows of scale·RA. Returns the next free slot, or 0 if there were too few. */
function restrictRows(
  width: i32,
  aggregate: i32,
  tray: usize,
  marks: usize,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
): i32 {
  const keys = keysOf(tray, INNER)
  const sums = sumsOf(tray, INNER)
  const slots = slotsOf(tray, width)
  const first = int(rStarts, width * aggregate)
  const length = int(rStarts, width * aggregate + 1) - first
  let next = 1
  for (let at = first; at < first + length; at++) {
    const row = int(rColumns, at)
    const to = int(starts, row + 1)
    if (next + to - int(starts, row) >= slots) return 0
    // Slot 0 is spare, and holds this column of R.
    const r = scaled(scale, value(rValues, at))
    if (width > 1) for (let i = 0; i < width; i++) put(sums, i, scaled(scale, value(rValues, at + length * i)))
    for (let k = int(starts, row); k < to; k++) {
      const slot = claim(marks, keys, int(columns, k), next)
      next += <i32>(slot === next)
      if (width === 1) addMultiple(1, r, skip(values, k), skip(sums, slot))
      else addMultiple(width, value(values, k), sums, skip(sums, width * slot))
    }
  }
  return next
}

/** Multiplies the inner accumulator's slots below `count` by P, and clears them. The diagonal block gets slot 1. */
function prolongRows(
  width: i32,
  aggregate: i32,
  tray: usize,
  innerMarks: usize,
  count: i32,
  starts: usize,
  columns: usize,
  values: usize,
): i32 {
  const innerKeys = keysOf(tray, INNER)
  const innerSums = sumsOf(tray, INNER)
  const marks = marksOf(tray, OUTER)
  const keys = keysOf(tray, OUTER)
  const sums = sumsOf(tray, OUTER)
  const slots = slotsOf(tray, width * width)
  let next = claim(marks, keys, width * aggregate, 1) + 1
  for (let inner = 1; inner < count; inner++) {
    const row = int(innerKeys, inner)
    const left = skip(innerSums, width * inner)
    const first = value(left, 0)
    const to = int(starts, row + 1)
    if (next + to - int(starts, row) >= slots) return 0
    for (let k = int(starts, row); k < to; k += width) {
      const slot = claim(marks, keys, int(columns, k), next)
      next += <i32>(slot === next)
      const block = skip(sums, width * width * slot)
      addMultiple(width, first, skip(values, k), block)
      if (width > 1)
        for (let i = 1; i < width; i++) addMultiple(width, value(left, i), skip(values, k), skip(block, width * i))
    }
    setInt(innerMarks, row, 0)
    if (width === 1) put(left, 0, fromReal(0))
    else for (let i = 0; i < width; i++) put(left, i, fromReal(0))
  }
  return next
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
 * The rows of aggregates `begin`…`end`. P's window starts at row `firstColumn`. An unknown that is a null vector by
 * itself, or stands for a dependent candidate, gets a diagonal entry that is safe to divide by.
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
): void {
  const tray = trayOf(trays, part)
  const marks = marksOf(tray, INNER) - 4 * <usize>firstColumn
  const diagonalBlock = skip(sumsOf(tray, OUTER), width * width)
  for (let own = begin; own < end; own++) {
    let next = 0
    // The call with a constant is compiled for it.
    if (width === 1) {
      const count = restrictRows(1, own, tray, marks, rStarts, rColumns, rValues, starts, columns, values, scale)
      if (count > 0) next = prolongRows(1, own, tray, marks, count, pStarts, pColumns, pValues)
    } else {
      const count = restrictRows(width, own, tray, marks, rStarts, rColumns, rValues, starts, columns, values, scale)
      if (count > 0) next = prolongRows(width, own, tray, marks, count, pStarts, pColumns, pValues)
    }
    if (next === 0) {
      overflow(tray)
      return
    }
    for (let i = 0; i < width; i++) {
      const size = uncancelled(width * own + i, rStarts, rColumns, rValues, scale, weights)
      if (magnitude(value(diagonalBlock, width * i + i)) > CANCELLED * size) continue
      put(diagonalBlock, width * i + i, fromReal(size > 0 ? size : 1))
    }
    if (!(width === 1 ? emit(tray, next, 1, 1) : emit(tray, next, width, width))) return
  }
}
