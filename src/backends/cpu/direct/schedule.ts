// Which fronts one thread takes alone and which all take together.
import { NONE } from '../../../sparse/symbolic/tree.js'
import type { Range } from '../stripes.js'

/** The multiplications that are worth another thread. */
const GRAIN = 2e7
/** More jobs even out the threads' loads, but leave more updates waiting. */
const JOBS_PER_LANE = 3

export interface Schedule {
  readonly lanes: number
  /** Ranges of fronts, each of which is some whole subtrees. The one with the most work is first. */
  readonly jobs: readonly Range[]
  /** The fronts above those, ascending. */
  readonly top: readonly number[]
  /** The multiplications of one side. */
  readonly work: number
}

/** `subtree` has the work of each front's subtree, and `work` is that of the whole tree. */
export function scheduleFronts(parent: Int32Array, subtree: Float64Array, work: number, threads: number): Schedule {
  const count = parent.length
  const lanes = Math.max(1, Math.min(threads, Math.floor(work / GRAIN)))
  if (lanes === 1) return { lanes, jobs: [[0, count]], top: [], work }

  const most = work / (JOBS_PER_LANE * lanes)
  const jobs: { begin: number; end: number; work: number }[] = []
  const top: number[] = []
  for (let front = 0, begin = 0; front < count; front++) {
    const last = jobs.at(-1)
    if (subtree[front] > most) top.push(front)
    else if (parent[front] !== NONE && subtree[parent[front]] <= most) continue
    else if (last?.end === begin && last.work + subtree[front] <= most / 4) {
      last.end = front + 1
      last.work += subtree[front]
    } else jobs.push({ begin, end: front + 1, work: subtree[front] })
    begin = front + 1
  }
  return { lanes, jobs: jobs.sort((a, b) => b.work - a.work).map(({ begin, end }) => [begin, end]), top, work }
}

/** The jobs, and then the top's fronts in levels. A forward sweep may take all ranges of a stage at once. */
export function stagesOf({ jobs, top }: Schedule, parent: Int32Array): (readonly Range[])[] {
  const stages: Range[][] = [[...jobs]]
  const levels = new Map<number, number>()
  for (const front of top) {
    const level = levels.get(front) ?? 1
    stages[level] ??= []
    stages[level].push([front, front + 1])
    levels.set(parent[front], Math.max(level + 1, levels.get(parent[front]) ?? 0))
  }
  return stages
}
