// ILU0 and IC0 in place, a row at a time (Saad, Iterative Methods for Sparse Linear Systems, §10.3). The strict
// triangles are separate CSR arrays; `pivots` holds A's diagonal before and D⁻¹ after. `marks` maps a column to the
// address of the current row's entry in it, or to 0. Both kernels return the first row with a bad pivot, or −1.
import { indexAt, rowBegin, rowEnd, seek, setValue, VALUE_BYTES, valueAt } from './memory'

/** An earlier row this many times longer than the current one is searched, not walked: walking could be quadratic. */
const SEARCH_RATIO: usize = 32

function mark(marks: usize, columns: usize, values: usize, from: usize, to: usize): void {
  for (let k = from; k < to; k++) store<usize>(marks + 4 * indexAt(columns, k), values + VALUE_BYTES * k)
}

function unmark(marks: usize, columns: usize, from: usize, to: usize): void {
  for (let k = from; k < to; k++) store<usize>(marks + 4 * indexAt(columns, k), 0)
}

/** The entry of `from`…`to` in this column, or zero. */
function search(columns: usize, values: usize, from: usize, to: usize, column: usize): Value {
  const k = seek(columns, from, to, column)
  return k < to && indexAt(columns, k) === column ? valueAt(values, k) : fromReal(0)
}

function subtractAt(address: usize, a: Value, b: Value): void {
  storeValue(address, minus(loadValue(address), times(a, b)))
}

export function factorIlu0(
  _part: usize,
  begin: usize,
  end: usize,
  lowerStarts: usize,
  lowerColumns: usize,
  lower: usize,
  upperStarts: usize,
  upperColumns: usize,
  upper: usize,
  pivots: usize,
  marks: usize,
  shift: f64,
  threshold: f64,
): i32 {
  for (let row = begin; row < end; row++) {
    const lowerFrom = indexAt(lowerStarts, row)
    const lowerTo = indexAt(lowerStarts, row + 1)
    const upperFrom = rowBegin(false, upperStarts, row)
    const upperTo = rowEnd(false, upperStarts, row)
    const length = lowerTo - lowerFrom + upperTo - upperFrom
    const pivot = pivots + VALUE_BYTES * row
    const diagonal = times(fromReal(1 + shift), loadValue(pivot))
    storeValue(pivot, diagonal)
    mark(marks, lowerColumns, lower, lowerFrom, lowerTo)
    mark(marks, upperColumns, upper, upperFrom, upperTo)
    store<usize>(marks + 4 * row, pivot)

    for (let k = lowerFrom; k < lowerTo; k++) {
      const earlier = indexAt(lowerColumns, k)
      const from = rowBegin(false, upperStarts, earlier)
      const to = rowEnd(false, upperStarts, earlier)
      const entry = valueAt(lower, k)
      setValue(lower, k, times(entry, valueAt(pivots, earlier)))
      if ((to - from) / SEARCH_RATIO <= length) {
        for (let m = from; m < to; m++) {
          const target = load<usize>(marks + 4 * indexAt(upperColumns, m))
          if (target) subtractAt(target, entry, valueAt(upper, m))
        }
        continue
      }
      for (let m = k + 1; m < lowerTo; m++) {
        subtractAt(lower + VALUE_BYTES * m, entry, search(upperColumns, upper, from, to, indexAt(lowerColumns, m)))
      }
      subtractAt(pivot, entry, search(upperColumns, upper, from, to, row))
      for (let m = upperFrom; m < upperTo; m++) {
        subtractAt(upper + VALUE_BYTES * m, entry, search(upperColumns, upper, from, to, indexAt(upperColumns, m)))
      }
    }

    const size = magnitude(loadValue(pivot))
    storeValue(pivot, over(fromReal(1), loadValue(pivot)))
    const inverse = loadValue(pivot)
    if (!(size > threshold * magnitude(diagonal) && size * magnitude(inverse) < Infinity)) return <i32>row
    for (let k = upperFrom; k < upperTo; k++) setValue(upper, k, times(valueAt(upper, k), inverse))
    unmark(marks, lowerColumns, lowerFrom, lowerTo)
    unmark(marks, upperColumns, upperFrom, upperTo)
    store<usize>(marks + 4 * row, 0)
  }
  return -1
}

/** Reads the lower triangle only, and writes all of U = Lᴴ. `cursors` starts as where U's rows begin. */
export function factorIc0(
  _part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  lower: usize,
  cursors: usize,
  upperColumns: usize,
  upper: usize,
  pivots: usize,
  marks: usize,
  shift: f64,
  threshold: f64,
): i32 {
  for (let row = begin; row < end; row++) {
    const rowFrom = indexAt(starts, row)
    const rowTo = indexAt(starts, row + 1)
    mark(marks, columns, lower, rowFrom, rowTo)

    // First the row of L·D, which is what the later entries of the same row need.
    for (let k = rowFrom; k < rowTo; k++) {
      const earlier = indexAt(columns, k)
      const from = indexAt(starts, earlier)
      const to = indexAt(starts, earlier + 1)
      let entry = valueAt(lower, k)
      if ((to - from) / SEARCH_RATIO <= k - rowFrom) {
        for (let m = from; m < to; m++) {
          const own = load<usize>(marks + 4 * indexAt(columns, m))
          if (own) entry = minus(entry, times(loadValue(own), conjugate(valueAt(lower, m))))
        }
      } else {
        for (let m = rowFrom; m < k; m++) {
          const other = search(columns, lower, from, to, indexAt(columns, m))
          entry = minus(entry, times(valueAt(lower, m), conjugate(other)))
        }
      }
      setValue(lower, k, entry)
    }
    unmark(marks, columns, rowFrom, rowTo)

    const diagonal = (1 + shift) * realPart(valueAt(pivots, row))
    let pivot = diagonal
    for (let k = rowFrom; k < rowTo; k++) {
      const earlier = indexAt(columns, k)
      const entry = times(valueAt(lower, k), valueAt(pivots, earlier))
      pivot -= realPart(times(valueAt(lower, k), conjugate(entry)))
      setValue(lower, k, entry)

      const mirror = indexAt(cursors, earlier)
      store<usize>(cursors + 4 * earlier, mirror + 1)
      store<usize>(upperColumns + 4 * mirror, row)
      setValue(upper, mirror, conjugate(entry))
    }
    setValue(pivots, row, fromReal(1 / pivot))
    if (!(pivot > threshold * abs(diagonal) && pivot * realPart(valueAt(pivots, row)) < Infinity)) return <i32>row
  }
  return -1
}
