// What ../inspection.ts asks of the rows in a window. Only the modules of double precision are asked.
import { indexAt, setValue, valueAt } from './memory'

/** Writes each row's largest magnitude and its diagonal entry. Returns the largest sum of magnitudes. */
export function measureRows(
  _part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  rowMax: usize,
  diagonal: usize,
): f64 {
  let largestSum: f64 = 0
  for (let row = begin; row < end; row++) {
    let largest = f64x2(0, 0)
    let sum: f64 = 0
    setValue(diagonal, row, fromReal(0))
    for (let k = indexAt(starts, row), to = indexAt(starts, row + 1); k < to; k++) {
      const size = magnitude(valueAt(values, k))
      largest = f64x2.pmax(largest, f64x2.splat(size))
      sum += size
      if (indexAt(columns, k) === row) setValue(diagonal, row, valueAt(values, k))
    }
    store<f64>(rowMax + 8 * row, lowLane(largest))
    if (sum > largestSum) largestSum = sum
  }
  return largestSum
}

function isMirrorImage(a: Value, b: Value): bool {
  return i64x2.all_true(f64x2.eq(asScalar(a), asScalar(conjugate(b))))
}

/**
 * Keeps the entries right of the diagonal, of which there is room for `capacity`, and matches those on its left with the
 * ones kept. `keptStarts` rises from 0, and `cursors` has each row's first entry that is still unmatched. Returns how many
 * it matched, or −1 at the first sign that A is not Aᴴ.
 */
export function matchMirrors(
  _part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  capacity: usize,
  cursors: usize,
  keptStarts: usize,
  keptColumns: usize,
  kept: usize,
): i32 {
  let matched = 0
  for (let row = begin; row < end; row++) {
    const to = indexAt(starts, row + 1)
    let k = indexAt(starts, row)
    for (; k < to && indexAt(columns, k) < row; k++) {
      const column = indexAt(columns, k)
      const mirror = indexAt(cursors, column)
      if (mirror === indexAt(keptStarts, column + 1) || indexAt(keptColumns, mirror) !== row) return -1
      if (!isMirrorImage(valueAt(values, k), valueAt(kept, mirror))) return -1
      store<usize>(cursors + 4 * column, mirror + 1)
      matched++
    }
    if (k < to && indexAt(columns, k) === row) {
      if (!isMirrorImage(valueAt(values, k), valueAt(values, k))) return -1
      k++
    }
    let next = indexAt(keptStarts, row)
    if (to - k > capacity - next) return -1
    store<usize>(cursors + 4 * row, next)
    for (; k < to; k++, next++) {
      store<usize>(keptColumns + 4 * next, indexAt(columns, k))
      setValue(kept, next, valueAt(values, k))
    }
    store<usize>(keptStarts + 4 * (row + 1), next)
  }
  return matched
}
