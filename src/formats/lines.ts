import { errorAt, type Place } from './messages.js'
import type { ByteSource } from './source.js'

const LF = 0x0a
const CR = 0x0d

const LONGEST_LINE = 1 << 20

const decoder = new TextDecoder()

const isBreak = (byte: number): boolean => byte === LF || byte === CR

/** Cuts a source into lines that end in LF, CRLF or CR. As a `Place`, it is the line that was consumed last. */
export class Lines implements Place {
  readonly name: string
  line = 0

  /** Whole lines, each with its line break. Those before `offset` are consumed. */
  private block: Buffer = Buffer.alloc(0)
  private offset = 0
  /** The start of the line after the block. */
  private unfinished: Buffer = Buffer.alloc(0)

  constructor(private readonly source: ByteSource) {
    this.name = source.name
  }

  /** The next line without the blanks around it, or undefined at the end. */
  async next(longest?: number): Promise<string | undefined> {
    return (await this.fill(longest)) ? this.take() : undefined
  }

  /** Makes sure that a line is at hand, unless the source has ended. */
  async fill(longest = LONGEST_LINE): Promise<boolean> {
    while (this.offset === this.block.length) {
      const block = await this.readBlock(longest)
      if (!block) return false
      const endsSplitBreak = this.block.at(-1) === CR && block[0] === LF
      this.block = block
      this.offset = endsSplitBreak ? 1 : 0
    }
    return true
  }

  /** The bytes of the lines at hand. */
  atHand(): Buffer {
    return this.block.subarray(this.offset)
  }

  get bytesAtHand(): number {
    return this.block.length - this.offset
  }

  /** Consumes a line that is at hand. */
  take(): string {
    const { block, offset } = this
    let end = offset
    while (!isBreak(block[end])) end++
    this.skip(1, end - offset + (block[end] === CR && block[end + 1] === LF ? 2 : 1))
    return end === offset ? '' : decoder.decode(block.subarray(offset, end)).trim()
  }

  /** Consumes lines that the caller has read from `atHand`. */
  skip(lines: number, bytes: number): void {
    this.line += lines
    this.offset += bytes
  }

  private async readBlock(longest: number): Promise<Buffer | undefined> {
    const parts = [this.unfinished]
    for (let length = this.unfinished.length; length <= longest; ) {
      const chunk = await this.source.read()
      const end = chunk.findLastIndex(isBreak) + 1
      this.unfinished = chunk.subarray(end)
      if (end > 0) return Buffer.concat([...parts, chunk.subarray(0, end)])
      if (!chunk.length) return length ? Buffer.concat([...parts, Buffer.of(LF)]) : undefined
      parts.push(chunk)
      length += chunk.length
    }
    throw errorAt({ name: this.name, line: this.line + 1 }, `the line is longer than the limit of ${longest} bytes.`)
  }
}
