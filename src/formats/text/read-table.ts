// Text or CSV into a table, of which the first lines decide the dialect, the columns and the field.
import { MAX_INDEX, widthOf } from '../../sparse/types.js'
import { expectDense } from '../containers/deflate.js'
import type { Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { counted, errorAt, type Place, quote } from '../messages.js'
import { Lines } from '../numbers/lines.js'
import { BYTES_PER_VALUE, partsOf } from '../numbers/parse.js'
import { Records } from '../numbers/records.js'
import { readRecords } from '../numbers/scanner.js'
import { cellsOf, contentOf, parseCell, refuseCommonFactor } from './cells.js'
import { dialectOf } from './dialect.js'
import { readSample } from './sample.js'
import { sizeLineDoubt, sizesIn, withoutSizeLine } from './size-line.js'
import type { Table } from './table.js'

/** Lines past a vector's length are counted for the message, but a pipe may never end. */
const MOST_SURPLUS = 1 << 24

export async function readTable(source: ByteSource, request: Request): Promise<Table> {
  const { wants, length } = request
  const lines = new Lines(source)
  if (wants !== 'matrix') lines.allowRow(length)
  expectDense(source, BYTES_PER_VALUE * (length ?? 0))
  const { sample, sizeLine } = withoutSizeLine(await readSample(lines), request)
  const dialect = dialectOf(sample, request)
  const cells = sample.rows.map((row) => cellsOf(row.content, dialect.separator))
  const cols = cells[0].length
  const mayBeDecimals = dialect.separator === ',' && !sample.rows.some(({ content }) => content.includes('.'))
  const orCommas = mayBeDecimals ? '. If there are decimal commas, write points for them' : ''
  const mayBeWrapped = (request.format ?? 'auto') === 'auto' && dialect.separator === ' '
  const wantedLength = mayBeWrapped ? length : undefined
  const wrappedLength = sizeLine?.sizes.length === 1 ? sizeLine.sizes[0] : wantedLength
  /** Whether `count` cells are the short last line of a vector that fills line after line. */
  const completes = (row: number, count: number) => row > 0 && count < cols && row * cols + count === wrappedLength

  const below = cells.slice(1).map((row) => row.length)
  const firstStandsOut = below.length > 0 && below.every((count) => count !== cols && count === below[0])
  const isTwoLineVector = below.length === 1 && completes(1, below[0])
  if (!sizeLine && firstStandsOut && !isTwoLineVector && sizesIn(sample.rows[0])) {
    throw sizeLineDoubt(sample.rows[0], request, `make it ${counted(below[0], 'cell')} like the next${orCommas}`)
  }

  const field = cells.some((row) => row.some((cell) => partsOf(cell).length === 2)) ? 'complex' : 'real'
  const width = widthOf(field)
  let shortLine: Error | undefined
  const parseCells = (found: readonly string[], place: Place): number[] => {
    const numbers: number[] = []
    for (const cell of found) {
      const parts = parseCell(cell, place, dialect.decimalMark)
      if (parts.length > width) throw errorAt(place, `${quote(cell)} is complex, but the values above it are real.`)
      for (let part = 0; part < width; part++) numbers.push(parts[part] ?? 0)
    }
    if (found.length === cols) return numbers
    const cause = `this line has ${counted(found.length, 'cell')}, but line ${sample.rows[0].line} has ${cols}`
    const mayWrap = found.length < cols && wants !== 'matrix' && dialect.separator === ' ' && !sizeLine
    const orWrapped = mayWrap ? '. If the values are one vector, put its length on a line above them' : ''
    const error = errorAt(place, `${cause}${orCommas}${orWrapped}.`)
    if (!completes(records.count, found.length)) throw error
    shortLine = error
    return numbers
  }
  const parse = (text: string): number[] | undefined => {
    const content = contentOf(text.trim())
    refuseCommonFactor(content, lines)
    return content ? parseCells(cellsOf(content, dialect.separator), lines) : undefined
  }

  let records = new Records(source.name, cells.length, [], cols * width)
  for (const [at, row] of sample.rows.entries()) records.push(parseCells(cells[at], row), row.line ?? 0)
  const most = length === undefined || request.format === 'triplets' ? MAX_INDEX : length + MOST_SURPLUS
  while (await lines.fill()) {
    if (records.count >= most) throw errorAt(lines, `there are more lines than the limit of ${most}.`, 'too-large')
    const expected = length !== undefined && cols <= 2 && records.count < length ? length + 1 : 0
    records = records.grown(Math.min(most, Math.max(2 * records.count, expected)))
    await readRecords(lines, records, { ...dialect, parse, hostOnly: field === 'complex' })
  }
  const { count: rows, origin } = records
  if (shortLine && (rows - 1) * cols >= (wrappedLength ?? 0)) throw shortLine
  const values = records.values.subarray(0, rows * cols * width)
  return { rows, cols, field, values, source, request, sample, origin, sizeLine, endsShort: shortLine !== undefined }
}
