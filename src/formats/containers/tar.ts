import { Cursor } from '../binary/cursor.js'
import type { ByteSource } from '../io/source.js'
import { errorAt, printable } from '../messages.js'

const BLOCK_BYTES = 512
const LONGEST_NAME = 1 << 16

/** The files of a tar archive in their order. What the caller leaves unread of each is skipped. */
export async function* tarFiles(source: ByteSource): AsyncGenerator<{ path: string; content: ByteSource }> {
  const cursor = new Cursor(source)
  /** What a header of its own has said about the next file. */
  let extended: { path?: string; size?: string } = {}
  for (;;) {
    const header = await cursor.bytes(BLOCK_BYTES, 'tar header')
    if (header.every((byte) => byte === 0)) break
    const text = (begin: number, length: number) => header.toString('utf8', begin, begin + length).split('\0')[0]
    const type = text(156, 1)
    const describesNext = type === 'L' || type === 'K' || type === 'x'
    // Beyond 8 GiB, the size is binary, or stands in a pax header.
    const own = header[124] === 0x80 ? header.readUIntBE(130, 6) : Number.parseInt(text(124, 12), 8)
    const size = describesNext ? own : Number(extended.size ?? own)
    if (!(size >= 0) || Number.parseInt(text(148, 8), 8) !== checksumOf(header)) {
      throw errorAt(source, 'a header of the tar archive is damaged.')
    }
    const end = source.position + BLOCK_BYTES * Math.ceil(size / BLOCK_BYTES)
    if (describesNext) {
      const record = size < LONGEST_NAME ? (await cursor.bytes(size, 'tar header')).toString() : ''
      if (type === 'L') extended.path = record.split('\0')[0]
      if (type === 'x')
        extended = { path: /^\d+ path=(.*)$/m.exec(record)?.[1], size: /^\d+ size=(\d+)$/m.exec(record)?.[1] }
    } else {
      const folder = text(257, 6) === 'ustar' ? text(345, 155) : ''
      const path = extended.path ?? (folder ? `${folder}/${text(0, 100)}` : text(0, 100))
      extended = {}
      if (type === '0' || type === '')
        yield { path, content: source.section(size, `${source.name}(${printable(path)})`) }
    }
    await cursor.skip(end - source.position, 'last file')
  }
  // Only at its end does gzip check its sum.
  await source.drain()
}

/** The field of the sum itself counts as eight spaces. */
function checksumOf(header: Buffer): number {
  return header.reduce((sum, byte, at) => sum + (at >= 148 && at < 156 ? 0x20 : byte), 0)
}
