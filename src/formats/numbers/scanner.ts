// From lines to records. The kernel takes the plain lines, on several threads, and the host the odd ones between.
import { copyBytes } from '../../runtime/bytes.js'
import { prepareToFill } from '../../runtime/huge-pages.js'
import { Pool } from '../../runtime/pool.js'
import { wasmModule } from '../../runtime/wasm.js'
import { endOfLines, type Lines, MOST_THREADS, SHARE_BYTES } from './lines.js'
import { BATCH, FREE, INDICES, kernelMemory, VALUES } from './memory.js'
import type { DecimalMark } from './parse.js'
import type { Records } from './records.js'

/** Less text than this is not worth a thread. */
const LEAST_SHARE = 1 << 17
/** So many will outlast the start of a thread. */
const MANY_VALUES = 1 << 21
/** How many lines the host reads between two looks at the signal. */
const HOST_LINES = 1 << 14

const AREA_BYTES = VALUES + 2 * 8 * BATCH
const TEXT = FREE + MOST_THREADS * AREA_BYTES
const TEXT_BYTES = MOST_THREADS * SHARE_BYTES

export interface RecordSyntax {
  /** A space stands for any run of spaces and tabs. */
  readonly separator: ' ' | ',' | ';'
  readonly decimalMark: DecimalMark
  /** Keeps every line from the kernel, where a line that looks plain means something else. */
  readonly hostOnly?: boolean
  /** Has the kernel take brackets, commas and colons for blanks. */
  readonly punctuated?: boolean
  /** Reads a line that the kernel left: its numbers, undefined if it holds no record, or an error thrown. */
  parse(text: string): readonly number[] | undefined
  /** Whether such a line ends the records. It is then left unread. */
  isEnd?(text: string): boolean
}

/** One memory serves the whole process, so nothing in it may be relied on across an `await`. */
let memory: WebAssembly.Memory | undefined

/** Appends records until they are full, or the text or their part of it ends. */
export async function readRecords(lines: Lines, records: Records, syntax: RecordSyntax): Promise<void> {
  // The reciprocal of a power below 2⁶⁴ is rounded up, so that a quotient which is exact does not come out just short.
  memory ??= kernelMemory(
    { bytes: TEXT + TEXT_BYTES + 16, shared: true },
    (exponent) => exponent >= -27 && exponent < 0,
  )
  const pool = new Pool({ text: () => wasmModule('scan') }, memory, lines.threads)
  const scanner = new Scanner(pool, memory.buffer, lines, records, syntax)
  try {
    if (records.values.length >= MANY_VALUES) void pool.startWorkers(lines.threads)
    await prepareToFill([records.values, ...records.indices])
    while (!scanner.ended && records.count < records.capacity && (await lines.fill())) {
      scanner.readLinesAtHand()
      await lines.pacer.checkpoint()
    }
  } finally {
    pool.close()
  }
}

class Scanner {
  ended = false
  private readonly kernel: number

  constructor(
    private readonly pool: Pool,
    private readonly buffer: ArrayBuffer,
    private readonly lines: Lines,
    private readonly records: Records,
    private readonly syntax: RecordSyntax,
  ) {
    this.kernel = pool.find('text.scan')
  }

  readLinesAtHand(): void {
    const { pool, kernel, lines, records } = this
    const bounds = this.stage()
    // A line may be longer than the kernel's memory.
    if (bounds[0] === bounds.at(-1)) {
      this.readOnHost()
      return
    }
    if (this.syntax.punctuated) pool.run(pool.find('text.blankPunctuation'), bounds, [])
    pool.run(kernel, bounds, this.kernelArguments())

    const end = TEXT + lines.bytesAtHand
    const position = () => end - lines.bytesAtHand
    let hostLines = 0
    for (let part = 0; part + 1 < bounds.length; part++) {
      let scanned = this.resultOf(part)[0] <= records.capacity - records.count
      while (position() < bounds[part + 1]) {
        if (this.ended || records.count === records.capacity || hostLines === HOST_LINES) return
        // This uses the area of part 0, which has been emptied by now.
        if (!scanned) pool.runHere(kernel, position(), bounds[part + 1], this.kernelArguments())
        if (!this.collect(scanned ? part : 0, position())) {
          this.readOnHost()
          hostLines++
        }
        scanned = false
      }
    }
  }

  /** Copies whole lines to the kernel's memory, and returns the bounds of each thread's share. */
  private stage(): number[] {
    const text = this.lines.atHand()
    const length = text.length <= TEXT_BYTES ? text.length : endOfLines(text, TEXT_BYTES)
    copyBytes(text.subarray(0, length), this.buffer, TEXT)
    const parts = Math.max(1, Math.min(this.lines.threads, Math.floor(length / LEAST_SHARE)))
    const starts = Array.from({ length: parts }, (_, part) => endOfLines(text, Math.floor((length * part) / parts)))
    return [...starts, length].map((offset) => TEXT + offset)
  }

  private kernelArguments(): number[] {
    const { capacity, count, extents, valueCount, base } = this.records
    const { separator, decimalMark, hostOnly } = this.syntax
    const limit = hostOnly ? 0 : Math.min(capacity - count, BATCH, Math.floor((2 * BATCH) / valueCount))
    const [rows = 0, cols = 0] = extents
    const marks = [separator.charCodeAt(0), decimalMark.charCodeAt(0)]
    return [FREE, AREA_BYTES, limit, extents.length, valueCount, rows, cols, base, ...marks]
  }

  /** How many records the kernel took, and where it stopped. */
  private resultOf(part: number): Uint32Array {
    return new Uint32Array(this.buffer, FREE + part * AREA_BYTES, 2)
  }

  /** Appends the records that the kernel found from `begin` on, and tells whether there were any. */
  private collect(part: number, begin: number): boolean {
    const { buffer, lines, records } = this
    const [count, stop] = this.resultOf(part)
    if (count === 0) return false
    const copy = (offset: number, target: ArrayBufferView, size: number): void => {
      copyBytes(
        new Uint8Array(buffer, FREE + part * AREA_BYTES + offset, count * size),
        target.buffer,
        records.count * size,
      )
    }
    for (const [column, target] of records.indices.entries()) copy(INDICES + 4 * BATCH * column, target, 4)
    copy(VALUES, records.values, 8 * records.valueCount)
    records.advance(count, lines.line + 1)
    lines.skip(count, stop - begin)
    return true
  }

  private readOnHost(): void {
    const { lines, records, syntax } = this
    const text = lines.take()
    if (syntax.isEnd?.(text)) {
      this.ended = true
      lines.putBack()
      return
    }
    const fields = syntax.parse(text)
    if (fields) records.push(fields, lines.line)
  }
}
