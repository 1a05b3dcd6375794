// Shares an incomplete factorization among threads, in the lanes of its forward sweep.
import { factorBlocks } from './block-factor'
import { factorIc0, factorIlu0 } from './factor'
import { finishTask, takeTask } from './lanes'
import { indexAt } from './memory'

const ILU0 = 0
const IC0 = 1
const BLOCKS = 2

/** Lowers an unsigned number, of which −1 is thus the greatest. */
function lowerTo(address: usize, number: u32): void {
  for (let seen = atomic.load<u32>(address); number < seen; seen = atomic.load<u32>(address)) {
    atomic.cmpxchg<u32>(address, seen, number)
  }
}

/** Returns a task's first row with a bad pivot, or −1. A `job` is the integers that ../factor.ts lists. */
function factorTask(method: i32, part: usize, task: usize, job: usize, shift: f64, least: f64): i32 {
  const from = indexAt(task, 0)
  const to = indexAt(task, 1)
  const starts = indexAt(job, 2)
  const columns = indexAt(job, 3)
  const lower = indexAt(job, 4)
  const ups = indexAt(job, 5)
  const upColumns = indexAt(job, 6)
  const upper = indexAt(job, 7)
  const pivots = indexAt(job, 8)
  const room = indexAt(job, 9) + part * indexAt(job, 10)
  const reach = indexAt(job, 11)
  if (method === ILU0)
    return factorIlu0(from, to, starts, columns, lower, ups, upColumns, upper, pivots, room, reach, shift, least)
  if (method === IC0)
    return factorIc0(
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
      indexAt(job, 12),
    )
  const definite = indexAt(job, 14) !== 0
  return factorBlocks(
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
    indexAt(job, 13),
    definite,
  )
}

/** Factors the lanes `first`…`last`, and lowers the job's first integer to any row with a bad pivot. */
function factorLanes(method: i32, part: usize, first: usize, last: usize, job: usize, shift: f64, least: f64): void {
  const plan = indexAt(job, 1)
  for (let lane = first; lane < last; ) {
    const task = takeTask(plan, lane)
    if (!task) {
      lane++
      continue
    }
    lowerTo(job, <u32>factorTask(method, part, task, job, shift, least))
    finishTask(plan, task)
  }
}

// A kernel for each method, so that only one is compiled.

export function ilu0Lanes(part: usize, first: usize, last: usize, job: usize, shift: f64, least: f64): void {
  factorLanes(ILU0, part, first, last, job, shift, least)
}

export function ic0Lanes(part: usize, first: usize, last: usize, job: usize, shift: f64, least: f64): void {
  factorLanes(IC0, part, first, last, job, shift, least)
}

export function blockLanes(part: usize, first: usize, last: usize, job: usize, shift: f64, least: f64): void {
  factorLanes(BLOCKS, part, first, last, job, shift, least)
}
