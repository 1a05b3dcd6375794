// A rank's rows of a square matrix, as the block on the diagonal and the coupling to other ranks' unknowns.
import { ALONE, type Communicator, type Message, total } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr } from '../assembly/memory.js'
import { placeIn, seek } from '../search.js'
import { type CsrMatrix, type HostVector, widthOf } from '../types.js'
import { Partition } from './partition.js'
import { type Slab, startsOf } from './slab.js'

/** Another rank, and its stretch of a list of values. */
export interface Neighbour {
  readonly rank: number
  readonly begin: number
  readonly end: number
}

export interface Share {
  readonly communicator: Communicator
  readonly partition: Partition
  readonly firstRow: number
  /** Of the whole matrix. */
  readonly entries: number
  readonly block: CsrMatrix
  /** The other entries, with a row for each of `boundary` and a column for each of `ghosts`. */
  readonly coupling: CsrMatrix
  /** Rows of the block, ascending. */
  readonly boundary: Int32Array
  /** Columns of the whole matrix, ascending, and who has them. */
  readonly ghosts: Int32Array
  readonly sources: readonly Neighbour[]
  /** Rows of the block that are other ranks' ghosts, and whose. */
  readonly sent: Int32Array
  readonly targets: readonly Neighbour[]
}

/** The share of a rank that is alone. */
export function wholeShare(block: CsrMatrix): Share {
  const none = new Int32Array(0)
  return {
    communicator: ALONE,
    partition: new Partition([0, block.rows]),
    firstRow: 0,
    entries: block.colIdx.length,
    block,
    coupling: allocateCsr({ rows: 0, cols: 0, field: block.field, entries: 0 }, 'Nothing'),
    ...{ boundary: none, ghosts: none, sources: [], sent: none, targets: [] },
  }
}

/** The block takes over the slab's arrays. Every rank of the communicator must have rows. */
export async function shareOf(slab: Slab, communicator: Communicator, pacer: Pacer): Promise<Share> {
  const { partition, firstRow } = slab
  const entries = total(communicator, slab.colIdx.length)
  const { block, outside, boundary } = await split(slab, pacer)
  const ghosts = outside.colIdx.toSorted().filter((column, at, sorted) => column !== sorted[at - 1])
  const coupling = { ...outside, cols: ghosts.length, colIdx: outside.colIdx.map((column) => placeIn(ghosts, column)) }

  const wanted = new Float64Array(communicator.size)
  for (const column of ghosts) wanted[partition.ownerOf(column)]++
  const [sources, targets] = [wanted, communicator.swap(wanted)].map(neighboursOf)
  const asked = new Int32Array(targets.at(-1)?.end ?? 0)
  communicator.transfer(messagesOf(sources, ghosts), messagesOf(targets, asked))()
  const sent = asked.map((column) => column - firstRow)
  return { communicator, partition, firstRow, entries, block, coupling, boundary, ghosts, sources, sent, targets }
}

export function messagesOf(
  neighbours: readonly Neighbour[],
  list: Int32Array | Float32Array | Float64Array,
  width = 1,
): Message[] {
  return neighbours.map(({ rank, begin, end }) => ({ rank, data: list.subarray(width * begin, width * end) }))
}

/** From each rank's rows of a vector, its values at this rank's ghosts. */
export function atGhosts(
  { communicator, sent, targets, ghosts, sources }: Share,
  { field, values }: HostVector,
): HostVector {
  const width = widthOf(field)
  const outgoing = new Float64Array(width * sent.length).map(
    (_, at) => values[width * sent[Math.floor(at / width)] + (at % width)],
  )
  const incoming = new Float64Array(width * ghosts.length)
  communicator.transfer(messagesOf(targets, outgoing, width), messagesOf(sources, incoming, width))()
  return { field, values: incoming }
}

function neighboursOf(counts: Float64Array): Neighbour[] {
  const starts = startsOf(counts)
  return Array.from(counts, (_, rank) => ({ rank, begin: starts[rank], end: starts[rank + 1] })).filter(
    ({ begin, end }) => begin < end,
  )
}

/** Moves the entries outside the block to a matrix of their own, and closes up the rest in place. */
async function split(
  slab: Slab,
  pacer: Pacer,
): Promise<{ block: CsrMatrix; outside: CsrMatrix; boundary: Int32Array }> {
  const { rows, cols, field, firstRow, rowPtr, colIdx, values } = slab
  const width = widthOf(field)
  const { boundary, entries } = await findBoundary(slab, pacer)
  const outside = allocateCsr({ rows: boundary.length, cols, field, entries }, 'The matrix')
  const progress = { read: 0, kept: 0, moved: 0, rows: 0 }
  await pacer.inSlices(rows, (begin, end) => {
    let { read, kept, moved } = progress
    for (let row = begin; row < end; row++) {
      for (const last = rowPtr[row + 1]; read < last; read++) {
        const column = colIdx[read] - firstRow
        if (column >= 0 && column < rows) {
          for (let part = 0; part < width; part++) values[width * kept + part] = values[width * read + part]
          colIdx[kept++] = column
        } else {
          for (let part = 0; part < width; part++) outside.values[width * moved + part] = values[width * read + part]
          outside.colIdx[moved++] = colIdx[read]
        }
      }
      rowPtr[row + 1] = kept
      if (moved > outside.rowPtr[progress.rows]) outside.rowPtr[++progress.rows] = moved
    }
    Object.assign(progress, { read, kept, moved })
  })
  const { kept } = progress
  const inside = { colIdx: colIdx.subarray(0, kept), values: values.subarray(0, width * kept) }
  return { block: { rows, cols: rows, field, rowPtr, ...inside }, outside, boundary }
}

/** The rows with entries outside the block, and how many of those they have. */
async function findBoundary(slab: Slab, pacer: Pacer): Promise<{ boundary: Int32Array; entries: number }> {
  const { rows, firstRow, rowPtr, colIdx } = slab
  const boundary = new Int32Array(rows)
  let [found, entries] = [0, 0]
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const first = rowPtr[row]
      const last = rowPtr[row + 1]
      if (first === last || (colIdx[first] >= firstRow && colIdx[last - 1] < firstRow + rows)) continue
      boundary[found++] = row
      entries += last - first - (seek(slab, row, firstRow + rows) - seek(slab, row, firstRow))
    }
  })
  return { boundary: boundary.slice(0, found), entries }
}
