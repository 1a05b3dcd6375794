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
 * Takes the next task of a sweep, and waits until it may start. Returns its address, or 0 if none is left. A task is three
 * integers: its rows' begin and end, and how many tasks must be finished before it. `counters` holds the tasks taken and
 * the tasks finished, and starts as zeros.
 */
function takeTask(tasks: usize, taskCount: usize, counters: usize): usize {
  const number = atomic.add<usize>(counters, 1)
  if (number >= taskCount) return 0
  const task = tasks + 3 * 4 * number
  for (let spins = 0; ; spins++) {
    const finished = atomic.load<i32>(counters + 4)
    if (<usize>finished >= indexAt(task, 2)) break
    if (spins > SPINS) atomic.wait<i32>(counters + 4, finished, NAP_NANOSECONDS)
  }
  return task
}

function finishTask(counters: usize): void {
  atomic.add<i32>(counters + 4, 1)
}

/** One sweep, shared by whichever threads turn up. `input` is r going forward and D⁻¹ going backward. */
export function sweep(
  _part: usize,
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
  input: usize,
  z: usize,
): void {
  for (let task = takeTask(tasks, taskCount, counters); task; task = takeTask(tasks, taskCount, counters)) {
    // A call for each direction, so that each is compiled for its own.
    if (isForward) sweepRows(true, indexAt(task, 0), indexAt(task, 1), starts, columns, values, bundled, input, z)
    else sweepRows(false, indexAt(task, 0), indexAt(task, 1), starts, columns, values, bundled, input, z)
    finishTask(counters)
  }
}

/** The same for blocks. It is a kernel of its own because it takes far longer to compile. */
export function sweepBlocks(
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
  size: usize,
  scratch: usize,
  input: usize,
  z: usize,
): void {
  const own = scratch + SCRATCH_BYTES * part
  for (let task = takeTask(tasks, taskCount, counters); task; task = takeTask(tasks, taskCount, counters)) {
    sweepBlockRows(isForward, indexAt(task, 0), indexAt(task, 1), starts, columns, values, size, own, input, z)
    finishTask(counters)
  }
}
