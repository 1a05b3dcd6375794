// Shares a triangular sweep among threads without changing the factor. In a mesh's natural order each plane starts
// afresh, needing nothing from the rows just before it. Cut every such strand into pieces, and one strand's first piece
// can run beside the previous strand's later ones. Where the pattern has no strands, the sweep stays one task.
import type { Pacer } from '../../runtime/pacer.js'
import { seek } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'

/** A task with fewer entries spends too much of its time waiting and starting the memory streams. */
const SMALLEST_TASK = 3000
/** Threads must promise this gain, before their overheads, to be used. */
const WORTHWHILE_GAIN = 1.4

export interface Schedule {
  /** For each task in turn: its first row, its end, and how many tasks must be finished before it starts. */
  readonly tasks: Int32Array
  readonly threads: number
}

type Direction = 'forward' | 'backward'

export async function scheduleSweeps(
  matrix: Sparsity,
  threads: number,
  pacer: Pacer,
): Promise<Record<Direction, Schedule>> {
  if (threads === 1) return { forward: serial(matrix), backward: serial(matrix) }
  const cuts = await cutIntoTasks(matrix, 2 * threads, pacer)
  return {
    forward: shareOut(matrix, cuts, await groupByLevel(matrix, cuts, 'forward', pacer), threads),
    backward: shareOut(matrix, cuts, await groupByLevel(matrix, cuts, 'backward', pacer), threads),
  }
}

function serial({ rows }: Sparsity): Schedule {
  return { tasks: Int32Array.of(0, rows, 0), threads: 1 }
}

function shareOut(matrix: Sparsity, cuts: readonly number[], levels: readonly number[][], threads: number): Schedule {
  const { rows, rowPtr } = matrix
  const tasks: number[] = []
  let time = 0
  let widest = 1
  for (const level of levels) {
    const earlier = tasks.length / 3
    for (const task of level) tasks.push(cuts[task], cuts[task + 1], earlier)
    const sizes = level.map((task) => rowPtr[cuts[task + 1]] - rowPtr[cuts[task]])
    time += sizes.reduce((a, b) => Math.max(a, b), sizes.reduce((a, b) => a + b) / threads)
    widest = Math.max(widest, level.length)
  }
  if (rowPtr[rows] < WORTHWHILE_GAIN * time) return serial(matrix)
  return { tasks: Int32Array.from(tasks), threads: Math.min(threads, widest) }
}

/** The rows at which tasks start, and then the row count. */
async function cutIntoTasks(matrix: Sparsity, mostPieces: number, pacer: Pacer): Promise<number[]> {
  const { rows, rowPtr, colIdx } = matrix
  const cuts = [0]
  let strand = 0
  const endStrand = (end: number): void => {
    const pieces = Math.max(1, Math.min(mostPieces, Math.floor((rowPtr[end] - rowPtr[strand]) / SMALLEST_TASK)))
    for (let piece = 1; piece <= pieces; piece++) cuts.push(strand + Math.round(((end - strand) * piece) / pieces))
    strand = end
  }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const diagonal = seek(matrix, row, row)
      const afterNeeded = diagonal > rowPtr[row] ? colIdx[diagonal - 1] + 1 : 0
      if (rowPtr[row] - rowPtr[Math.max(afterNeeded, strand)] >= 2 * SMALLEST_TASK) endStrand(row)
    }
  })
  endStrand(rows)
  return cuts
}

/** The tasks in groups, each of which needs only the groups before it. */
async function groupByLevel(
  { rows, rowPtr, colIdx }: Sparsity,
  cuts: readonly number[],
  direction: Direction,
  pacer: Pacer,
): Promise<number[][]> {
  // A row's level plus one.
  const depthOf = new Int32Array(rows)
  const levels: number[][] = []
  const count = cuts.length - 1
  await pacer.inSlices(count, (begin, end) => {
    for (let turn = begin; turn < end; turn++) {
      const task = direction === 'forward' ? turn : count - 1 - turn
      const [first, last] = [cuts[task], cuts[task + 1]]
      let level = 0
      // Only the entries at one end of a row can lie in an earlier task.
      for (let row = first; row < last; row++) {
        const from = rowPtr[row]
        const to = rowPtr[row + 1]
        if (direction === 'forward') {
          for (let k = from; k < to && colIdx[k] < first; k++) level = Math.max(level, depthOf[colIdx[k]])
        } else {
          for (let k = to - 1; k >= from && colIdx[k] >= last; k--) level = Math.max(level, depthOf[colIdx[k]])
        }
      }
      depthOf.fill(level + 1, first, last)
      levels[level] ??= []
      levels[level].push(task)
    }
  })
  return levels
}
