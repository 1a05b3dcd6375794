// A partition for a matrix whose numbering scatters neighbours: slices across the levels of a breadth-first search.
import { firstOf, total } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { countByOwner, exchangeLists, fetchValues, haloOf } from './halo.js'
import type { Share } from './share.js'

/** Each level costs an exchange, so the searches together end after this many times the root of the rows. */
const LEVELS_PER_ROOT = 8
/** So many unconnected parts are searched. The rows of the rest stay where they are. */
const MOST_PARTS = 32
/** Averaging over neighbours orders the rows within a level, so that a cut through one is not ragged. */
const SWEEPS = 2
const BUCKETS_PER_RANK = 256
/** Moving pays if it leaves at most this share of the entries that join ranks. */
const WORTHWHILE = 0.6
const UNREACHED = -1

/** A rank for each row, the same for a node's, or undefined if that would be little better than the share's own. */
export async function layeredOwners(share: Share, nodeSize: number, pacer: Pacer): Promise<Int32Array | undefined> {
  const { communicator, block, coupling } = share
  const graph = new Graph(share)
  const { levels, depth } = await graph.search(pacer)
  let keys: Float64Array = Float64Array.from(levels)
  for (let sweep = 0; sweep < SWEEPS; sweep++) keys = graph.averaged(keys)

  const weights = new Float64Array(BUCKETS_PER_RANK * communicator.size)
  const buckets = levels.map((level, row) => (level === UNREACHED ? level : (weights.length * keys[row]) / depth))
  for (let row = 0; row < block.rows; row++) if (buckets[row] >= 0) weights[buckets[row]] += graph.lengthOf(row)
  const all = communicator.sum(weights).reduce((sum, weight) => sum + weight)
  let before = 0
  const ownerOfBucket = weights.map((weight) => {
    before += weight
    return Math.min(communicator.size - 1, (communicator.size * (before - weight / 2)) / all)
  })
  const ofRows = buckets.map((bucket) => (bucket < 0 ? communicator.rank : ownerOfBucket[bucket]))
  const owners = byFirstOfNode(ofRows, nodeSize, share)
  const [cut, oldCut] = communicator.sum(Float64Array.of(graph.cutBy(owners), coupling.colIdx.length))
  return cut <= WORTHWHILE * oldCut ? owners : undefined
}

/** Gives each row the owner of its node's first row, which may be at the rank before. */
function byFirstOfNode(owners: Int32Array, size: number, { communicator, partition, firstRow }: Share): Int32Array {
  const first = Int32Array.of(firstRow - (firstRow % size))
  const [ofFirst] = fetchValues(haloOf(first, partition, communicator), owners)
  return owners.map((_, row) => {
    const start = row - ((firstRow + row) % size)
    return start < 0 ? ofFirst : owners[start]
  })
}

class Graph {
  /** Where each row's entries start in the coupling. */
  private readonly starts: Int32Array

  constructor(private readonly share: Share) {
    const { block, boundary, coupling } = share
    this.starts = new Int32Array(block.rows + 1)
    for (let row = 0, at = 0; row < block.rows; row++) {
      if (boundary[at] === row) at++
      this.starts[row + 1] = coupling.rowPtr[at]
    }
  }

  lengthOf(row: number): number {
    const { rowPtr } = this.share.block
    return rowPtr[row + 1] - rowPtr[row] + this.starts[row + 1] - this.starts[row]
  }

  /** Each part is searched from the far end of a first search, and its levels follow those of the part before. */
  async search(pacer: Pacer): Promise<{ levels: Int32Array; depth: number }> {
    const { communicator, firstRow, block, partition } = this.share
    const first = (row: number): number | undefined => firstOf(communicator, row < 0 ? undefined : firstRow + row)
    const levels = new Int32Array(block.rows).fill(UNREACHED)
    const limit = LEVELS_PER_ROOT * Math.sqrt(partition.rows)
    let depth = 0
    for (let part = 0; part < MOST_PARTS && depth < limit; part++) {
      const seed = first(levels.findIndex((level, row) => level === UNREACHED && this.lengthOf(row) > 1))
      if (seed === undefined) break
      const trial = levels.slice()
      const end = await this.spread(seed, trial, depth, limit, pacer)
      depth = await this.spread(first(trial.indexOf(end - 1)) ?? seed, levels, depth, limit, pacer)
    }
    return { levels, depth }
  }

  /** Averages the key of each row that the search reached with those of its neighbours that it reached. */
  averaged(keys: Float64Array): Float64Array {
    const { starts, share } = this
    const { rowPtr, colIdx } = share.block
    const [theirs, ghostIdx] = [fetchValues(share, keys), share.coupling.colIdx]
    return keys.map((key, row) => {
      if (key < 0) return key
      let sum = key
      let count = 1
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        sum += Math.max(0, keys[colIdx[k]])
        count += Number(keys[colIdx[k]] >= 0)
      }
      for (let k = starts[row]; k < starts[row + 1]; k++) {
        sum += Math.max(0, theirs[ghostIdx[k]])
        count += Number(theirs[ghostIdx[k]] >= 0)
      }
      return sum / count
    })
  }

  /** This rank's entries that would join two ranks. */
  cutBy(owners: Int32Array): number {
    const { starts, share } = this
    const { rows, rowPtr, colIdx } = share.block
    const [theirs, ghostIdx] = [fetchValues(share, owners), share.coupling.colIdx]
    let cut = 0
    for (let row = 0; row < rows; row++) {
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) cut += Number(owners[colIdx[k]] !== owners[row])
      for (let k = starts[row]; k < starts[row + 1]; k++) cut += Number(theirs[ghostIdx[k]] !== owners[row])
    }
    return cut
  }

  /** Numbers the levels around a row of the whole from `level` on, and resolves to the number after the last. */
  private async spread(seed: number, levels: Int32Array, level: number, limit: number, pacer: Pacer): Promise<number> {
    const { communicator, firstRow, partition, ghosts } = this.share
    const queue = new Int32Array(levels.length)
    const sent = new Uint8Array(ghosts.length)
    let [head, tail] = [0, 0]
    let arrivals: Iterable<number> = partition.ownerOf(seed) === communicator.rank ? [seed] : []
    for (let next = level + 1; ; next++) {
      for (const row of arrivals) {
        if (levels[row - firstRow] !== UNREACHED) continue
        levels[row - firstRow] = next - 1
        queue[tail++] = row - firstRow
      }
      if (total(communicator, tail - head) === 0) return next - 1
      if (next >= limit) return next
      const { found, remote } = this.expand(queue, head, tail, levels, next, sent)
      ;[head, tail] = [tail, found]
      arrivals = exchangeLists(remote, countByOwner(remote, partition), communicator).list
      await pacer.checkpoint()
    }
  }

  /** Adds the new neighbours of a stretch of the queue to it, and lists those that other ranks have. */
  private expand(queue: Int32Array, head: number, tail: number, levels: Int32Array, level: number, sent: Uint8Array) {
    const { starts, share } = this
    const { rowPtr, colIdx } = share.block
    const ghostIdx = share.coupling.colIdx
    const remote: number[] = []
    let found = tail
    for (let at = head; at < tail; at++) {
      const row = queue[at]
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        if (levels[colIdx[k]] !== UNREACHED) continue
        levels[colIdx[k]] = level
        queue[found++] = colIdx[k]
      }
      for (let k = starts[row]; k < starts[row + 1]; k++) {
        if (sent[ghostIdx[k]] === 0) remote.push(share.ghosts[ghostIdx[k]])
        sent[ghostIdx[k]] = 1
      }
    }
    return { found, remote: Int32Array.from(remote).sort() }
  }
}
