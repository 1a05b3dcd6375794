// Solves with a factor L·D·U. L and U are CSR without their unit diagonals. Most rows need the unknown found just
// before, so that one is kept in a register and used last: the wait for it bounds the speed.
import { indexAt, setValue, valueAt } from './memory'
import { sumOfTerms } from './product'

const SPINS = 20000
const NAP_NANOSECONDS: i64 = 20000

/** z = L⁻¹r on rows `begin`…`end`, given z on the rows that they need. */
function forward(begin: usize, end: usize, starts: usize, columns: usize, values: usize, r: usize, z: usize): void {
  let previous = begin > 0 ? valueAt(z, begin - 1) : fromReal(0)
  let from = indexAt(starts, begin)
  for (let row = begin; row < end; row++) {
    const to = indexAt(starts, row + 1)
    if (to > from && indexAt(columns, to - 1) === row - 1) {
      const rest = minus(valueAt(r, row), sumOfTerms(columns, values, z, from, to - 1))
      previous = minus(rest, times(valueAt(values, to - 1), previous))
    } else {
      previous = minus(valueAt(r, row), sumOfTerms(columns, values, z, from, to))
    }
    setValue(z, row, previous)
    from = to
  }
}

/** z = U⁻¹D⁻¹z on rows `begin`…`end`, from the last up. z can be read one value past its end. */
function backward(
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  scales: usize,
  z: usize,
): void {
  let previous = valueAt(z, end)
  let to = indexAt(starts, end)
  for (let row = end; row-- > begin; ) {
    const from = indexAt(starts, row)
    const scaled = times(valueAt(scales, row), valueAt(z, row))
    if (to > from && indexAt(columns, from) === row + 1) {
      const rest = minus(scaled, sumOfTerms(columns, values, z, from + 1, to))
      previous = minus(rest, times(valueAt(values, from), previous))
    } else {
      previous = minus(scaled, sumOfTerms(columns, values, z, from, to))
    }
    setValue(z, row, previous)
    to = from
  }
}

/**
 * One sweep, shared by whichever threads turn up. A task is three integers: its rows' begin and end, and how many tasks
 * must be finished before it. `counters` holds the tasks taken and the tasks finished, and starts as zeros. `input` is r
 * going forward and D⁻¹ going backward.
 */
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
  input: usize,
  z: usize,
): void {
  const finished = counters + 4
  for (let task = atomic.add<usize>(counters, 1); task < taskCount; task = atomic.add<usize>(counters, 1)) {
    for (let spins = 0; ; spins++) {
      const seen = atomic.load<i32>(finished)
      if (<usize>seen >= indexAt(tasks, 3 * task + 2)) break
      if (spins > SPINS) atomic.wait<i32>(finished, seen, NAP_NANOSECONDS)
    }
    const begin = indexAt(tasks, 3 * task)
    const end = indexAt(tasks, 3 * task + 1)
    if (isForward) forward(begin, end, starts, columns, values, input, z)
    else backward(begin, end, starts, columns, values, input, z)
    atomic.add<i32>(finished, 1)
  }
}
