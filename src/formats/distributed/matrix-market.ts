// A Matrix Market file of coordinates, read by many ranks.
import { type Communicator, firstOf, total } from '../../runtime/communicator.js'
import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { deliver, entriesAt } from '../../sparse/distributed/delivery.js'
import { evenPart, type Ranks } from '../../sparse/distributed/partition.js'
import { requireRoomAtRanks, type Slab } from '../../sparse/distributed/slab.js'
import { findMirroredPair } from '../../sparse/distributed/triangles.js'
import type { Triplets } from '../../sparse/types.js'
import { naming, requireFilled } from '../checks.js'
import type { Hints } from '../format.js'
import type { ByteSource, Stored } from '../io/source.js'
import { type Header, readHeader } from '../matrix-market/header.js'
import { readEntries, requireBytes, requireEnd } from '../matrix-market/read.js'
import { type Place, placeName } from '../messages.js'
import { isBreak, Lines, LONGEST_LINE } from '../numbers/lines.js'
import { listedTwice } from '../triangles.js'
import { type LocalEntries, scatterEntries } from './scatter.js'

const BANNER = /^(?:\xef\xbb\xbf)?[ \t]*%+MatrixMarket[ \t]+matrix[ \t]+coordinate\b/im

/** AmgX's line, or Lis's size line. Vectors may then follow the entries. */
const EXTENSION = /^[ \t]*(?:%%(?:AMGX|NVAMG)\b|\d+(?:[ \t]+\d+){4})/im

export async function listsEntries(source: ByteSource): Promise<boolean> {
  const head = (await source.peek(1 << 16)).toString('latin1')
  return BANNER.test(head) && !EXTENSION.test(head)
}

/**
 * Each rank parses an equal stretch of the file's bytes. None knows what line it is on, so if anything is wrong this
 * gives undefined, and leaves it to `scatterListed` to say what and where.
 */
export async function readStretch(file: Stored, communicator: Communicator): Promise<LocalEntries | undefined> {
  const lines = new Lines(file.part(0))
  const header = await readSoundHeader(lines, file.part(0), communicator)
  const first = lines.position
  const [begin, end] = await Promise.all(
    evenPart(file.length - first, communicator).map((at) => lineStartFrom(file, first + at)),
  )
  const expected = Math.ceil((1.05 * header.entries) / communicator.size) + 1
  const batches = await readBatches(new Lines(file.part(begin, end)), header, expected).catch((error: unknown) => {
    if (!(error instanceof KrylovError) || error.code === 'interrupted') throw error
  })
  const count = batches?.reduce((sum, { rowIdx }) => sum + rowIdx.length, 0) ?? Number.NaN
  return total(communicator, count) === header.entries && batches ? { batches, mirror: header.mirror } : undefined
}

/** At the first rank, which holds no more than two ranks' entries at a time. */
export async function scatterListed(source: ByteSource, communicator: Communicator): Promise<LocalEntries> {
  const lines = new Lines(source)
  const header = await readSoundHeader(lines, source, communicator)
  const local = await scatterEntries(communicator, header, async (begin, end) => {
    const batch = await readBatch(lines, header, end - begin)
    if (begin + batch.rowIdx.length < end) await requireEnd(lines, header, begin + batch.rowIdx.length)
    return batch
  })
  await requireEnd(lines, header, header.entries)
  return local
}

/** The rows of a file that declares a symmetry. Mirroring would count twice what it lists in both triangles. */
export async function slabOfListed(
  { batches, mirror }: LocalEntries,
  hints: Hints,
  ranks: Ranks,
  place: Place,
  pacer: Pacer,
): Promise<Slab> {
  const pair = firstOf(ranks.communicator, await naming(place, findMirroredPair(batches, ranks, pacer)))
  if (pair && (hints.symmetry ?? 'auto') === 'auto') throw listedTwice(place, mirror, pair.row + 1, pair.column + 1)
  return naming(place, deliver(batches, ranks, pacer, { mirror: pair ? undefined : mirror }))
}

async function readSoundHeader(lines: Lines, source: ByteSource, communicator: Communicator): Promise<Header> {
  const header = await readHeader(lines)
  requireBytes(header, lines, source)
  requireRoomAtRanks(header, `${placeName(lines)}: the matrix`, communicator)
  requireFilled(header, lines)
  return header
}

/** The first place at or after `offset` that follows a line break, or else the end of the file. */
async function lineStartFrom(file: Stored, offset: number): Promise<number> {
  const next = (await file.part(offset - 1).peek(LONGEST_LINE + 2)).findIndex(isBreak)
  return next < 0 ? file.length : offset + next
}

async function readBatches(lines: Lines, header: Header, size: number): Promise<Triplets[]> {
  const batches = [await readBatch(lines, header, size)]
  while (await lines.fill()) {
    if (batches.length * size > header.entries) throw new KrylovError('malformed-file', 'It has too many entries.')
    batches.push(await readBatch(lines, header, size))
  }
  return batches
}

async function readBatch(lines: Lines, header: Header, most: number): Promise<Triplets> {
  const { rows, cols, field, valueCount } = header
  const { indices, values: listed, count } = await readEntries(lines, header, most)
  const values = valueCount === 0 ? new Float64Array(count).fill(1) : listed
  return entriesAt({ rows, cols, field, rowIdx: indices[0], colIdx: indices[1], values }, 0, count)
}
