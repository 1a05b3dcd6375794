// Zip archives after PKWARE's APPNOTE.TXT, with the Zip64 extension.
import { crc32 } from 'node:zlib'
import { Cursor } from '../binary/cursor.js'
import { pack } from '../binary/pack.js'
import { ByteSource, type Stored, type Supply } from '../io/source.js'
import { errorAt, printable } from '../messages.js'
import { inflate } from './deflate.js'

const SIGNATURES = { member: 0x04034b50, entry: 0x02014b50, end: 0x06054b50, end64: 0x06064b50, locator: 0x07064b50 }
const END_BYTES = 22
const LOCATOR_BYTES = 20
const LONGEST_COMMENT = 0xffff
const MOST_MEMBERS = 10_000
/** In a 32-bit field: the value is in the Zip64 record. */
const WIDE = 0xffffffff
const ZIP64_VERSION = 45
const STORED = 0
const DEFLATED = 8
const JANUARY_1980 = 0x21

/** Each call reads the member from its start. Its checksum is tested when its last byte is read. */
export type ZipMembers = Map<string, () => Promise<ByteSource>>

export async function zipMembers(source: ByteSource): Promise<ZipMembers> {
  const file = await source.stored()
  const { count, start } = await findDirectory(file, source)
  if (count > MOST_MEMBERS) throw errorAt(source, `a zip archive may have ${MOST_MEMBERS} members.`, 'too-large')
  const directory = new Cursor(file.part(start))
  const members: ZipMembers = new Map()
  for (let index = 0; index < count; index++) {
    const entry = await directory.bytes(46, 'zip directory')
    if (entry.readUInt32LE(0) !== SIGNATURES.entry) throw errorAt(source, 'the zip directory is damaged.')
    const path = (await directory.bytes(entry.readUInt16LE(28), 'zip directory')).toString()
    const wide = wideFields(await directory.bytes(entry.readUInt16LE(30), 'zip directory'))
    await directory.skip(entry.readUInt16LE(32), 'zip directory')
    const [size, packedSize, offset] = [24, 20, 42]
      .map((at) => entry.readUInt32LE(at))
      .map((value) => (value === WIDE ? (wide.shift() ?? WIDE) : value))

    members.set(path, async () => {
      const name = `${source.name}(${printable(path)})`
      const method = entry.readUInt16LE(10)
      if (entry[8] & 1 || (method !== STORED && method !== DEFLATED)) {
        throw errorAt({ name }, 'it is encrypted, or compressed by another method than deflate.')
      }
      const header = await new Cursor(file.part(offset)).bytes(30, 'zip header')
      const begin = offset + header.length + header.readUInt16LE(26) + header.readUInt16LE(28)
      const packed = file.part(begin, begin + packedSize, name)
      return summed(method === STORED ? packed : inflate(packed, 'zip'), size, entry.readUInt32LE(16))
    })
  }
  return members
}

async function findDirectory(file: Stored, source: ByteSource): Promise<{ count: number; start: number }> {
  const length = Math.min(file.length, LOCATOR_BYTES + END_BYTES + LONGEST_COMMENT)
  const tail = await new Cursor(file.part(file.length - length)).bytes(length, 'zip directory')
  const end = tail.lastIndexOf(pack('little', ['u4', SIGNATURES.end]), -END_BYTES)
  if (end < LOCATOR_BYTES) throw errorAt(source, 'the zip archive is truncated: it has no directory at its end.')
  if (tail.readUInt32LE(end - LOCATOR_BYTES) !== SIGNATURES.locator) {
    return { count: tail.readUInt16LE(end + 10), start: tail.readUInt32LE(end + 16) }
  }
  const end64 = await new Cursor(file.part(Number(tail.readBigUInt64LE(end - 12)))).bytes(56, 'zip directory')
  return { count: Number(end64.readBigUInt64LE(32)), start: Number(end64.readBigUInt64LE(48)) }
}

/** The numbers of the Zip64 record among an entry's extra fields. */
function wideFields(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue
    const record = extra.subarray(at + 4, at + 4 + extra.readUInt16LE(at + 2))
    return Array.from({ length: record.length >> 3 }, (_, field) => Number(record.readBigUInt64LE(8 * field)))
  }
  return []
}

function summed(content: ByteSource, size: number, expected: number): ByteSource {
  const member = content.section(size)
  let sum = 0
  const supply: Supply = async (target) => {
    const count = await member.readInto(target)
    if (count > 0) sum = crc32(target.subarray(0, count), sum)
    const ended = count < target.length || member.position === size
    if (ended && sum !== expected) throw errorAt(content, 'the zip data is damaged (wrong checksum).')
    return count
  }
  return new ByteSource(member.name, member.mostBytes, member.session, supply)
}

/** An archive without compression. Each member is gone through twice, since its header holds its size and sum. */
export function* zipChunks(members: Record<string, () => Iterable<Uint8Array>>): Generator<Uint8Array> {
  const entries: Buffer[] = []
  let offset = 0
  for (const [path, chunks] of Object.entries(members)) {
    let size = 0
    let sum = 0
    for (const chunk of chunks()) {
      size += chunk.length
      if (chunk.length > 0) sum = crc32(chunk, sum)
      yield new Uint8Array() // Lets the writer look at the signal.
    }
    const name = Buffer.from(path)
    const common = (extra: Buffer) =>
      pack(
        'little',
        ['u2', ZIP64_VERSION, 0, STORED, 0, JANUARY_1980],
        ['u4', sum, WIDE, WIDE],
        ['u2', name.length, extra.length],
      )
    const sizes = pack('little', ['u2', 1, 16], ['u8', size, size])
    const header = Buffer.concat([pack('little', ['u4', SIGNATURES.member]), common(sizes), name, sizes])
    yield header
    yield* chunks()
    const placed = pack('little', ['u2', 1, 24], ['u8', size, size, offset])
    const start = pack('little', ['u4', SIGNATURES.entry], ['u2', ZIP64_VERSION])
    entries.push(Buffer.concat([start, common(placed), pack('little', ['u2', 0, 0, 0], ['u4', 0, WIDE]), name, placed]))
    offset += header.length + size
  }
  const directory = Buffer.concat(entries)
  const count = entries.length
  yield directory
  yield pack('little', ['u4', SIGNATURES.end64], ['u8', 44], ['u2', ZIP64_VERSION, ZIP64_VERSION], ['u4', 0, 0])
  yield pack('little', ['u8', count, count, directory.length, offset])
  yield pack('little', ['u4', SIGNATURES.locator, 0], ['u8', offset + directory.length], ['u4', 1])
  yield pack('little', ['u4', SIGNATURES.end], ['u2', 0, 0, count, count], ['u4', directory.length, WIDE], ['u2', 0])
}
