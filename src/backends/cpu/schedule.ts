// Shares a triangular sweep among threads without changing the factor. In a mesh's natural order, the first row of a
// plane does not depend on the rows just before it. The rows from one such place to the next are a strand. Each strand
// is cut into a piece for each lane, which is one thread's list of tasks, so that a strand's first piece can run beside
// the previous strand's later ones. Where the pattern has no strands, there is one lane.
import type { Pacer } from '../../runtime/pacer.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { Sparsity } from '../../sparse/types.js'

/**
 * A lane's piece of a strand is this many tasks, or turns. With one, it would idle where its last rows need the next
 * lane's in the strand before.
 */
export const STRAND_TURNS = 2
/**
 * The values in a piece: `ample` is tried first. A small piece spends much of its time waiting and starting to stream
 * memory.
 */
const PIECE = { ample: 32_000, least: 2000 }
/** A single lane has pieces of about this many values, between which a factorization can reach a checkpoint. */
const SINGLE_LANE_PIECE = 1 << 16
/** Threads are used only if the estimated speed-up, without their overheads, is at least this. */
const WORTHWHILE_GAIN = 1.4
/** The integers of a task that come before its needs. */
const HEAD = 3

export interface Schedule {
  readonly lanes: number
  /** The rows at which the tasks begin, and then the row count. */
  readonly cuts: readonly number[]
  /** The tasks, as kernels/lanes.ts reads them: every lane's first, then every lane's second, and so on. */
  readonly forward: Int32Array
  readonly backward: Int32Array
  /** No entry is further than this from the diagonal. */
  readonly band: number
}

export async function scheduleSweeps(pattern: BlockPattern, threads: number, pacer: Pacer): Promise<Schedule> {
  const { rows, size, rowPtr } = pattern
  const perRow = (size * size * rowPtr[rows]) / rows
  const slack = threads > 1 ? await slackOf(pattern, pacer) : undefined
  for (let lanes = threads; slack && lanes > 1; lanes = Math.floor(0.75 * lanes)) {
    const strandsFor = (values: number) => findStrands(slack, lanes * Math.ceil(values / perRow))
    const strands = strandsFor(PIECE.ample) ?? strandsFor(PIECE.least)
    if (!strands) continue
    const schedule = tasksAt(cutStrands(strands, lanes), lanes, 0)
    const band = await noteNeeds(pattern, schedule, pacer)
    if (rowPtr[rows] < WORTHWHILE_GAIN * duration(pattern, schedule)) break
    return { ...schedule, band }
  }
  return tasksAt(cutStrands([0, rows], Math.ceil((rows * perRow || 1) / SINGLE_LANE_PIECE)), 1, rows)
}

/** Each row's slack: how many of the rows just before it it does not depend on. Every row must hold its diagonal. */
async function slackOf({ rows, rowPtr, colIdx }: Sparsity, pacer: Pacer): Promise<Int32Array> {
  const slack = new Int32Array(rows)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let nearest = -1
      for (let k = rowPtr[row]; colIdx[k] < row; k++) nearest = colIdx[k]
      slack[row] = row - 1 - nearest
    }
  })
  return slack
}

/**
 * The first rows of strands of at least `least` rows, and then the row count. Undefined if their slack is under half of
 * the rows.
 */
function findStrands(slack: Int32Array, least: number): number[] | undefined {
  const starts = [0]
  let free = 0
  for (let row = least; row + least <= slack.length; row++) {
    if (slack[row] < least - 1) continue
    free += Math.min(slack[row], row - starts[starts.length - 1])
    starts.push(row)
    row += least - 1
  }
  return 2 * free >= slack.length ? [...starts, slack.length] : undefined
}

function cutStrands(strands: readonly number[], pieces: number): number[] {
  const [cuts, tasks] = [[0], STRAND_TURNS * pieces]
  for (let at = 1; at < strands.length; at++) {
    const [begin, length] = [strands[at - 1], strands[at] - strands[at - 1]]
    for (let task = 1; task <= tasks; task++) cuts.push(begin + Math.round((length * task) / tasks))
  }
  return cuts
}

function laneOf(task: number, lanes: number): number {
  return Math.floor(task / STRAND_TURNS) % lanes
}

/** A task's position in its lane. A lane has the same rows in both directions. */
function turnOf(task: number, { lanes, cuts }: Schedule, backward = false): number {
  const turn = STRAND_TURNS * Math.floor(task / (STRAND_TURNS * lanes)) + (task % STRAND_TURNS)
  return backward ? (cuts.length - 1) / lanes - 1 - turn : turn
}

/** Where a task's integers start. */
function placeOf(task: number, schedule: Schedule, backward = false): number {
  const { lanes } = schedule
  return (HEAD + lanes) * (lanes * turnOf(task, schedule, backward) + laneOf(task, lanes))
}

/** A schedule with these tasks, whose dependencies `noteNeeds` has yet to fill in. */
function tasksAt(cuts: readonly number[], lanes: number, band: number): Schedule {
  const [forward, backward] = [0, 1].map(() => new Int32Array((HEAD + lanes) * (cuts.length - 1)))
  const schedule = { lanes, cuts, forward, backward, band }
  for (let task = 0; task < cuts.length - 1; task++) {
    const head = [cuts[task], cuts[task + 1], laneOf(task, lanes)]
    forward.set(head, placeOf(task, schedule))
    backward.set(head, placeOf(task, schedule, true))
  }
  return schedule
}

/** Fills in what each task needs, and gives the band. */
async function noteNeeds({ rowPtr, colIdx }: Sparsity, schedule: Schedule, pacer: Pacer): Promise<number> {
  const { lanes, forward, backward } = schedule
  const cuts = Int32Array.from(schedule.cuts)
  const count = cuts.length - 1
  const taskOf = new Int32Array(cuts[count])
  for (let task = 0; task < count; task++) taskOf.fill(task, cuts[task], cuts[task + 1])
  const lastMet = new Int32Array(count).fill(-1)
  let band = 0
  await pacer.inSlices(count, (begin, end) => {
    for (let task = begin; task < end; task++) {
      const columns = colIdx.subarray(rowPtr[cuts[task]], rowPtr[cuts[task + 1]])
      for (const other of tasksMet(columns, taskOf, lastMet, task)) {
        band = Math.max(band, cuts[task + 1] - cuts[other], cuts[other + 1] - cuts[task])
        if (other === task) continue
        const later = other > task
        const [tasks, at] = [later ? backward : forward, placeOf(task, schedule, later) + HEAD + laneOf(other, lanes)]
        tasks[at] = Math.max(tasks[at], turnOf(other, schedule, later) + 1)
      }
    }
  })
  return band
}

/** The tasks whose rows a task's columns refer to, each once. `lastMet` has, for each, the last task that referred to it. */
function tasksMet(columns: Int32Array, taskOf: Int32Array, lastMet: Int32Array, task: number): number[] {
  const met: number[] = []
  for (let k = 0; k < columns.length; k++) {
    const other = taskOf[columns[k]]
    if (lastMet[other] === task) continue
    lastMet[other] = task
    met.push(other)
  }
  return met
}

/** How long the forward sweep would take, in entries. */
function duration({ rowPtr }: Sparsity, schedule: Schedule): number {
  const { lanes, cuts, forward } = schedule
  // For each lane, when it has finished so many turns.
  const ends = Array.from({ length: lanes }, () => [0])
  for (let task = 0; task < cuts.length - 1; task++) {
    const [own, needs] = [ends[laneOf(task, lanes)], placeOf(task, schedule) + HEAD]
    const start = ends.reduce((latest, its, lane) => Math.max(latest, its[forward[needs + lane]]), own[own.length - 1])
    own.push(start + rowPtr[cuts[task + 1]] - rowPtr[cuts[task]])
  }
  return Math.max(...ends.map((own) => own[own.length - 1]))
}
