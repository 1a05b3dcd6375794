// Solves with a factor L·D·U. L and U are in runs (see bundles.ts), without their unit diagonals. Most rows need the
// unknown found just before, so that one is kept in a register and used last: its latency bounds the speed.
import { sweepBlockRows } from './blocks'
import { BUNDLE, BUNDLE_BYTES, lengthOf, runOf } from './bundles'
import { finishTask, takeTask } from './lanes'
import { indexAt, PACK_BYTES, rowBegin, setValue, VALUE_BYTES, valueAt } from './memory'
import { sumOfTerms } from './product'
import { sweepSortedRows } from './sorted'

/** Each thread's room in `scratch`: a piece of the largest blocks. */
const SCRATCH_BYTES: usize = 256

/**
 * z = L⁻¹·input on rows `begin`…`end`, or z = U⁻¹(input∘z) on them from the last up, given z on the rows that they need.
 * z can be read one value past either end.
 */
function sweepRows(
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
  const stop = isForward ? end : begin - 1
  let row = isForward ? begin : end - 1
  let previous = valueAt(z, row - step)
  let columns = allColumns + 4 * rowBegin(isForward, starts, row)
  let values = allValues + VALUE_BYTES * rowBegin(isForward, starts, row)
  while (row !== stop) {
    const length = lengthOf(isForward, row, codes, starts)
    const run = runOf(row, codes)
    const nearest = isForward ? length - 1 : 0
    const chained = length > 0 && indexAt(columns, nearest) === row - step
    if (run) {
      previous = fromReal(sweepRun(isForward, chained, row, run, length, columns, values, input, z, realPart(previous)))
      values += BUNDLE_BYTES * run * length
      row += step * BUNDLE * run
    } else {
      const start = isForward ? valueAt(input, row) : times(valueAt(input, row), valueAt(z, row))
      if (chained) {
        const others = sumOfTerms(columns, values, z, isForward ? 0 : 1, isForward ? nearest : length)
        previous = minus(minus(start, others), times(valueAt(values, nearest), previous))
      } else {
        previous = minus(start, sumOfTerms(columns, values, z, 0, length))
      }
      setValue(z, row, previous)
      values += VALUE_BYTES * length
      row += step
    }
    columns += 4 * length
  }
}

/** The same for a run that starts at `row`. If `chained`, each row needs the one before. Returns the last unknown found. */
function sweepRun(
  isForward: bool,
  chained: bool,
  row: usize,
  count: usize,
  length: usize,
  columns: usize,
  firstValue: usize,
  input: usize,
  z: usize,
  before: f64,
): f64 {
  const from: usize = chained && !isForward ? 1 : 0
  const to = chained && isForward ? length - 1 : length
  let previous = before
  let values = firstValue
  // From `row` to the least row of each bundle.
  let shift: usize = isForward ? 0 : VALUE_BYTES - BUNDLE_BYTES
  for (
    let left = count;
    left > 0;
    left--, values += BUNDLE_BYTES * length, shift += isForward ? BUNDLE_BYTES : -BUNDLE_BYTES
  ) {
    const own = VALUE_BYTES * row + shift
    let low = loadPack(input + own)
    let high = loadPack(input + own + PACK_BYTES)
    if (!isForward) {
      low = f64x2.mul(low, loadPack(z + own))
      high = f64x2.mul(high, loadPack(z + own + PACK_BYTES))
    }
    for (let k = from, entries = values + BUNDLE_BYTES * from; k < to; k++, entries += BUNDLE_BYTES) {
      const known = z + shift + VALUE_BYTES * indexAt(columns, k)
      low = f64x2.sub(low, f64x2.mul(loadPack(entries), loadPack(known)))
      high = f64x2.sub(high, f64x2.mul(loadPack(entries + PACK_BYTES), loadPack(known + PACK_BYTES)))
    }

    const links = isForward ? values + BUNDLE_BYTES * to : values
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
    storePack(z + own, lanes(a, b))
    storePack(z + own + PACK_BYTES, lanes(c, d))
    previous = isForward ? d : a
  }
  return previous
}

/** The lanes `first`…`last` of one sweep. `input` is r going forward and D⁻¹ going backward. */
export function sweep(
  _part: usize,
  first: usize,
  last: usize,
  isForward: bool,
  plan: usize,
  starts: usize,
  columns: usize,
  values: usize,
  codes: usize,
  input: usize,
  z: usize,
): void {
  for (let lane = first; lane < last; ) {
    const task = takeTask(plan, lane)
    if (!task) {
      lane++
      continue
    }
    // A call for each direction, so that each is compiled for its own.
    if (isForward) sweepRows(true, indexAt(task, 0), indexAt(task, 1), starts, columns, values, codes, input, z)
    else sweepRows(false, indexAt(task, 0), indexAt(task, 1), starts, columns, values, codes, input, z)
    finishTask(plan, task)
  }
}

/** The same for sorted rows. Each layout has a kernel of its own, so that V8 compiles only the one in use. */
export function sweepSorted(
  _part: usize,
  first: usize,
  last: usize,
  isForward: bool,
  plan: usize,
  starts: usize,
  columns: usize,
  values: usize,
  codes: usize,
  input: usize,
  z: usize,
): void {
  for (let lane = first; lane < last; ) {
    const task = takeTask(plan, lane)
    if (!task) {
      lane++
      continue
    }
    if (isForward) sweepSortedRows(true, indexAt(task, 0), indexAt(task, 1), starts, columns, values, codes, input, z)
    else sweepSortedRows(false, indexAt(task, 0), indexAt(task, 1), starts, columns, values, codes, input, z)
    finishTask(plan, task)
  }
}

export function sweepBlocks(
  part: usize,
  first: usize,
  last: usize,
  isForward: bool,
  plan: usize,
  starts: usize,
  columns: usize,
  values: usize,
  size: usize,
  scratch: usize,
  input: usize,
  z: usize,
): void {
  const own = scratch + SCRATCH_BYTES * part
  for (let lane = first; lane < last; ) {
    const task = takeTask(plan, lane)
    if (!task) {
      lane++
      continue
    }
    sweepBlockRows(isForward, indexAt(task, 0), indexAt(task, 1), starts, columns, values, size, own, input, z)
    finishTask(plan, task)
  }
}
