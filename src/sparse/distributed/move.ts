// Gives the rows of a square matrix to other ranks.
import type { Communicator } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { canonicalRows } from '../assembly/rows.js'
import { identityOrder } from '../rearrange.js'
import { exchangeLists, fetchRows, fetchValues, type Halo, haloOf, messagesOf } from './halo.js'
import { columnsOutside, Numbering } from './numbering.js'
import { Partition, startsOf } from './partition.js'
import type { Slab } from './slab.js'

export interface Move {
  readonly slab: Slab
  /** Its ghosts are the rank's new rows, by their old numbers. */
  readonly route: Halo
}

/** Moves the rows to another partition, in the same order. */
export function recut(A: Slab, partition: Partition, ranks: Communicator): Move {
  const [firstRow, endRow] = partition.rangeOf(ranks.rank)
  const wanted = identityOrder(endRow - firstRow).map((row) => firstRow + row)
  const route = haloOf(wanted, A.partition, ranks)
  return { slab: { ...fetchRows(route, A), firstRow, partition }, route }
}

/**
 * Moves each row to the rank that `owners` names. Rows keep their order there, and the unknowns are renumbered to
 * match.
 */
export async function reassign(A: Slab, owners: Int32Array, ranks: Communicator, pacer: Pacer): Promise<Move> {
  const counts = new Float64Array(ranks.size)
  for (const owner of owners) counts[owner]++
  const cursors = startsOf(counts)
  const sent = new Int32Array(A.rows)
  for (let row = 0; row < A.rows; row++) sent[cursors[owners[row]]++] = row
  const leaving = sent.map((row) => A.firstRow + row)
  const { list: ghosts, sources, targets } = exchangeLists(leaving, counts, ranks)
  const route = { communicator: ranks, ghosts, sources, sent, targets }
  const partition = new Partition([...startsOf(ranks.sum(counts))])
  const [firstRow] = partition.rangeOf(ranks.rank)

  const [arrived, answers] = [ghosts.map((_, row) => firstRow + row), new Int32Array(A.rows)]
  ranks.transfer(messagesOf(sources, arrived), messagesOf(targets, answers))()
  const places = new Int32Array(A.rows)
  for (let at = 0; at < A.rows; at++) places[sent[at]] = answers[at]

  const moved = fetchRows(route, { ...A, colIdx: await renumbered(A, places, ranks, pacer) })
  return { slab: { ...(await canonicalRows(moved, pacer)), firstRow, partition }, route }
}

/** The columns of A's entries, given the new number of each rank's own. */
async function renumbered(A: Slab, places: Int32Array, ranks: Communicator, pacer: Pacer): Promise<Int32Array> {
  const own = A.partition.rangeOf(ranks.rank)
  const numbering = new Numbering(own, columnsOutside([A], own, 1))
  const known = numbering.join(places, fetchValues(haloOf(numbering.ghosts, A.partition, ranks), places))
  const colIdx = new Int32Array(A.colIdx.length)
  await pacer.inSlices(colIdx.length, (begin, end) => {
    for (let k = begin; k < end; k++) colIdx[k] = known[numbering.localOf(A.colIdx[k])]
  })
  return colIdx
}
