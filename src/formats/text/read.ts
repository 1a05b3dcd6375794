import type { Pacer } from '../../runtime/pacer.js'
import { type Field, type HostVector, widthOf } from '../../sparse/types.js'
import { Lines } from '../lines.js'
import { counted, errorAt, type Place, quote } from '../messages.js'
import type { DecimalMark } from '../numbers.js'
import { Records, readRecords } from '../records.js'
import type { ByteSource } from '../source.js'
import { wrongLength } from '../vector-shape.js'
import { cellsOf, contentOf, parseCell, partsOf } from './cells.js'
import { requireOneVector } from './columns.js'
import { type Dialect, dialectOf } from './dialect.js'
import { type Row, readSample, type Sample } from './sample.js'

/** Values past the expected length are counted for the message, but a pipe may never end. */
const MOST_SURPLUS = 1 << 24

/** A vector as plain text or CSV: a value or `re im` on each line, or all the values in one row. */
export async function readTextVector(source: ByteSource, length: number): Promise<HostVector> {
  const lines = new Lines(source)
  const sample = await readSample(lines, length)
  const dialect = dialectOf(sample, length)
  const cells = sample.rows.map((row) => cellsOf(row.content, dialect.separator))
  const isOneComplexValue = cells[0].length === 2 && (length === 1 || sample.labelsParts)
  if (cells.length === 1 && !isOneComplexValue) {
    if (cells[0].length !== length) throw lengthError(sample, counted(cells[0].length, 'value'), length)
    return parseRow(cells[0], sample.rows[0], dialect.decimalMark, source.pacer)
  }
  return readColumn(lines, sample, cells, dialect, length)
}

async function parseRow(cells: string[], row: Row, decimalMark: DecimalMark, pacer: Pacer): Promise<HostVector> {
  const field = fieldOf(cells)
  const values = new Float64Array(cells.length * widthOf(field))
  await pacer.inSlices(cells.length, (begin, end) => {
    for (let at = begin; at < end; at++) values.set(parseCell(cells[at], row, decimalMark), at * widthOf(field))
  })
  return { field, values }
}

async function readColumn(
  lines: Lines,
  sample: Sample,
  cells: string[][],
  dialect: Dialect,
  length: number,
): Promise<HostVector> {
  const columns = cells[0].length
  const field = columns === 2 ? 'complex' : fieldOf(cells.flat())
  const width = widthOf(field)
  const requireColumns = (found: string[], place: Place): void => {
    if (found.length === columns) return
    throw errorAt(
      place,
      `this line has ${counted(found.length, 'cell')}, but line ${sample.rows[0].line} has ${columns}.`,
    )
  }
  const parseCells = (found: string[], place: Place): number[] => {
    const parts = found.flatMap((cell) => parseCell(cell, place, dialect.decimalMark))
    requireColumns(found, place)
    if (parts.length > width) throw errorAt(place, `${quote(found.join(' '))} is not one ${field} value.`)
    return parts.length < width ? [...parts, 0] : parts
  }
  const parse = (text: string): number[] | undefined => {
    const content = contentOf(text)
    return content ? parseCells(cellsOf(content, dialect.separator), lines) : undefined
  }

  for (const [at, row] of sample.rows.entries()) requireColumns(cells[at], row)
  requireOneVector(sample, cells)
  const records = new Records(Math.max(length, cells.length), [], width)
  for (const [at, row] of sample.rows.entries()) records.push(parseCells(cells[at], row))
  await readRecords(lines, records, { ...dialect, parse })

  const surplus = new Records((await lines.fill()) ? MOST_SURPLUS : 0, [], width)
  await readRecords(lines, surplus, { ...dialect, parse })
  const count = records.count + surplus.count
  if (count === length) return { field, values: records.values }
  const found = counted(count, field === 'complex' ? 'complex value' : 'value')
  throw lengthError(sample, surplus.count === MOST_SURPLUS ? `at least ${found}` : found, length)
}

function fieldOf(cells: readonly string[]): Field {
  return cells.some((cell) => partsOf(cell).length === 2) ? 'complex' : 'real'
}

/** A mistyped first value passes for a title, so the message says what was skipped. */
function lengthError({ titles, rows }: Sample, found: string, length: number): Error {
  const title = titles.at(-1)
  const hint = title ? ` Line ${title.line}, ${quote(title.content)}, was taken for a title.` : ''
  return wrongLength({ name: rows[0].name }, found, length, hint)
}
