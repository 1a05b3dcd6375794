import type { Lines } from './lines.js'
import type { DecimalMark } from './numbers.js'
import { scanner } from './scanner.js'

/** Columns of numbers read from text, a record a line: up to two indices, then up to two values. */
export class Records {
  count = 0
  /** Counted from 0. */
  readonly indices: readonly Int32Array[]
  /** Interleaved. */
  readonly values: Float64Array

  constructor(
    readonly capacity: number,
    /** For each index column, the largest index that it may hold when counting from 1. */
    readonly extents: readonly number[],
    readonly valueCount: number,
  ) {
    this.indices = extents.map(() => new Int32Array(capacity))
    this.values = new Float64Array(capacity * valueCount)
  }

  /** Appends the numbers of one line, whose indices count from 1. */
  push(fields: readonly number[]): void {
    const { indices, values, valueCount, count } = this
    for (let column = 0; column < indices.length; column++) indices[column][count] = fields[column] - 1
    for (let part = 0; part < valueCount; part++) values[count * valueCount + part] = fields[indices.length + part]
    this.count++
  }
}

export interface RecordSyntax {
  /** A space stands for any run of spaces and tabs. */
  readonly separator: ' ' | ',' | ';'
  readonly decimalMark: DecimalMark
  /** Reads a line that the kernel left: its numbers, undefined if it holds no record, or an error thrown. */
  parse(text: string): readonly number[] | undefined
}

/** Told that records begin…end came from consecutive lines, starting with `firstLine`. */
export type RunListener = (begin: number, end: number, firstLine: number) => void

/** Appends records until they are full or the text ends. */
export async function readRecords(
  lines: Lines,
  records: Records,
  syntax: RecordSyntax,
  onRun?: RunListener,
): Promise<void> {
  while (records.count < records.capacity && (await lines.fill())) readLinesAtHand(lines, records, syntax, onRun)
}

function readLinesAtHand(lines: Lines, records: Records, syntax: RecordSyntax, onRun?: RunListener): void {
  const { kernel, batch, text, indices, values } = scanner()
  const { capacity, extents, valueCount } = records
  const [rows = 0, cols = 0] = extents
  const marks = [syntax.separator, syntax.decimalMark].map((mark) => mark.charCodeAt(0))
  const layout = [extents.length, valueCount, rows, cols, ...marks]
  text.set(lines.atHand())
  const end = text.byteOffset + lines.bytesAtHand

  while (lines.bytesAtHand > 0 && records.count < capacity) {
    const first = records.count
    const firstLine = lines.line + 1
    const begin = end - lines.bytesAtHand
    const taken = kernel.scan(begin, end, Math.min(batch, capacity - first), ...layout)
    if (taken > 0) {
      for (const [column, target] of records.indices.entries()) target.set(indices[column].subarray(0, taken), first)
      records.values.set(values.subarray(0, taken * valueCount), first * valueCount)
      records.count += taken
      lines.skip(taken, kernel.stoppedAt() - begin)
    } else {
      const fields = syntax.parse(lines.take())
      if (!fields) continue
      records.push(fields)
    }
    onRun?.(first, records.count, firstLine)
  }
}
