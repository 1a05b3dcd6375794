// Text or CSV as a table of numbers, before anything is made of them.
import { MAX_INDEX, widthOf } from '../../sparse/types.js'
import type { Origin } from '../checks.js'
import { expectDense } from '../containers/deflate.js'
import type { Dense, Request, TextLayout } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { counted, errorAt, type Place, quote } from '../messages.js'
import { Lines } from '../numbers/lines.js'
import { BYTES_PER_VALUE, numberIn, partsOf } from '../numbers/parse.js'
import { Records } from '../numbers/records.js'
import { readRecords } from '../numbers/scanner.js'
import { cellsOf, contentOf, parseCell, refuseCommonFactor, wordsOf } from './cells.js'
import { dialectOf } from './dialect.js'
import { type Row, readSample, type Sample } from './sample.js'

/** Lines past a vector's length are counted for the message, but a pipe may never end. */
const MOST_SURPLUS = 1 << 24

/** Its values lie row after row. */
export interface Table extends Dense {
  readonly source: ByteSource
  readonly request: Request
  readonly sample: Sample
  /** Of a row. */
  readonly origin: Origin
  /** The size line, which is no part of the table, if the request says that there is one, or it is a length. */
  readonly sizeLine?: Row & { readonly sizes: readonly number[] }
  /** Whether a short last line, padded here, brings the cells to the length of the vector that is wanted or declared. */
  readonly endsShort: boolean
}

/** The real part of a cell. */
export function cellAt({ cols, field, values }: Table, row: number, column: number): number {
  return values[(row * cols + column) * widthOf(field)]
}

/** The words that give a layout on the command line. */
export function flagFor({ formatFlag = '--format' }: Request, layout: TextLayout): string {
  return `${formatFlag} ${layout}`
}

export function sizeLineDoubt(row: Row, request: Request, otherwise: string): Error {
  const doubt = `${quote(row.content)} may be a size line, though there is no banner.`
  return errorAt(row, `${doubt} If it is, give ${flagFor(request, 'mtx')}; if not, ${otherwise}.`)
}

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
  const standsOut =
    cells.length > 1 && cells.slice(1).every((row) => row.length !== cols && row.length === cells[1].length)
  const wrappedLength =
    sizeLine?.sizes.length === 1
      ? sizeLine.sizes[0]
      : (request.format ?? 'auto') === 'auto' && dialect.separator === ' '
        ? length
        : undefined
  const completes = (row: number, count: number) => row > 0 && count < cols && row * cols + count === wrappedLength
  if (standsOut && !sizeLine && !(cells.length === 2 && completes(1, cells[1].length)) && sizesIn(sample.rows[0])) {
    throw sizeLineDoubt(sample.rows[0], request, `make it ${counted(cells[1].length, 'cell')} like the next${orCommas}`)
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

function withoutSizeLine(sample: Sample, request: Request): Pick<Table, 'sample' | 'sizeLine'> {
  const { format = 'auto' } = request
  const [first, ...rows] = sample.rows
  const sizes = sizesIn(first)
  // Triplets that never had a size line begin in the first row.
  if (format === 'auto' && sample.banner && sizes && sizes[0] > 1) {
    throw errorAt(
      sample.banner,
      `${quote(sample.banner.content)} looks like a damaged banner, above the size line ${quote(first.content)}. ` +
        `Make it begin with %%MatrixMarket and put it first, or give ${flagFor(request, 'mtx')}. If it is none, remove it.`,
    )
  }
  // Above lines of several values, one whole number can only be a length.
  const isLength =
    sizes?.length === 1 &&
    sizes[0] > 1 &&
    sizes[0] === (request.length ?? sizes[0]) &&
    request.wants !== 'matrix' &&
    /^[^,;]+\s/.test(rows[0]?.content ?? '')
  if (format !== 'mtx' && !(format === 'auto' && isLength)) return { sample }
  if (!sizes)
    throw errorAt(first, `with ${flagFor(request, 'mtx')}, a size line comes first, not ${quote(first.content)}.`)
  if (rows.length === 0) throw errorAt(first, 'the file ends after its size line.')
  return { sample: { ...sample, rows }, sizeLine: { ...first, sizes } }
}

/** One to three whole numbers, if that is what the line is. */
function sizesIn({ content }: Row): number[] | undefined {
  const sizes = wordsOf(content).map((word) => numberIn(word) ?? Number.NaN)
  return sizes.length <= 3 && sizes.every(isIndex) ? sizes : undefined
}

export function isIndex(value: number): boolean {
  return Number.isInteger(value) && value >= 0
}

/** The cells of the columns from `begin` on, row after row. */
export function sliceColumns(table: Table, begin: number): Dense {
  const { rows, cols, field } = table
  const width = widthOf(field)
  const size = (cols - begin) * width
  const values = new Float64Array(rows * size)
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < size; at++) values[row * size + at] = table.values[(row * cols + begin) * width + at]
  }
  return { rows, cols: cols - begin, field, values }
}
