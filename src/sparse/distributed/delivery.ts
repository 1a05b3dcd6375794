// From entries that lie at any rank to each rank's own rows.
import type { Communicator, Message } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { assembleOwned } from '../assembly/assemble.js'
import { allocateTriplets } from '../assembly/memory.js'
import { MIRROR_SIGNS } from '../assembly/scatter.js'
import { expandRows } from '../transforms.js'
import { type Mirror, type Triplets, widthOf } from '../types.js'
import { Census, type Partition, type Ranks, startsOf } from './partition.js'
import type { Slab } from './slab.js'

type Shape = Pick<Triplets, 'rows' | 'cols' | 'field'>

/** The slab's entries as those of the whole matrix. They share its arrays. */
export function entriesOf({ rowPtr, firstRow, partition, cols, field, colIdx, values }: Slab): Triplets {
  const rowIdx = expandRows(rowPtr)
  for (let entry = 0; entry < rowIdx.length; entry++) rowIdx[entry] += firstRow
  return { rows: partition.rows, cols, field, rowIdx, colIdx, values }
}

export function transposed(entries: Triplets): Triplets {
  return { ...entries, rows: entries.cols, cols: entries.rows, rowIdx: entries.colIdx, colIdx: entries.rowIdx }
}

export function allocateEntries({ rows, cols, field }: Shape, entries: number): Triplets {
  return allocateTriplets({ rows, cols, field, entries }, "One rank's share of the matrix")
}

/** Entries begin…end, in the same arrays. */
export function entriesAt(entries: Triplets, begin: number, end: number): Triplets {
  const width = widthOf(entries.field)
  const [rowIdx, colIdx] = [entries.rowIdx, entries.colIdx].map((indices) => indices.subarray(begin, end))
  return { ...entries, rowIdx, colIdx, values: entries.values.subarray(width * begin, width * end) }
}

/** The entries as messages to or from a rank. */
export function entryMessages(rank: number, { rowIdx, colIdx, values }: Triplets): Message[] {
  return [rowIdx, colIdx, values].map((data) => ({ rank, data }))
}

export interface Delivery {
  readonly mirror?: Mirror
  /** Without one, a new one is made that suits these entries. */
  readonly partition?: Partition
}

/**
 * Sends each entry to the rank that has its row. Repeated positions add up in the order of the ranks that they came
 * from, and there in the order given. There is at least one batch, if only for the shape.
 */
export async function deliver(
  batches: readonly Triplets[],
  ranks: Ranks,
  pacer: Pacer,
  delivery: Delivery = {},
): Promise<Slab> {
  const { communicator } = ranks
  const { mirror } = delivery
  const partition = delivery.partition ?? (await balance(batches, mirror, ranks, pacer))
  const outgoing = new Float64Array(communicator.size)
  await forEachRow(batches, mirror, pacer, (row) => outgoing[partition.ownerOf(row)]++)
  const received = await exchange(batches, mirror, partition, outgoing, communicator, pacer)

  const [firstRow, endRow] = partition.rangeOf(communicator.rank)
  const { rowIdx } = received
  for (let entry = 0; entry < rowIdx.length; entry++) rowIdx[entry] -= firstRow
  const matrix = await assembleOwned({ ...received, rows: endRow - firstRow, firstRow }, pacer)
  return { ...matrix, firstRow, partition }
}

async function balance(
  batches: readonly Triplets[],
  mirror: Mirror | undefined,
  ranks: Ranks,
  pacer: Pacer,
): Promise<Partition> {
  const census = new Census(batches[0].rows, ranks)
  await forEachRow(batches, mirror, pacer, (row) => census.add(row, 1))
  return census.partition()
}

async function forEachRow(
  batches: readonly Triplets[],
  mirror: Mirror | undefined,
  pacer: Pacer,
  visit: (row: number) => void,
): Promise<void> {
  for (const { rowIdx, colIdx } of batches) {
    await pacer.inSlices(rowIdx.length, (begin, end) => {
      for (let entry = begin; entry < end; entry++) {
        visit(rowIdx[entry])
        if (mirror && rowIdx[entry] !== colIdx[entry]) visit(colIdx[entry])
      }
    })
  }
}

/** This rank's own entries go straight to their place among those that it receives. */
async function exchange(
  batches: readonly Triplets[],
  mirror: Mirror | undefined,
  partition: Partition,
  outgoing: Float64Array,
  communicator: Communicator,
  pacer: Pacer,
): Promise<Triplets> {
  const { rank: own, size } = communicator
  const receivedAt = startsOf(communicator.swap(outgoing))
  const packedAt = startsOf(outgoing.with(own, 0))
  const [received, packed] = [receivedAt, packedAt].map((starts) => allocateEntries(batches[0], starts[size]))
  const cursors = packedAt.with(own, receivedAt[own])
  const complex = received.field === 'complex'
  const [realSign, imaginarySign] = MIRROR_SIGNS[mirror ?? 'symmetric']

  const place = (row: number, column: number, real: number, imaginary: number): void => {
    const owner = partition.ownerOf(row)
    const { rowIdx, colIdx, values } = owner === own ? received : packed
    const at = cursors[owner]++
    rowIdx[at] = row
    colIdx[at] = column
    values[complex ? 2 * at : at] = real
    if (complex) values[2 * at + 1] = imaginary
  }
  for (const { rowIdx, colIdx, values } of batches) {
    await pacer.inSlices(rowIdx.length, (begin, end) => {
      for (let entry = begin; entry < end; entry++) {
        const real = values[complex ? 2 * entry : entry]
        const imaginary = complex ? values[2 * entry + 1] : 0
        place(rowIdx[entry], colIdx[entry], real, imaginary)
        if (mirror && rowIdx[entry] !== colIdx[entry])
          place(colIdx[entry], rowIdx[entry], realSign * real, imaginarySign * imaginary)
      }
    })
  }

  const others = Array.from({ length: size }, (_, rank) => rank).filter((rank) => rank !== own)
  communicator.transfer(
    others.flatMap((rank) => entryMessages(rank, entriesAt(packed, packedAt[rank], packedAt[rank + 1]))),
    others.flatMap((rank) => entryMessages(rank, entriesAt(received, receivedAt[rank], receivedAt[rank + 1]))),
  )()
  return received
}
