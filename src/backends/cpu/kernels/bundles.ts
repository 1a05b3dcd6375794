// On a structured mesh, neighbouring rows have their entries at the same distances from the diagonal. Four
// such real rows form a bundle: their values are interleaved in place, so that SIMD takes two rows at a time and only the
// first row's columns are read. `bundled` has a byte for each row, which is not 0 inside a bundle. Bundles that follow one
// another and are alike form a run, and the byte of its first row counts them.
import { indexAt, PACK_BYTES, rowBegin, rowEnd, setValue, VALUE_BYTES, valueAt } from './memory'

export const BUNDLE: usize = 4

const LONGEST_RUN: usize = 255

/** Whether two rows have their entries at the same distances from the diagonal. */
function isAlike(isLower: bool, row: usize, other: usize, starts: usize, columns: usize): bool {
  const first = rowBegin(isLower, starts, row)
  const its = rowBegin(isLower, starts, other)
  const length = rowEnd(isLower, starts, row) - first
  if (rowEnd(isLower, starts, other) - its !== length) return false
  for (let k: usize = 0; k < length; k++) {
    if (indexAt(columns, its + k) - other !== indexAt(columns, first + k) - row) return false
  }
  return true
}

/** Whether these rows are alike, and need nothing of each other but the unknown found just before. */
function isBundle(isLower: bool, row: usize, starts: usize, columns: usize, longest: usize): bool {
  const first = rowBegin(isLower, starts, row)
  const length = rowEnd(isLower, starts, row) - first
  if (length === 0 || length > longest) return false
  for (let other: usize = 1; other < BUNDLE; other++)
    if (!isAlike(isLower, row, row + other, starts, columns)) return false
  for (let k = first; k < first + length; k++) {
    const distance = <usize>abs(<i32>(indexAt(columns, k) - row))
    if (distance > 1 && distance < BUNDLE) return false
  }
  return true
}

/** Where the entries of the bundle that starts at `row` begin. */
function bundleBegin(isLower: bool, starts: usize, row: usize): usize {
  return rowBegin(isLower, starts, isLower ? row : row + BUNDLE - 1)
}

/** Forms the bundles of rows `begin`…`end`. `scratch` has room for a bundle of rows with `longest` entries. */
export function formBundles(
  _part: usize,
  begin: usize,
  end: usize,
  isLower: bool,
  starts: usize,
  columns: usize,
  values: usize,
  bundled: usize,
  scratch: usize,
  longest: usize,
): void {
  let run = begin
  let runEnd = end
  for (let row = begin; row + BUNDLE <= end; row++) {
    if (!isBundle(isLower, row, starts, columns, longest)) continue
    if (row !== runEnd || row - run === BUNDLE * LONGEST_RUN || !isAlike(isLower, run, row, starts, columns)) run = row
    runEnd = row + BUNDLE
    const first = bundleBegin(isLower, starts, row)
    const length = rowEnd(isLower, starts, row) - rowBegin(isLower, starts, row)
    for (let other: usize = 0; other < BUNDLE; other++) {
      const its = rowBegin(isLower, starts, row + other)
      for (let k: usize = 0; k < length; k++) setValue(scratch, BUNDLE * k + other, valueAt(values, its + k))
      store<u8>(bundled + row + other, 1)
    }
    for (let k: usize = 0; k < BUNDLE * length; k++) setValue(values, first + k, valueAt(scratch, k))
    store<u8>(bundled + run, (runEnd - run) / BUNDLE)
    row += BUNDLE - 1
  }
}

/** Sweeps over the bundle that starts at `row`, as sweeps.ts does over one row. Returns the last unknown found. */
export function sweepBundle(
  isForward: bool,
  row: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  input: usize,
  z: usize,
  previous: f64,
): f64 {
  const first = rowBegin(isForward, starts, row)
  let left = rowEnd(isForward, starts, row) - first
  let columns = allColumns + 4 * first
  let values = allValues + VALUE_BYTES * bundleBegin(isForward, starts, row)
  const own = z + VALUE_BYTES * row
  let low = loadPack(input + VALUE_BYTES * row)
  let high = loadPack(input + VALUE_BYTES * row + PACK_BYTES)
  if (!isForward) {
    low = f64x2.mul(low, loadPack(own))
    high = f64x2.mul(high, loadPack(own + PACK_BYTES))
  }

  const chained = isForward ? indexAt(columns, left - 1) === row - 1 : indexAt(columns, 0) === row + 1
  const links = isForward ? values + 2 * PACK_BYTES * (left - 1) : values
  if (chained) left--
  if (chained && !isForward) {
    columns += 4
    values += 2 * PACK_BYTES
  }
  for (; left > 0; left--) {
    const known = z + VALUE_BYTES * indexAt(columns, 0)
    low = f64x2.sub(low, f64x2.mul(loadPack(values), loadPack(known)))
    high = f64x2.sub(high, f64x2.mul(loadPack(values + PACK_BYTES), loadPack(known + PACK_BYTES)))
    columns += 4
    values += 2 * PACK_BYTES
  }

  let a = lowLane(low)
  let b = highLane(low)
  let c = lowLane(high)
  let d = highLane(high)
  if (chained && isForward) {
    a -= realPart(valueAt(links, 0)) * previous
    b -= realPart(valueAt(links, 1)) * a
    c -= realPart(valueAt(links, 2)) * b
    d -= realPart(valueAt(links, 3)) * c
  } else if (chained) {
    d -= realPart(valueAt(links, 3)) * previous
    c -= realPart(valueAt(links, 2)) * d
    b -= realPart(valueAt(links, 1)) * c
    a -= realPart(valueAt(links, 0)) * b
  }
  storePack(own, lanes(a, b))
  storePack(own + PACK_BYTES, lanes(c, d))
  return isForward ? d : a
}
