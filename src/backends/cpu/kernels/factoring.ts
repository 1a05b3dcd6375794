// Shares an incomplete factorization among threads, in the lanes of its forward sweep.
import { factorBlocks } from './block-factor'
import { factorIc0, factorIlu0 } from './factor'
import { finishTask, takeTask } from './lanes'
import { indexAt } from './memory'

/** Lowers an unsigned number, of which −1 is thus the greatest. */
function lowerTo(address: usize, number: u32): void {
  for (let seen = atomic.load<u32>(address); number < seen; seen = atomic.load<u32>(address)) {
    atomic.cmpxchg<u32>(address, seen, number)
  }
}

/** Factors the lanes `first`…`last`, and lowers `badRow` to any row with a bad pivot. Each part has `roomBytes` of `rooms`. */
export function factorLanes(
  part: usize,
  first: usize,
  last: usize,
  plan: usize,
  starts: usize,
  columns: usize,
  lower: usize,
  ups: usize,
  upColumns: usize,
  upper: usize,
  pivots: usize,
  rooms: usize,
  roomBytes: usize,
  reach: usize,
  shift: f64,
  least: f64,
  size: usize,
  cholesky: bool,
  cursors: usize,
  badRow: usize,
): void {
  const room = rooms + roomBytes * part
  for (let lane = first; lane < last; lane++) {
    for (let task = takeTask(plan, lane); task; task = takeTask(plan, lane)) {
      const from = indexAt(task, 0)
      const to = indexAt(task, 1)
      let bad = -1
      if (size > 1) {
        bad = factorBlocks(
          from,
          to,
          starts,
          columns,
          lower,
          ups,
          upColumns,
          upper,
          pivots,
          room,
          shift,
          least,
          size,
          cholesky,
        )
      } else if (cholesky) {
        bad = factorIc0(
          from,
          to,
          starts,
          columns,
          lower,
          ups,
          upColumns,
          upper,
          pivots,
          room,
          reach,
          shift,
          least,
          cursors,
        )
      } else {
        bad = factorIlu0(from, to, starts, columns, lower, ups, upColumns, upper, pivots, room, reach, shift, least)
      }
      lowerTo(badRow, <u32>bad)
      finishTask(plan, task)
    }
  }
}
