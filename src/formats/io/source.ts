import type { Pacer } from '../../runtime/pacer.js'
import { withMemory } from '../../sparse/assembly/memory.js'

/** Few enough to get through between two looks at the signal. */
const STEP_BYTES = 1 << 22

/** Puts the next bytes at the start of `target`, and tells how many: none only at the end. */
export type Supply = (target: Uint8Array) => number | Promise<number>

/** What a file shares with everything that is read out of it. */
export interface Session {
  /** As the user gave it. */
  readonly path?: string
  readonly pacer: Pacer
  readonly threads: number
  /** Bytes that may be inflated on top of the usual limit. Inflating uses them up. */
  credit: number
  /** Destroyed when the file has been read. */
  readonly streams: { destroy(): void }[]
}

/** Content that can be read in any order. */
export interface Stored {
  readonly length: number
  /** Those of the bytes begin…end that exist. */
  part(begin: number, end?: number, name?: string): ByteSource
  /** Puts some of the bytes from a position within `length` at the start of `target`, and tells how many. */
  readAt(target: Uint8Array, position: number): number
}

/** The content of a file, a pipe or a member of an archive, to be read once from front to back. */
export class ByteSource {
  /** The bytes consumed so far. */
  position = 0
  private ahead: Buffer = Buffer.alloc(0)

  constructor(
    /** What messages call it. */
    readonly name: string,
    /** The content is no longer than this; Infinity for a pipe. */
    readonly mostBytes: number,
    readonly session: Session,
    private readonly supply: Supply,
    private readonly original?: Stored,
  ) {}

  get pacer(): Pacer {
    return this.session.pacer
  }

  /** The next `count` bytes, or fewer at the end, without consuming them. */
  async peek(count: number): Promise<Buffer> {
    if (this.ahead.length < count) {
      const more = Buffer.allocUnsafe(count - this.ahead.length)
      this.ahead = Buffer.concat([this.ahead, more.subarray(0, await this.draw(more))])
    }
    return this.ahead.subarray(0, count)
  }

  /** Fills `target`, or as much of it as the content can, and tells how much. */
  async readInto(target: Uint8Array): Promise<number> {
    const peeked = this.ahead.copy(target)
    this.ahead = this.ahead.subarray(peeked)
    const count = peeked + (await this.draw(target.subarray(peeked)))
    this.position += count
    return count
  }

  /** The rest, in fresh buffers that all but the last fill. */
  async *chunks(size = STEP_BYTES): AsyncGenerator<Buffer> {
    for (;;) {
      const chunk = Buffer.allocUnsafe(Math.min(size, this.mostBytes - this.position))
      const count = await this.readInto(chunk)
      if (count === 0) return
      yield chunk.subarray(0, count)
    }
  }

  /** Consumes the rest unseen. */
  async drain(): Promise<void> {
    for await (const _ of this.chunks());
  }

  /** The next `count` bytes as a source of their own, which consumes them from this one. */
  section(count: number, name = this.name): ByteSource {
    const end = Math.min(this.mostBytes, this.position + count)
    const supply: Supply = (target) => this.readInto(target.subarray(0, end - this.position))
    return new ByteSource(name, end - this.position, this.session, supply)
  }

  /** All of a source of which nothing is consumed yet. Only a plain file need not be copied to memory for that. */
  async stored(): Promise<Stored> {
    if (this.original) return this.original
    const pages: Buffer[] = []
    for await (const page of this.chunks()) {
      // What the bytes stand for will take at least as much again.
      withMemory(2 * this.position, this.name, () => pages.push(page))
    }
    return storedOf(this.name, this.position, this.session, (target, position) =>
      pages[Math.floor(position / STEP_BYTES)].copy(target, 0, position % STEP_BYTES),
    )
  }

  private async draw(target: Uint8Array): Promise<number> {
    let filled = 0
    while (filled < target.length) {
      await this.pacer.checkpoint()
      const count = await this.supply(target.subarray(filled, filled + STEP_BYTES))
      if (count === 0) break
      filled += count
    }
    return filled
  }
}

/** `readAt` is only ever asked for bytes within `length`. */
export function storedOf(
  name: string,
  length: number,
  session: Session,
  readAt: (target: Uint8Array, position: number) => number,
): Stored {
  const stored: Stored = {
    length,
    readAt,
    part(begin, end = length, partName = name) {
      const size = Math.max(0, Math.min(end, length) - begin)
      let done = 0
      const supply: Supply = (target) => {
        const count = done < size ? readAt(target.subarray(0, size - done), begin + done) : 0
        done += count
        return count
      }
      return new ByteSource(partName, size, session, supply, size === length ? stored : undefined)
    },
  }
  return stored
}

/** What follows the first `offset` bytes. */
export function storedFrom(whole: Stored, offset: number): Stored {
  const length = whole.length - offset
  return {
    length,
    part: (begin, end = length, name) => whole.part(offset + begin, offset + end, name),
    readAt: (target, position) => whole.readAt(target, offset + position),
  }
}

export function supplyFrom(chunks: AsyncIterator<Buffer>): Supply {
  let chunk: Buffer = Buffer.alloc(0)
  return async (target) => {
    while (chunk.length === 0) {
      const { done, value } = await chunks.next()
      if (done) return 0
      chunk = value
    }
    const count = chunk.copy(target)
    chunk = chunk.subarray(count)
    return count
  }
}
