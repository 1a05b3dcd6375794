// Threads share a sweep's tasks in lanes (see ../schedule.ts), and each waits only for the lanes that its next task needs.
// One that waits for a lane whose thread is absent or asleep runs that lane's tasks itself.
//
// A `plan` starts with a cache line that holds the number of lanes, how many tasks each must have finished at the end,
// and the address of the tasks. Then each lane has a line with two integers: twice the number of its finished tasks,
// plus one while a task is running; and whether its own thread has arrived.
import { indexAt } from './memory'

const LINE: usize = 64
/** The integers of a task: its rows' begin and end, its lane, and how many tasks of each lane must be finished before it. */
const LANE: usize = 2
const NEEDS: usize = 3
const SPINS = 5000
const NAP_NANOSECONDS: i64 = 20000

function lineOf(plan: usize, lane: usize): usize {
  return plan + LINE * (lane + 1)
}

/** A lane that a task still has to wait for, or else its own. */
function awaitedBy(plan: usize, task: usize): usize {
  for (let lane: usize = 0; lane < indexAt(plan, 0); lane++) {
    const needed = indexAt(task, NEEDS + lane)
    if (needed && atomic.load<usize>(lineOf(plan, lane)) >> 1 < needed) return lane
  }
  return indexAt(task, LANE)
}

/**
 * Waits until the next task of lane `own`, or of a lane that holds it up, may start. Returns its address, or 0 once
 * `own` is done.
 */
export function takeTask(plan: usize, own: usize): usize {
  const lanes = indexAt(plan, 0)
  if (!indexAt(lineOf(plan, own), 1)) atomic.store<i32>(lineOf(plan, own) + 4, 1)
  let lane = own
  for (let spins = 0; ; spins = min(spins + 1, SPINS)) {
    const line = lineOf(plan, lane)
    const state = atomic.load<usize>(line)
    let next = own
    if (state >> 1 === indexAt(plan, 1)) {
      if (lane === own) break
    } else if (state & 1) {
      if (spins === SPINS) atomic.wait<i32>(line, <i32>state, NAP_NANOSECONDS)
    } else {
      const task = indexAt(plan, 2) + 4 * (NEEDS + lanes) * (lanes * (state >> 1) + lane)
      const awaited = awaitedBy(plan, task)
      if (awaited === lane && atomic.cmpxchg<usize>(line, state, state + 1) === state) return task
      if (spins === SPINS || !atomic.load<i32>(lineOf(plan, awaited) + 4)) next = awaited
    }
    lane = next
  }
  return 0
}

export function finishTask(plan: usize, task: usize): void {
  atomic.add<i32>(lineOf(plan, indexAt(task, LANE)), 1)
}
