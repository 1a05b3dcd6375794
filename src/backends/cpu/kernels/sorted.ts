// On an unstructured mesh, short rows of random lengths cost more in mispredicted branches than in arithmetic. So the
// rows of each window of 256 are stored by length. For a sweep they are first put in levels, whose rows do not depend
// on each other.
//
// A turn is a position in the stored order. `codes` has two bytes for each: the length of the row there, and the low
// byte of its number.
import { MOST_IN_CODE } from './bundles'
import { indexAt, leaveShare, rowBegin, rowEnd, setValue, VALUE_BYTES, valueAt } from './memory'
import { addMirrored, sumOfTerms } from './product'

const WINDOW: usize = 256
/** A window with more entries than this stays as it is. ../layouts.ts makes room for them. */
const MOST_ENTRIES: usize = 1 << 14
const SLICE: usize = 1 << 16

function byteAt(bytes: usize, at: usize): usize {
  return <usize>load<u8>(bytes + at)
}

function rowAt(turn: usize, codes: usize): usize {
  return (turn & ~(WINDOW - 1)) | byteAt(codes, 2 * turn + 1)
}

function lengthAt(rising: bool, turn: usize, codes: usize, starts: usize): usize {
  const length = byteAt(codes, 2 * turn)
  return length < MOST_IN_CODE
    ? length
    : rowEnd(rising, starts, rowAt(turn, codes)) - rowBegin(rising, starts, rowAt(turn, codes))
}

/** Sorts `count` bytes by their `keys`, and keeps the order of equals. `tally` has room for an integer for each key. */
function sortBytes(count: usize, from: usize, keys: usize, tally: usize, to: usize): void {
  for (let at: usize = 0; at < 4 * WINDOW; at += 16) v128.store(tally + at, i32x4.splat(0))
  for (let at: usize = 0; at < count; at++) {
    const key = byteAt(keys, byteAt(from, at))
    store<usize>(tally + 4 * key, indexAt(tally, key) + 1)
  }
  for (let key: usize = 0, sum: usize = 0; sum < count; key++) {
    const own = indexAt(tally, key)
    store<usize>(tally + 4 * key, sum)
    sum += own
  }
  for (let at: usize = 0; at < count; at++) {
    const key = byteAt(keys, byteAt(from, at))
    store<u8>(to + indexAt(tally, key), byteAt(from, at))
    store<usize>(tally + 4 * key, indexAt(tally, key) + 1)
  }
}

function copyEntries(count: usize, columns: usize, values: usize, toColumns: usize, toValues: usize): void {
  for (let k: usize = 0; k < count; k++) {
    store<usize>(toColumns + 4 * k, indexAt(columns, k))
    setValue(toValues, k, valueAt(values, k))
  }
}

/** Sorts rows `begin`…`end` of one window, and returns how many entries they have. */
function sortWindow(
  begin: usize,
  end: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
  codes: usize,
  scratch: usize,
  inLevels: bool,
): usize {
  const count = end - begin
  const first = rowBegin(rising, starts, rising ? begin : end - 1)
  const entries = rowEnd(rising, starts, rising ? end - 1 : begin) - first
  const lengths = scratch + 4 * WINDOW
  const levels = lengths + WINDOW
  const order = levels + WINDOW
  const byLength = order + WINDOW
  for (let at: usize = 0; at < count; at++) {
    const row = rising ? begin + at : end - 1 - at
    const to = rowEnd(rising, starts, row)
    let level: usize = 0
    for (let k = rowBegin(rising, starts, row); inLevels && k < to; k++) {
      const column = indexAt(columns, k)
      if (column - begin < count) level = max(level, byteAt(levels, column % WINDOW) + 1)
    }
    store<u8>(lengths + (row % WINDOW), min(to - rowBegin(rising, starts, row), MOST_IN_CODE))
    store<u8>(levels + (row % WINDOW), level)
    store<u8>(order + at, row)
  }

  const keptColumns = byLength + WINDOW
  const keptValues = keptColumns + 4 * MOST_ENTRIES
  if (entries <= MOST_ENTRIES) {
    sortBytes(count, order, lengths, scratch, byLength)
    sortBytes(count, byLength, levels, scratch, order)
    copyEntries(entries, columns + 4 * first, values + VALUE_BYTES * first, keptColumns, keptValues)
  }
  for (let at: usize = 0, to = first; at < count; at++) {
    const turn = rising ? begin + at : end - 1 - at
    store<u16>(codes + 2 * turn, byteAt(lengths, byteAt(order, at)) | (byteAt(order, at) << 8))
    if (entries > MOST_ENTRIES) continue
    const from = rowBegin(rising, starts, rowAt(turn, codes)) - first
    const length = lengthAt(rising, turn, codes, starts)
    copyEntries(
      length,
      keptColumns + 4 * from,
      keptValues + VALUE_BYTES * from,
      columns + 4 * to,
      values + VALUE_BYTES * to,
    )
    to += length
  }
  return entries
}

/** Sorts the part's rows, about `SLICE` entries in each call. `progress` has how many rows are left, as for `formRuns`. */
export function sortRows(
  part: usize,
  begin: usize,
  _end: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
  codes: usize,
  scratch: usize,
  scratchBytes: usize,
  inLevels: bool,
  progress: usize,
): void {
  let last = begin + indexAt(progress, 2 * part)
  for (let work: usize = 0; last > begin && work < SLICE; ) {
    const first = max(begin, (last - 1) & ~(WINDOW - 1))
    work +=
      sortWindow(first, last, rising, starts, columns, values, codes, scratch + scratchBytes * part, inLevels) + WINDOW
    last = first
  }
  store<usize>(progress + 8 * part, last - begin)
}

/** `multiply` on sorted rows. */
export function multiplySorted(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  codes: usize,
  x: usize,
  y: usize,
): void {
  let dot = fromReal(0)
  let columns = allColumns + 4 * indexAt(starts, begin)
  let values = allValues + VALUE_BYTES * indexAt(starts, begin)
  for (let turn = begin; turn < end; turn++) {
    const row = rowAt(turn, codes)
    const length = lengthAt(true, turn, codes, starts)
    const sum = sumOfTerms(columns, values, x, 0, length)
    columns += 4 * length
    values += VALUE_BYTES * length
    setValue(y, row, sum)
    dot = plus(dot, times(conjugate(valueAt(x, row)), sum))
  }
  leaveShare(shares, part, 1, 0, asScalar(dot))
}

/** `multiplyHalf` on sorted rows. */
export function multiplyHalfSorted(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  codes: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): void {
  let dot: f64 = 0
  let columns = allColumns + 4 * indexAt(starts, begin)
  let values = allValues + VALUE_BYTES * indexAt(starts, begin)
  for (let turn = begin; turn < end; ) {
    const last = min(end, (turn | (WINDOW - 1)) + 1)
    for (let row = turn; row < last; row++) {
      const product = times(valueAt(diagonal, row), valueAt(x, row))
      setValue(y, row, product)
      dot += realPart(times(conjugate(valueAt(x, row)), product))
    }
    for (; turn < last; turn++) {
      const row = rowAt(turn, codes)
      const length = lengthAt(true, turn, codes, starts)
      const own = valueAt(x, row)
      const lower = addMirrored(columns, values, length, x, y, own)
      columns += 4 * length
      values += VALUE_BYTES * length
      setValue(y, row, plus(valueAt(y, row), lower))
      dot += realPart(times(conjugate(own), plus(lower, lower)))
    }
  }
  leaveShare(shares, part, 1, 0, asScalar(fromReal(dot)))
}

/** `sweepRows` on sorted rows. */
export function sweepSortedRows(
  isForward: bool,
  begin: usize,
  end: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  codes: usize,
  input: usize,
  z: usize,
): void {
  const step: usize = isForward ? 1 : -1
  let turn = isForward ? begin : end - 1
  let columns = allColumns + 4 * rowBegin(isForward, starts, turn)
  let values = allValues + VALUE_BYTES * rowBegin(isForward, starts, turn)
  for (const stop = isForward ? end : begin - 1; turn !== stop; turn += step) {
    const row = rowAt(turn, codes)
    const length = lengthAt(isForward, turn, codes, starts)
    const start = isForward ? valueAt(input, row) : times(valueAt(input, row), valueAt(z, row))
    setValue(z, row, minus(start, sumOfTerms(columns, values, z, 0, length)))
    columns += 4 * length
    values += VALUE_BYTES * length
  }
}
