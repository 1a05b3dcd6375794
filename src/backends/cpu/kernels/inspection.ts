// Measures a matrix's rows and tests its symmetry, for ../inspection.ts. They are called in double precision only.
import { indexAt, seek, setValue, valueAt } from './memory'

// The bits of DIAGONAL in sparse/inspection.ts.
const NOT_POSITIVE = 1
const NOT_NEGATIVE = 2
const WEAK = 4
const ZERO = 8

/**
 * Each part has a record of findings. It starts with the three extremes of `measureRows`, and these are its other
 * fields.
 */
const RECORD_BYTES: usize = 64
const TRAITS: usize = 24
const MISMATCH: usize = 28
const UNMATCHED: usize = 32
const GROUNDING: usize = 40
// How far A is from Aᴴ.
const INEXACT = 1
const ASYMMETRIC = 2
const NO_MIRROR = 4

/**
 * 1 if a row has a nonzero left of the diagonal. Otherwise |its sum| / `size`, where `size` is the sum of its
 * magnitudes.
 */
function groundingOf(row: usize, from: usize, to: usize, columns: usize, values: usize, size: f64): f64 {
  let sum = fromReal(0)
  for (let k = from; k < to; k++) {
    if (indexAt(columns, k) < row && magnitude(valueAt(values, k)) > 0) return 1
    sum = plus(sum, valueAt(values, k))
  }
  return size > 0 ? magnitude(sum) / size : 0
}

/**
 * Writes each row's largest magnitude and its diagonal entry. Updates the diagonal's traits, the least grounding, and
 * three extremes: the least and the greatest of those magnitudes, and the greatest 1-norm of a row.
 */
export function measureRows(
  part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  weak: f64,
  rowMax: usize,
  diagonal: usize,
  records: usize,
): void {
  const extremes = records + RECORD_BYTES * part
  let least = load<f64>(extremes)
  let greatest = v128.load(extremes + 8)
  let traits = load<i32>(extremes + TRAITS)
  for (let row = begin; row < end; row++) {
    let sizes = f64x2(0, 0)
    let sum: f64 = 0
    let own = fromReal(0)
    for (let k = indexAt(starts, row), to = indexAt(starts, row + 1); k < to; k++) {
      const size = magnitude(valueAt(values, k))
      sizes = f64x2.pmax(sizes, f64x2.splat(size))
      sum += size
      if (indexAt(columns, k) === row) own = valueAt(values, k)
    }
    const largest = lowLane(sizes)
    setValue(rowMax, row, fromReal(largest))
    setValue(diagonal, row, own)
    if (magnitude(own) === 0) traits |= ZERO
    const grounding = groundingOf(row, indexAt(starts, row), indexAt(starts, row + 1), columns, values, sum)
    if (grounding < load<f64>(extremes + GROUNDING)) store<f64>(extremes + GROUNDING, grounding)
    if (largest === 0) continue
    if (largest < least) least = largest
    greatest = f64x2.pmax(greatest, lanes(largest, sum))
    if (realPart(own) <= 0) traits |= NOT_POSITIVE
    if (realPart(own) >= 0) traits |= NOT_NEGATIVE
    if (magnitude(own) < weak * largest) traits |= WEAK
  }
  store<f64>(extremes, least)
  v128.store(extremes + 8, greatest)
  store<i32>(extremes + TRAITS, traits)
}

function isEqual(a: Value, b: Value): bool {
  return i64x2.all_true(f64x2.eq(asScalar(a), asScalar(b)))
}

function gap(a: Value, b: Value): f64 {
  const difference = f64x2.abs(asScalar(minus(a, b)))
  return lowLane(difference) + highLane(difference)
}

/**
 * Compares an entry with its mirror image, and returns whether A may still equal Aᴴ or Aᵀ up to `rounding`. It updates
 * the four integers of `verdict`: whether A differs from Aᴴ at all, whether it differs from Aᵀ by more than rounding,
 * and the row and the column, counted from 1, of the first entry that differs from Aᴴ by more than rounding.
 */
function judge(
  entry: Value,
  mirror: Value,
  row: usize,
  column: usize,
  rounding: f64,
  rowMax: usize,
  verdict: usize,
): bool {
  const allowed = rounding * min(realPart(valueAt(rowMax, row)), realPart(valueAt(rowMax, column)))
  if (gap(entry, conjugate(mirror)) > 0) store<i32>(verdict, 1)
  if (gap(entry, mirror) > allowed) store<i32>(verdict, 1, 4)
  if (gap(entry, conjugate(mirror)) > allowed && load<i32>(verdict, 8) === 0) {
    store<usize>(verdict, row + 1, 8)
    store<usize>(verdict, column + 1, 12)
  }
  return load<i32>(verdict, 4) === 0 || load<i32>(verdict, 8) === 0
}

/** Whether two entries are equal and real, which tells nothing against any symmetry. */
function isEqualAndReal(entry: Value, mirror: Value): bool {
  return isEqual(entry, mirror) && (sizeof<Value>() === 8 || isEqual(entry, conjugate(mirror)))
}

/** A saved entry is its column and then its value, so that matching it misses the cache only once. */
const SAVED_BYTES: usize = 4 + sizeof<Value>()

/**
 * Saves the entries right of the diagonal, up to `capacity` of them, and compares each entry on its left with its saved
 * mirror image. `unmatched` has a pair for each row, after one of zeros: its first saved entry that is still unmatched,
 * and their end. Returns how many it matched, or −1 at the first sign that A is neither Aᴴ nor Aᵀ, or that its pattern is
 * not symmetric.
 */
export function matchMirrors(
  _part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  capacity: usize,
  unmatched: usize,
  saved: usize,
  rounding: f64,
  rowMax: usize,
  verdict: usize,
): i32 {
  let matched = 0
  for (let row = begin; row < end; row++) {
    const to = indexAt(starts, row + 1)
    let k = indexAt(starts, row)
    for (; k < to && indexAt(columns, k) < row; k++) {
      const column = indexAt(columns, k)
      const pair = unmatched + 8 * (column + 1)
      const mirror = saved + SAVED_BYTES * indexAt(pair, 0)
      if (indexAt(pair, 0) === indexAt(pair, 1) || indexAt(mirror, 0) !== row) return -1
      const entry = valueAt(values, k)
      const image = loadValue(mirror + 4)
      if (!isEqualAndReal(entry, image) && !judge(entry, image, row, column, rounding, rowMax, verdict)) return -1
      store<usize>(pair, indexAt(pair, 0) + 1)
      matched++
    }
    if (k < to && indexAt(columns, k) === row) {
      const own = valueAt(values, k)
      if (!isEqualAndReal(own, own) && !judge(own, own, row, row, rounding, rowMax, verdict)) return -1
      k++
    }
    const pair = unmatched + 8 * (row + 1)
    let next = indexAt(pair - 8, 1)
    if (to - k > capacity - next) return -1
    store<usize>(pair, next)
    for (; k < to; k++, next++) {
      store<usize>(saved + SAVED_BYTES * next, indexAt(columns, k))
      storeValue(saved + SAVED_BYTES * next + 4, valueAt(values, k))
    }
    store<usize>(pair + 4, next)
  }
  return matched
}

/**
 * Compares the entries up to the diagonal, or those after it if `upper`, with their mirror images, which it looks up in the
 * whole matrix. They may differ by `rounding` times their rows' largest. Counts the entries after the diagonal, less
 * those that it meets as images.
 */
export function seekMirrors(
  part: usize,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  upper: bool,
  rounding: f64,
  rowMax: usize,
  records: usize,
): void {
  const record = records + RECORD_BYTES * part
  let mismatch = load<i32>(record + MISMATCH)
  let unmatched = load<usize>(record + UNMATCHED)
  for (let row = begin; row < end && !(mismatch & ASYMMETRIC); row++) {
    const last = indexAt(starts, row + 1)
    const middle = seek(columns, indexAt(starts, row), last, row + 1)
    unmatched += last - middle
    for (let k = upper ? middle : indexAt(starts, row), to = upper ? last : middle; k < to; k++) {
      const column = indexAt(columns, k)
      const itsLast = indexAt(starts, column + 1)
      const mirror = seek(columns, indexAt(starts, column), itsLast, row)
      const stored = mirror < itsLast && indexAt(columns, mirror) === row
      const image = stored ? valueAt(values, mirror) : fromReal(0)
      if (stored && column < row) unmatched--
      if (!stored) mismatch |= NO_MIRROR
      if (stored && isEqual(valueAt(values, k), conjugate(image))) continue
      const allowed = rounding * min(realPart(valueAt(rowMax, row)), realPart(valueAt(rowMax, column)))
      mismatch |= gap(valueAt(values, k), conjugate(image)) <= allowed ? INEXACT : ASYMMETRIC
    }
  }
  store<i32>(record + MISMATCH, mismatch)
  store<usize>(record + UNMATCHED, unmatched)
}
