// Shares an incomplete factorization among threads, in the lanes of its forward sweep.
import { factorBlocks } from './block-factor'
import { factorIc0, factorIlu0 } from './factor'
import { finishTask, takeTask } from './lanes'
import { indexAt } from './memory'

const ILU0 = 0
const IC0 = 1
const BLOCKS = 2

/** The integers that describe a factorization, in the order that `eliminate` in ../factor.ts writes them. */
enum Job {
  BadRow,
  Plan,
  LowerStarts,
  LowerColumns,
  Lower,
  UpperStarts,
  UpperColumns,
  Upper,
  Pivots,
  /** Each thread's scratch space, and the bytes from one to the next. */
  Rooms,
  RoomBytes,
  Reach,
  Cursors,
  BlockSize,
  Definite,
}

/** Lowers the number at an address to this one. They are compared as unsigned, so −1 is the greatest. */
function atomicMin(address: usize, number: u32): void {
  for (let seen = atomic.load<u32>(address); number < seen; seen = atomic.load<u32>(address)) {
    atomic.cmpxchg<u32>(address, seen, number)
  }
}

/** Returns a task's first row with a bad pivot, or −1. */
function factorTask(method: i32, part: usize, task: usize, job: usize, shift: f64, threshold: f64): i32 {
  const from = indexAt(task, 0)
  const to = indexAt(task, 1)
  const starts = indexAt(job, Job.LowerStarts)
  const columns = indexAt(job, Job.LowerColumns)
  const lower = indexAt(job, Job.Lower)
  const ups = indexAt(job, Job.UpperStarts)
  const upColumns = indexAt(job, Job.UpperColumns)
  const upper = indexAt(job, Job.Upper)
  const pivots = indexAt(job, Job.Pivots)
  const room = indexAt(job, Job.Rooms) + part * indexAt(job, Job.RoomBytes)
  const reach = indexAt(job, Job.Reach)
  if (method === ILU0)
    return factorIlu0(from, to, starts, columns, lower, ups, upColumns, upper, pivots, room, reach, shift, threshold)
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
      threshold,
      indexAt(job, Job.Cursors),
    )
  const definite = indexAt(job, Job.Definite) !== 0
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
    threshold,
    indexAt(job, Job.BlockSize),
    definite,
  )
}

/** Factors the lanes `first`…`last`, and keeps the first row with a bad pivot in the job. */
function factorLanes(
  method: i32,
  part: usize,
  first: usize,
  last: usize,
  job: usize,
  shift: f64,
  threshold: f64,
): void {
  const plan = indexAt(job, Job.Plan)
  for (let lane = first; lane < last; ) {
    const task = takeTask(plan, lane)
    if (!task) {
      lane++
      continue
    }
    atomicMin(job + 4 * Job.BadRow, <u32>factorTask(method, part, task, job, shift, threshold))
    finishTask(plan, task)
  }
}

// A kernel for each method, so that V8 compiles only the one in use.

export function ilu0Lanes(part: usize, first: usize, last: usize, job: usize, shift: f64, threshold: f64): void {
  factorLanes(ILU0, part, first, last, job, shift, threshold)
}

export function ic0Lanes(part: usize, first: usize, last: usize, job: usize, shift: f64, threshold: f64): void {
  factorLanes(IC0, part, first, last, job, shift, threshold)
}

export function blockLanes(part: usize, first: usize, last: usize, job: usize, shift: f64, threshold: f64): void {
  factorLanes(BLOCKS, part, first, last, job, shift, threshold)
}
