// Each rank's own rows of a matrix.
import type { Communicator } from '../../runtime/communicator.js'
import { type CsrShape, csrBytes, requireIndexable, withMemory } from '../assembly/memory.js'
import type { CsrMatrix } from '../types.js'
import { Census, evenPart, type Partition, type Ranks } from './partition.js'

/** A rank's rows of a matrix, counted from its first, with the columns of the whole. */
export interface Slab extends CsrMatrix {
  readonly firstRow: number
  readonly partition: Partition
}

/** A matrix of which any rows can be had without the others. */
export interface RowSource extends CsrShape {
  /** What messages call it. */
  readonly name: string
  lengths(begin: number, end: number): Promise<ArrayLike<number>>
  /** Every rank calls this once, with its own rows. */
  read(begin: number, end: number): Promise<CsrMatrix>
}

/** Refuses a matrix of which even a fair share is too large, before any time is spent on it. */
export function requireRoomAtRanks(shape: CsrShape, name: string, { size }: Communicator): void {
  requireIndexable({ ...shape, entries: 0 }, name)
  const share = { ...shape, rows: Math.ceil(shape.rows / size), entries: Math.ceil(shape.entries / size) }
  const subject = `${name}, at each of ${size} ranks,`
  requireIndexable(share, subject)
  withMemory(csrBytes(share), subject, () => {})
}

export async function takeRows(source: RowSource, ranks: Ranks): Promise<Slab> {
  requireRoomAtRanks(source, source.name, ranks.communicator)
  const census = new Census(source.rows, ranks)
  const [begin, end] = evenPart(source.rows, ranks.communicator)
  const lengths = await source.lengths(begin, end)
  for (let row = begin; row < end; row++) census.add(row, lengths[row - begin])
  const partition = census.partition()
  const [firstRow, endRow] = partition.rangeOf(ranks.communicator.rank)
  return { ...(await source.read(firstRow, endRow)), firstRow, partition }
}
