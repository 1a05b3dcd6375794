// Solves with a factor L·D·U. L and U are CSR without their unit diagonals. Most rows need the unknown found just
// before, so that one is kept in a register and used last: the wait for it bounds the speed.
import { sweepBlockRows } from './blocks'
import { BUNDLE, sweepBundle } from './bundles'
import { indexAt, rowBegin, rowEnd, setValue, valueAt } from './memory'
import { sumOfTerms } from './product'

/** Each thread's room in `scratch`: a piece of the largest blocks. */
const SCRATCH_BYTES: usize = 256
const SPINS = 20000
const NAP_NANOSECONDS: i64 = 20000

/**
 * z = L⁻¹·input on rows `begin`…`end`, or z = U⁻¹(input∘z) on them from the last up, given z on the rows that they need.
 * z can be read one value past either end.
 */
function sweepRows(
  isForward: bool,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  bundled: usize,
  input: usize,
  z: usize,
): void {
  const step: usize = isForward ? 1 : -1
  const stop = isForward ? end : begin - 1
  let row = isForward ? begin : end - 1
  let previous = valueAt(z, row - step)
  while (row !== stop) {
    if (load<u8>(bundled + row)) {
      const first = isForward ? row : row + 1 - BUNDLE
      previous = fromReal(sweepBundle(isForward, first, starts, columns, values, input, z, realPart(previous)))
      row += step * BUNDLE
      continue
    }
    const from = rowBegin(isForward, starts, row)
    const to = rowEnd(isForward, starts, row)
    const nearest = isForward ? to - 1 : from
    const start = isForward ? valueAt(input, row) : times(valueAt(input, row), valueAt(z, row))
    if (to > from && indexAt(columns, nearest) === row - step) {
      const others = sumOfTerms(columns, values, z, isForward ? from : from + 1, isForward ? to - 1 : to)
      previous = minus(minus(start, others), times(valueAt(values, nearest), previous))
    } else {
      previous = minus(start, sumOfTerms(columns, values, z, from, to))
    }
    setValue(z, row, previous)
    row += step
  }
}

/**
 * One sweep, shared by whichever threads turn up. A task is three integers: its rows' begin and end, and how many tasks
 * must be finished before it. `counters` holds the tasks taken and the tasks finished, and starts as zeros. `input` is r
 * going forward and D⁻¹ going backward.
 */
export function sweep(
  part: usize,
  _begin: usize,
  _end: usize,
  isForward: bool,
  tasks: usize,
  taskCount: usize,
  counters: usize,
  starts: usize,
  columns: usize,
  values: usize,
  bundled: usize,
  size: usize,
  scratch: usize,
  input: usize,
  z: usize,
): void {
  const own = scratch + SCRATCH_BYTES * part
  const finished = counters + 4
  for (let task = atomic.add<usize>(counters, 1); task < taskCount; task = atomic.add<usize>(counters, 1)) {
    for (let spins = 0; ; spins++) {
      const seen = atomic.load<i32>(finished)
      if (<usize>seen >= indexAt(tasks, 3 * task + 2)) break
      if (spins > SPINS) atomic.wait<i32>(finished, seen, NAP_NANOSECONDS)
    }
    const begin = indexAt(tasks, 3 * task)
    const end = indexAt(tasks, 3 * task + 1)
    // A call for each direction, so that each is compiled for its own.
    if (size > 1) sweepBlockRows(isForward, begin, end, starts, columns, values, size, own, input, z)
    else if (isForward) sweepRows(true, begin, end, starts, columns, values, bundled, input, z)
    else sweepRows(false, begin, end, starts, columns, values, bundled, input, z)
    atomic.add<i32>(finished, 1)
  }
}
