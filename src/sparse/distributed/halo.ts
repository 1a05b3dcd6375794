// Who sends which rows to whom, so that each rank gets those of other ranks that it needs.
import type { Communicator, Message } from '../../runtime/communicator.js'
import { allocateCsr } from '../assembly/memory.js'
import { type CsrMatrix, widthOf } from '../types.js'
import { type Partition, startsOf } from './partition.js'

/** Another rank, and its stretch of a list of values. */
export interface Neighbour {
  readonly rank: number
  readonly begin: number
  readonly end: number
}

export interface Halo {
  readonly communicator: Communicator
  /** Indices of the whole that this rank needs, ascending, and who has them. */
  readonly ghosts: Int32Array
  readonly sources: readonly Neighbour[]
  /** This rank's rows that are others' ghosts, counted from its first, and whose. */
  readonly sent: Int32Array
  readonly targets: readonly Neighbour[]
}

type Numbers = Int32Array | Float32Array | Float64Array

export function haloOf(ghosts: Int32Array, partition: Partition, communicator: Communicator): Halo {
  const {
    list,
    sources: targets,
    targets: sources,
  } = exchangeLists(ghosts, countByOwner(ghosts, partition), communicator)
  const [firstRow] = partition.rangeOf(communicator.rank)
  return { communicator, ghosts, sources, sent: list.map((row) => row - firstRow), targets }
}

export function countByOwner(rows: Int32Array, partition: Partition): Float64Array {
  const counts = new Float64Array(partition.bounds.length - 1)
  for (const row of rows) counts[partition.ownerOf(row)]++
  return counts
}

/** Sends each rank in turn its count of `items`, and returns those that arrive, in the order of their senders. */
export function exchangeLists(items: Int32Array, counts: Float64Array, communicator: Communicator) {
  const [targets, sources] = [counts, communicator.swap(counts)].map(neighboursOf)
  const list = new Int32Array(sources.at(-1)?.end ?? 0)
  communicator.transfer(messagesOf(targets, items), messagesOf(sources, list))()
  return { list, sources, targets }
}

export function messagesOf(neighbours: readonly Neighbour[], list: Numbers, width = 1): Message[] {
  return neighbours.map(({ rank, begin, end }) => ({ rank, data: list.subarray(width * begin, width * end) }))
}

/** From each rank's rows of a table with `width` numbers to a row, those of this rank's ghosts. */
export function fetchValues<Table extends Int32Array | Float64Array>(halo: Halo, own: Table, width = 1): Table {
  const { communicator, sent, targets, ghosts, sources } = halo
  const Kind = own instanceof Int32Array ? Int32Array : Float64Array
  const [outgoing, incoming] = [sent, ghosts].map(({ length }) => new Kind(width * length))
  for (let at = 0; at < sent.length; at++) {
    for (let part = 0; part < width; part++) outgoing[width * at + part] = own[width * sent[at] + part]
  }
  communicator.transfer(messagesOf(targets, outgoing, width), messagesOf(sources, incoming, width))()
  return incoming as Table
}

/** From each rank's rows of a matrix, those of this rank's ghosts. */
export function fetchRows(halo: Halo, own: CsrMatrix): CsrMatrix {
  const { communicator, sent, targets, sources } = halo
  const outgoing = selectRows(own, sent)
  const lengths = new Int32Array(halo.ghosts.length)
  const sentLengths = sent.map((row) => own.rowPtr[row + 1] - own.rowPtr[row])
  communicator.transfer(messagesOf(targets, sentLengths), messagesOf(sources, lengths))()
  const incoming = withLengths(own, lengths)
  const entries = (neighbours: readonly Neighbour[], { rowPtr, colIdx, values }: CsrMatrix): Message[] => {
    const stretches = neighbours.map(({ rank, begin, end }) => ({ rank, begin: rowPtr[begin], end: rowPtr[end] }))
    return [...messagesOf(stretches, colIdx), ...messagesOf(stretches, values, widthOf(own.field))]
  }
  communicator.transfer(entries(targets, outgoing), entries(sources, incoming))()
  return incoming
}

function selectRows(matrix: CsrMatrix, rows: Int32Array): CsrMatrix {
  const { rowPtr, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  const lengths = rows.map((row) => rowPtr[row + 1] - rowPtr[row])
  const selected = withLengths(matrix, lengths)
  for (let at = 0, end = 1; at < rows.length; at = end++) {
    while (rows[end] === rows[end - 1] + 1) end++
    const [from, to] = [rowPtr[rows[at]], rowPtr[rows[end - 1] + 1]]
    selected.colIdx.set(colIdx.subarray(from, to), selected.rowPtr[at])
    selected.values.set(values.subarray(width * from, width * to), width * selected.rowPtr[at])
  }
  return selected
}

/** Room for rows of these lengths. */
function withLengths({ cols, field }: CsrMatrix, lengths: Int32Array): CsrMatrix {
  const starts = startsOf(lengths)
  const rows = lengths.length
  const matrix = allocateCsr({ rows, cols, field, entries: starts[rows] }, 'The rows that ranks exchange')
  matrix.rowPtr.set(starts)
  return matrix
}

function neighboursOf(counts: Float64Array): Neighbour[] {
  const starts = startsOf(counts)
  return Array.from(counts, (_, rank) => ({ rank, begin: starts[rank], end: starts[rank + 1] })).filter(
    ({ begin, end }) => begin < end,
  )
}
