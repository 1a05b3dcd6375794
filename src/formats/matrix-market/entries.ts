import type { Pacer } from '../../runtime/pacer.js'
import { csrBytes, requireIndexable, withMemory } from '../../sparse/assemble-memory.js'
import { type Triplets, widthOf } from '../../sparse/types.js'
import type { Lines } from '../lines.js'
import { counted, errorAt, quote } from '../messages.js'
import { numberIn, parseNumber } from '../numbers.js'
import { Records, readRecords } from '../records.js'
import type { ByteSource } from '../source.js'
import { type Header, holdsData, symmetryWord } from './header.js'
import { TriangleWatch } from './triangles.js'

const INDEX_NAMES = [[], ['index'], ['row', 'column']]
const VALUE_NAMES = [[], ['value'], ['real', 'imaginary']]

/** Reads the rest of the file, which must be exactly the entries that the header declares. */
export async function readEntries(source: ByteSource, lines: Lines, header: Header): Promise<Triplets> {
  const { entries, mirror, indexCount, valueCount, sizeLine } = header
  const { records, triplets } = allocate(source, header)
  const watch = mirror && indexCount === 2 ? new TriangleWatch(triplets.rowIdx, triplets.colIdx) : undefined
  const names = [...INDEX_NAMES[indexCount], ...VALUE_NAMES[valueCount]]
  const parse = (text: string) => (holdsData(text) ? parseEntry(text, names, records.extents, lines) : undefined)
  await readRecords(lines, records, { separator: ' ', decimalMark: '.', parse }, watch?.onRun)

  const declared = `the ${counted(entries, 'entry', 'entries')} that line ${sizeLine} declares`
  if (records.count < entries) throw errorAt(lines, `the file ends after ${records.count} of ${declared}.`)
  for (let text = await lines.next(); text !== undefined; text = await lines.next()) {
    if (holdsData(text)) throw errorAt(lines, `the file goes on after ${declared}, with ${quote(text)}.`)
  }

  if (valueCount === 0) await source.pacer.inSlices(entries, (begin, end) => triplets.values.fill(1, begin, end))
  if (indexCount === 0) await numberByColumns(triplets, header, source.pacer)
  const pair = await watch?.findPair(triplets, source.pacer)
  if (pair) {
    throw errorAt(
      { name: source.name, line: pair.line },
      `a ${symmetryWord(mirror)} file lists one triangle, but this one has both (${pair.row}, ${pair.column}) and ` +
        `(${pair.column}, ${pair.row}). If it lists the whole matrix, change its banner to "general"; ` +
        'if not, remove one triangle.',
    )
  }
  return triplets
}

/** The records, and triplets that share their arrays. A header is doubted before any memory is taken on its word. */
function allocate(source: ByteSource, header: Header): { records: Records; triplets: Triplets } {
  const { rows, cols, entries, field, mirror, indexCount, valueCount, sizeLine } = header
  // Each number takes at least a digit and a separator.
  if (2 * entries * (indexCount + valueCount) > source.mostBytes) {
    const cause = `${entries} entries are declared, but the file ends after ${source.mostBytes} bytes, too few for them.`
    throw errorAt({ name: source.name, line: sizeLine }, cause)
  }
  const subject = `${source.name}, line ${sizeLine}: the matrix`
  requireIndexable(header, subject)
  const assembled = mirror ? Math.max(entries, 2 * entries - rows) : entries
  const bytes = (8 + 8 * widthOf(field)) * entries + csrBytes({ ...header, entries: assembled })
  return withMemory(bytes, subject, () => {
    const records = new Records(entries, [rows, cols].slice(0, indexCount), valueCount)
    const [rowIdx = new Int32Array(entries), colIdx = new Int32Array(entries)] = records.indices
    const values = valueCount === 0 ? new Float64Array(entries) : records.values
    return { records, triplets: { rows, cols, field, rowIdx, colIdx, values } }
  })
}

function parseEntry(text: string, names: readonly string[], extents: readonly number[], lines: Lines): number[] {
  const tokens = text.split(/\s+/)
  if (tokens.length !== names.length) {
    throw errorAt(lines, `under this banner an entry is "${names.join(' ')}", but the line is ${quote(text)}.`)
  }
  return tokens.map((token, column) =>
    column < extents.length ? parseIndex(token, names[column], extents[column], lines) : parseNumber(token, lines),
  )
}

function parseIndex(token: string, name: string, extent: number, lines: Lines): number {
  const index = numberIn(token)
  if (index === undefined || !Number.isInteger(index)) {
    throw errorAt(lines, `the ${name} ${quote(token)} is not a whole number.`)
  }
  if (index >= 1 && index <= extent) return index
  const hint = index === 0 ? ' Matrix Market counts from 1.' : ''
  throw errorAt(lines, `the ${name} ${quote(token)} is outside 1 to ${extent}.${hint}`)
}

/** Gives an array's values their positions: down each column, from the top or from the diagonal. */
async function numberByColumns({ rowIdx, colIdx }: Triplets, { rows, mirror }: Header, pacer: Pacer): Promise<void> {
  const firstRowOf = (column: number) => (mirror ? column + Number(mirror === 'skew') : 0)
  let column = 0
  let row = firstRowOf(column)
  await pacer.inSlices(rowIdx.length, (begin, end) => {
    for (let entry = begin; entry < end; entry++) {
      rowIdx[entry] = row
      colIdx[entry] = column
      if (++row === rows) row = firstRowOf(++column)
    }
  })
}
