// What a glance at a matrix shows of the work to solve with it: how deep its graph is, and whether its rows are a diffusion's.
import { enqueueNeighbours } from '../sparse/breadth-first.js'
import { isScattered, sampleOf, shapeOfRow } from '../sparse/sampling.js'
import type { CsrMatrix, Sparsity } from '../sparse/types.js'

/** The entries of a matrix that is likely to be on a GPU, whose whole solve a long search would rival. */
const LARGE = 1.6e7
/** A search ends after this many entries, and the rest of the graph is taken to grow as that much did. */
const SEARCHED = { usual: 4e6, ifLarge: 1e6 }
/** So does one that reaches so many rows, and this share of all, within so few levels. */
const SHALLOW = { levels: 8, rows: 1e4, share: 1 / 4 }
/**
 * The sample is this `share` of the rows, but from `leastRows` to `rows` of them. A small matrix gets a small sample,
 * because a full one would take as long as its solve.
 */
const SAMPLED = { rows: 200, share: 1 / 100, leastRows: 30 }
/** A smaller matrix stays in the cache in any order, and a shallower graph has no order that keeps neighbours close. */
const MESH = { rows: 4e4, depth: 20 }
/** What holds for this share of the rows holds for the matrix: the others lie at a boundary. */
const MOST = 0.7
/** In units of a row's diagonal: a sum that is as good as zero, and what the rest of a diffusion's row may weigh. */
const ROW = { leastSum: -1e-4, mostSum: 0.1, weight: 2, skew: 0.25 }

export interface Shape {
  /** The levels of a breadth-first search from one end of the graph. */
  readonly depth: number
  /** The rows in a level, on average: a guess at the size of a separator. */
  readonly width: number
}

export interface Profile extends Shape {
  /** Whether A all but annuls a constant, as in elasticity. A `diffusion` has no other such vectors. */
  readonly rows: 'diffusion' | 'smooth' | 'other'
  /** The share of a diffusion's diagonal that the rest of the row leaves over, as a time step's mass does. */
  readonly slack: number
  /** Whether it is a mesh whose numbering keeps neighbours out of the cache. */
  readonly scattered: boolean
}

const shapes = new WeakMap<Int32Array, Shape>()

export function profileOf(matrix: CsrMatrix): Profile {
  const shape = shapes.get(matrix.colIdx) ?? shapeOf(matrix)
  shapes.set(matrix.colIdx, shape)
  const scattered = matrix.rows > MESH.rows && shape.depth > MESH.depth && isScattered(matrix)
  return { ...shape, ...sampleRows(matrix), scattered }
}

/** That of the largest connected part. */
function shapeOf(graph: Sparsity): Shape {
  const { rows, colIdx } = graph
  const [seen, queue] = [new Uint8Array(rows), new Int32Array(rows)]
  let largest = { end: 0, entries: 0, reached: [1], whole: true }
  for (let row = 0, left = colIdx.length; row < rows && largest.whole && largest.entries < left; row++) {
    if (seen[row]) continue
    const part = search(graph, row, seen, queue)
    left -= part.entries
    if (part.entries > largest.entries || !part.whole) largest = part
  }
  if (!largest.whole) return extrapolated(largest.reached, rows)
  const back = search(graph, largest.end, seen.fill(0), queue)
  // Where the pattern is not symmetric, the way back may lead to fewer rows.
  const { reached } = 2 * back.entries < largest.entries || !back.whole ? largest : back
  return { depth: reached.length, width: reached[reached.length - 1] / reached.length }
}

/** `reached` counts the rows up to each level, and `end` is the last that leads anywhere. */
function search({ rows, rowPtr, colIdx }: Sparsity, start: number, seen: Uint8Array, queue: Int32Array) {
  const reached: number[] = []
  const most = colIdx.length > LARGE ? SEARCHED.ifLarge : SEARCHED.usual
  let [end, entries, queued] = [start, 0, 1]
  queue[0] = start
  seen[start] = 1
  for (let at = 0; at < queued; ) {
    reached.push(queued)
    const exploded = reached.length <= SHALLOW.levels && queued > Math.max(SHALLOW.rows, SHALLOW.share * rows)
    if (exploded || entries >= most) return { end, entries, reached, whole: false }
    for (const levelEnd = queued; at < levelEnd; at++) {
      const row = queue[at]
      const length = rowPtr[row + 1] - rowPtr[row]
      entries += length
      if (length > 1) end = row
      queued = enqueueNeighbours(rowPtr, colIdx, row, seen, queue, queued)
    }
  }
  return { end, entries, reached, whole: true }
}

function extrapolated(reached: readonly number[], rows: number): Shape {
  const [half, all] = [reached[(reached.length - 1) >> 1], reached[reached.length - 1]]
  const dimensions = Math.max(1, Math.log2(all / half))
  const depth = reached.length * (rows / all) ** (1 / dimensions)
  return { depth, width: rows / depth }
}

function sampleRows(matrix: CsrMatrix): Pick<Profile, 'rows' | 'slack'> {
  const { rows, rowPtr } = matrix
  const count = Math.max(SAMPLED.leastRows, Math.min(SAMPLED.rows, (SAMPLED.share * rows) | 0))
  const picked = sampleOf(rows, count).filter((row) => rowPtr[row + 1] - rowPtr[row] > 1)
  const sample = picked.flatMap((row) => shapeOfRow(matrix, row) ?? [])
  const smooth = sample.filter(({ sum, weight }) => sum >= ROW.leastSum && (sum <= ROW.mostSum || weight <= 1))
  const diffusive = smooth.filter(({ weight, skew }) => weight <= ROW.weight && (skew <= ROW.skew || weight < 1.01))
  const isMost = ({ length }: readonly unknown[]): boolean => length >= MOST * picked.length
  if (!isMost(diffusive)) return { rows: isMost(smooth) ? 'smooth' : 'other', slack: 0 }
  const sums = diffusive.map(({ sum }) => Math.max(0, sum)).sort((a, b) => a - b)
  return { rows: 'diffusion', slack: sums[Math.floor((1 - MOST) * sums.length)] ?? 1 }
}
