// ILU0 and IC0 in place, a row at a time (Saad, Iterative Methods for Sparse Linear Systems, §10.3). The strict
// triangles are separate CSR arrays; `pivots` holds A's diagonal before and D⁻¹ after. The current row is spread out in
// `room`, so that no inner loop asks whether it has a column. Each returns the first row with a bad pivot, or −1.
import { indexAt, rowBegin, rowEnd, seek, setValue, VALUE_BYTES, valueAt } from './memory'
import { sumOfTerms } from './product'

/** An earlier row this many times longer than the current one is searched, not walked: walking could be quadratic. */
const SEARCH_RATIO: usize = 32

/** The address of column 0 in the dense copy of a row. `room` holds its columns from `reach` before the diagonal on. */
function denseRow(room: usize, row: usize, reach: usize): usize {
  return room - VALUE_BYTES * (max(row, reach) - reach)
}

function spreadOut(dense: usize, columns: usize, values: usize, from: usize, to: usize): void {
  for (let k = from; k < to; k++) setValue(dense, indexAt(columns, k), valueAt(values, k))
}

/** The entry of `from`…`to` in this column, or zero. */
function search(columns: usize, values: usize, from: usize, to: usize, column: usize): Value {
  const k = seek(columns, from, to, column)
  return k < to && indexAt(columns, k) === column ? valueAt(values, k) : fromReal(0)
}

function subtractAt(dense: usize, column: usize, a: Value, b: Value): void {
  setValue(dense, column, minus(valueAt(dense, column), times(a, b)))
}

/** Fill-in is written to places of `dense` that this row never reads, and that a later row sets before it reads them. */
export function factorIlu0(
  begin: usize,
  end: usize,
  lowerStarts: usize,
  lowerColumns: usize,
  lower: usize,
  upperStarts: usize,
  upperColumns: usize,
  upper: usize,
  pivots: usize,
  room: usize,
  reach: usize,
  shift: f64,
  threshold: f64,
): i32 {
  for (let row = begin; row < end; row++) {
    const dense = denseRow(room, row, reach)
    const lowerFrom = indexAt(lowerStarts, row)
    const lowerTo = indexAt(lowerStarts, row + 1)
    const upperFrom = rowBegin(false, upperStarts, row)
    const upperTo = rowEnd(false, upperStarts, row)
    const length = lowerTo - lowerFrom + upperTo - upperFrom
    const diagonal = times(fromReal(1 + shift), valueAt(pivots, row))
    spreadOut(dense, lowerColumns, lower, lowerFrom, lowerTo)
    spreadOut(dense, upperColumns, upper, upperFrom, upperTo)
    setValue(dense, row, diagonal)

    for (let k = lowerFrom; k < lowerTo; k++) {
      const earlier = indexAt(lowerColumns, k)
      const from = rowBegin(false, upperStarts, earlier)
      const to = rowEnd(false, upperStarts, earlier)
      const entry = valueAt(dense, earlier)
      setValue(lower, k, times(entry, valueAt(pivots, earlier)))
      if ((to - from) / SEARCH_RATIO <= length) {
        for (let m = from; m < to; m++) subtractAt(dense, indexAt(upperColumns, m), entry, valueAt(upper, m))
        continue
      }
      for (let m = k + 1; m < lowerTo; m++) {
        const column = indexAt(lowerColumns, m)
        subtractAt(dense, column, entry, search(upperColumns, upper, from, to, column))
      }
      subtractAt(dense, row, entry, search(upperColumns, upper, from, to, row))
      for (let m = upperFrom; m < upperTo; m++) {
        const column = indexAt(upperColumns, m)
        subtractAt(dense, column, entry, search(upperColumns, upper, from, to, column))
      }
    }

    const size = magnitude(valueAt(dense, row))
    setValue(pivots, row, over(fromReal(1), valueAt(dense, row)))
    const inverse = valueAt(pivots, row)
    if (!(size > threshold * magnitude(diagonal) && size * magnitude(inverse) < Infinity)) return <i32>row
    for (let k = upperFrom; k < upperTo; k++)
      setValue(upper, k, times(valueAt(dense, indexAt(upperColumns, k)), inverse))
  }
  return -1
}

/**
 * Reads the lower triangle only, and writes U = Lᴴ. `room` starts as zeros. If the rows are factored in order, it
 * writes U's columns too: `cursors` then has the next free place in each row of U. If `cursors` is 0, they are there
 * already.
 */
export function factorIc0(
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  lower: usize,
  upperStarts: usize,
  upperColumns: usize,
  upper: usize,
  pivots: usize,
  room: usize,
  reach: usize,
  shift: f64,
  threshold: f64,
  cursors: usize,
): i32 {
  for (let row = begin; row < end; row++) {
    const dense = denseRow(room, row, reach)
    const rowFrom = indexAt(starts, row)
    const rowTo = indexAt(starts, row + 1)

    // First the conjugate of the row of L·D, which is what the later entries of the same row need.
    for (let k = rowFrom; k < rowTo; k++) {
      const earlier = indexAt(columns, k)
      const from = indexAt(starts, earlier)
      const to = indexAt(starts, earlier + 1)
      let entry = conjugate(valueAt(lower, k))
      if ((to - from) / SEARCH_RATIO > k - rowFrom) {
        for (let m = rowFrom; m < k; m++) {
          const column = indexAt(columns, m)
          entry = minus(entry, times(valueAt(dense, column), search(columns, lower, from, to, column)))
        }
      } else if (k > rowFrom) {
        entry = minus(entry, sumOfTerms(columns, lower, dense, from, to))
      }
      setValue(dense, earlier, entry)
    }

    const diagonal = (1 + shift) * realPart(valueAt(pivots, row))
    let pivot = diagonal
    for (let k = rowFrom; k < rowTo; k++) {
      const earlier = indexAt(columns, k)
      const entry = times(valueAt(dense, earlier), valueAt(pivots, earlier))
      pivot -= realPart(times(valueAt(dense, earlier), conjugate(entry)))
      setValue(lower, k, conjugate(entry))
      setValue(dense, earlier, fromReal(0))

      const mirror = cursors
        ? indexAt(cursors, earlier)
        : seek(upperColumns, rowBegin(false, upperStarts, earlier), rowEnd(false, upperStarts, earlier), row)
      setValue(upper, mirror, entry)
      if (!cursors) continue
      store<usize>(cursors + 4 * earlier, mirror + 1)
      store<usize>(upperColumns + 4 * mirror, row)
    }
    setValue(pivots, row, fromReal(1 / pivot))
    if (!(pivot > threshold * abs(diagonal) && pivot * realPart(valueAt(pivots, row)) < Infinity)) return <i32>row
  }
  return -1
}
