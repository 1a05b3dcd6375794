import type { Pacer } from '../../runtime/pacer.js'
import type { ByteSource } from '../io/source.js'
import { errorAt, type Place } from '../messages.js'
import { BYTES_PER_VALUE } from './parse.js'

const LF = 0x0a
const CR = 0x0d

export const LONGEST_LINE = 1 << 20
const LONGEST_ROW = 1 << 28
/** A row or a vector of unknown length is allowed this many values on its line. */
const ROW_VALUES = 1 << 19

/** One thread's share of the lines at hand: it stays in cache, and is long beside the time to wake a thread. */
export const SHARE_BYTES = 1 << 20
/** Beyond these, the one thread that reads the file and gathers the numbers sets the pace. */
export const MOST_THREADS = 8
const FIRST_BYTES = 1 << 14

/** Lines without numbers may be this many, and nine more for each line with some. A full spreadsheet has 2²⁰. */
const MOST_IDLE = 2_000_000
const HAS_NUMBERS = /^[^%#!/\d]*\d/

const decoder = new TextDecoder()

export const isBreak = (byte: number): boolean => byte === LF || byte === CR

/** Where the last line that is sure to be whole ends, among the bytes before `limit`. A CR may yet get its LF. */
export function endOfLines(bytes: Uint8Array, limit: number): number {
  let end = bytes[limit - 1] === CR ? limit - 1 : limit
  while (end > 0 && !isBreak(bytes[end - 1])) end--
  return end
}

/** Cuts a source into lines that end in LF, CRLF or CR. As a `Place`, it is the line that was consumed last. */
export class Lines implements Place {
  readonly name: string
  readonly pacer: Pacer
  readonly threads: number
  line = 0

  /** Consumed lines up to `offset`, whole lines with their breaks up to `end`, and the start of one up to `filled`. */
  private buffer: Buffer = Buffer.alloc(0)
  private offset = 0
  private end = 0
  private filled = 0
  private ended = false
  /** Whether the last line was given the break that it lacked. */
  private mended = false
  private idle = 0
  private longest = LONGEST_LINE
  /** Where the line that was taken last began. */
  private taken = 0

  constructor(readonly source: ByteSource) {
    this.name = source.name
    this.pacer = source.pacer
    this.threads = Math.min(source.session.threads, MOST_THREADS)
  }

  /** Raises the limit on a line's length, so that it can hold this many values. */
  allowRow(values = ROW_VALUES): void {
    this.longest = Math.max(this.longest, Math.min(LONGEST_ROW, LONGEST_LINE + BYTES_PER_VALUE * values))
  }

  /** The next line without the blanks around it, or undefined at the end. */
  async next(): Promise<string | undefined> {
    if (this.line % 1024 === 0) await this.pacer.checkpoint()
    return (await this.fill()) ? this.take().trim() : undefined
  }

  /** Makes sure that a line is at hand, unless the source has ended. */
  async fill(): Promise<boolean> {
    while (this.offset === this.end && !this.ended) await this.refill()
    return this.offset < this.end
  }

  /** The bytes of the lines at hand. */
  atHand(): Buffer {
    return this.buffer.subarray(this.offset, this.end)
  }

  get bytesAtHand(): number {
    return this.end - this.offset
  }

  /** How many of the source's bytes have been consumed. */
  get position(): number {
    return this.source.position - Math.max(0, this.filled - this.offset - Number(this.mended))
  }

  /** Consumes a line that is at hand, blanks and all. */
  take(): string {
    const { buffer, offset } = this
    let end = offset
    while (!isBreak(buffer[end])) end++
    if (end - offset > this.longest) throw this.tooLong()
    this.taken = offset
    this.skip(1, end - offset + (buffer[end] === CR && end + 1 < this.end && buffer[end + 1] === LF ? 2 : 1))
    const text = end === offset ? '' : decoder.decode(buffer.subarray(offset, end))
    if (!HAS_NUMBERS.test(text) && ++this.idle > MOST_IDLE + 9 * (this.line - this.idle)) {
      throw errorAt(this, `there are more blank lines and comments than the limit of ${MOST_IDLE}.`, 'too-large')
    }
    return text
  }

  /** The text's last line, if it lacked its break and has been consumed. */
  get unendedLine(): string | undefined {
    if (!this.mended || this.offset < this.end) return undefined
    const bytes = this.buffer.subarray(0, this.end - 1)
    return decoder.decode(bytes.subarray(bytes.findLastIndex(isBreak) + 1)).trim() || undefined
  }

  /** Undoes `take` or `next`, directly after it. */
  putBack(): void {
    this.skip(-1, this.taken - this.offset)
  }

  /** Consumes the lines above the next one that holds this character, without decoding them. */
  async skipTo(character: string): Promise<void> {
    while (await this.fill()) {
      const bytes = this.atHand()
      const found = bytes.indexOf(character.charCodeAt(0))
      const end = found < 0 ? bytes.length : bytes.subarray(0, found).findLastIndex(isBreak) + 1
      let count = 0
      for (let at = 0; at < end; at++) if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) count++
      this.skip(count, end)
      if (found >= 0) return
    }
  }

  /** Consumes lines that the caller has read from `atHand`. */
  skip(lines: number, bytes: number): void {
    this.line += lines
    this.offset += bytes
  }

  /** The buffer starts small, for the sake of small files, and is then reused: fresh pages cost more than reading. */
  private async refill(): Promise<void> {
    const kept = this.filled - this.end
    if (kept > this.longest + 1) throw this.tooLong()
    const size = Math.max(FIRST_BYTES, Math.min(4 * this.buffer.length, this.threads * SHARE_BYTES), 2 * kept)
    const buffer = size > this.buffer.length ? Buffer.allocUnsafe(size) : this.buffer
    this.buffer.copy(buffer, 0, this.end, this.filled)
    this.buffer = buffer
    this.offset = 0
    this.filled = kept + (await this.source.readInto(buffer.subarray(kept)))
    this.ended = this.filled < buffer.length
    this.mended = this.ended && this.filled > 0 && !isBreak(buffer[this.filled - 1])
    if (this.mended) buffer[this.filled++] = LF
    this.end = this.ended ? this.filled : endOfLines(buffer, this.filled)
  }

  private tooLong(): Error {
    const cause = `the line is longer than the limit of ${this.longest} bytes.`
    return errorAt({ name: this.name, line: this.line + 1 }, cause)
  }
}
