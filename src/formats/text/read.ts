// Decides what a table of numbers stands for. Where it could be two things, it names both and the flag for each.
import type { Contents, Data, Dense, Request } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { counted, errorAt, quote } from '../messages.js'
import { wordsOf } from './cells.js'
import { readDense, readIndexed, readSized, unwrapped } from './columns.js'
import { nodeNumbers, refuseNodeNumbers } from './doubts.js'
import { numbersLines } from './indices.js'
import { readTable } from './read-table.js'
import { withoutRowNames } from './row-names.js'
import type { Row } from './sample.js'
import { refuseSizeLine } from './size-line.js'
import { cellAt, flagFor, isIndex, type Table } from './table.js'
import { refuseDamagedLine, refuseOtherOrder } from './titles.js'
import { readTriplets } from './triplets.js'

const GROUPED_THOUSANDS = /^[+-]?[1-9]\d{0,2}(?:(?:,|[^\S\t])\d{3})+(?:[.,]\d+)?$/
const EMPTY_LAST_CELL = /[,;]\s*(?:"")?$/

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const table = await readTable(source, request)
  if (!table.sizeLine) refuseDamagedLine(table.sample)
  return { main: await interpret(withoutRowNames(table)) }
}

function interpret(table: Table): Promise<Data> {
  const { request, sizeLine } = table
  if (sizeLine) return sizeLine.sizes.length === 3 ? readTriplets(table) : readSized(table, sizeLine)
  if (request.format === 'triplets') return readTriplets(table)
  if (request.format === 'indexed') return readIndexed(table)
  if (request.format === 'dense') return readDense(table, false)
  if (request.wants === 'vectors') return guessVectors(table)
  refuseOtherOrder(table)
  refuseMissingValues(table)
  return holdsTriplets(table) ? readTriplets(table) : guessDense(table)
}

/** Empty cells at a line's end are dropped, so triplets whose values are all empty would pass for a complex vector. */
function refuseMissingValues(table: Table): void {
  const { rows, cols, request, sample } = table
  if (cols !== 2 || sample.label === 'columns' || sample.label === 'parts') return
  const lacksValue = ({ content }: Row, row: number) =>
    EMPTY_LAST_CELL.test(content) && isIndex(cellAt(table, row, 0)) && isIndex(cellAt(table, row, 1))
  // Without a header, two such lines are more likely a 2 × 2 matrix from a spreadsheet.
  if (!sample.label && (rows <= 2 || !sample.rows.every(lacksValue))) return
  throw errorAt(
    sample.rows[0],
    `${quote(sample.rows[0].content)} has a row and a column but no value, nor has any other line. Fill the values in, ` +
      `or give ${flagFor(request, 'triplets')} to take 1 for each. For a table of two columns, give ${flagFor(request, 'dense')}.`,
  )
}

function holdsTriplets(table: Table): boolean {
  const { rows, cols, request, sample } = table
  if (sample.label === 'columns' || sample.label === 'parts' || cols < 3 || cols > 5) return false
  const hasIndices = (count: number) =>
    sample.rows.every((_, row) => [0, 1, 2, 3].slice(0, count).every((column) => isIndex(cellAt(table, row, column))))
  if (cols === 5) {
    if (rows === 1 || rows === cols || !hasIndices(4)) return false
    throw errorAt(
      sample.rows[0],
      `${quote(sample.rows[0].content)} looks like the node, dof, node, dof, value that Abaqus writes, which is not read. ` +
        'Number the unknowns (node − 1) × dofs a node + dof, save "row column value", and give --symmetry symmetric ' +
        `if that is one triangle. For a table of five columns, give ${flagFor(request, 'dense')}.`,
    )
  }
  if (sample.label === 'triplets' || sample.label === 'complexTriplets') return true
  // One line of triplets is no matrix to speak of, but it is a vector.
  if (rows === 1 && request.wants === 'either') return false
  if (rows !== cols) return isIndex(cellAt(table, 0, 0)) && isIndex(cellAt(table, 0, 1))
  if (!hasIndices(2)) return false
  const flags = `${flagFor(request, 'triplets')} or ${flagFor(request, 'dense')}`
  throw errorAt(
    sample.rows[0],
    `these ${rows} lines may be triplets, or a dense ${rows} × ${cols} matrix. Give ${flags}.`,
  )
}

/** Where a matrix is wanted, or either. */
function guessDense(table: Table): Promise<Dense> {
  const { rows, cols, request, sample } = table
  const [first] = sample.rows
  const asItIs = flagFor(request, 'dense')
  if (sample.label === 'columns' || sample.label === 'parts') return readDense(table, false)
  if (cols > 1 && rows === cols + 1 && [0, 1].some((base) => headsColumns(table, base))) {
    throw errorAt(
      first,
      `this line counts the columns, so it may be a header. If it is, remove it; if not, give ${asItIs}.`,
    )
  }
  if (rows !== cols)
    return request.wants === 'either' || cols === rows + 1 ? guessVectors(table) : readDense(table, false)
  if (rows !== 2 || request.wants === 'matrix' || table.field === 'complex') return readDense(table, false)
  throw errorAt(
    first,
    `these 2 lines may be a 2 × 2 matrix, or a complex vector. Give ${asItIs}, or put "# re im" above them.`,
  )
}

function headsColumns(table: Table, base: number): boolean {
  return Array.from({ length: table.cols }).every((_, column) => cellAt(table, 0, column) === column + base)
}

async function guessVectors(table: Table): Promise<Dense> {
  const { rows, cols, request, sample } = table
  const { length } = request
  const [first] = sample.rows
  const isLabelled = sample.label === 'columns' || (sample.label === 'parts' && cols % 2 === 0)
  if (length !== undefined && table.endsShort) return unwrapped(table, length)
  if (isLabelled) return readDense(table, false)
  if (rows === 1 && length !== 1)
    return checkedLength(table, { rows: cols, cols: 1, field: table.field, values: table.values })

  const asItIs = flagFor(request, 'dense')
  if (cols === 1 && rows - 1 === length && first.content === String(length) && length > 1)
    return unwrapped(table, length, 1)
  refuseSizeLine(table)
  const asParts = cols === 2 ? ' If the two are real and imaginary parts, put the line "# re im" above them.' : ''
  if (cols > 1 && numbersLines(table, cols <= 3)) {
    const doubt = 'the first column counts the lines, so it may be row numbers (an index) rather than values.'
    const flags = `If it is, give ${flagFor(request, 'indexed')}; if not, ${asItIs}.`
    throw errorAt(first, `${doubt} ${flags}${asParts}`, 'bad-vector')
  }
  if (cols > 1 && sample.rows.every((row) => GROUPED_THOUSANDS.test(row.content))) {
    const doubt = `${quote(first.content)} may be one number with its thousands grouped.`
    throw errorAt(first, `${doubt} If it is, save it without grouping; if not, give ${asItIs}.${asParts}`)
  }
  if (rows !== length && rows * cols === length && isWrapped(table)) return unwrapped(table, length)
  if (rows === (length ?? rows)) refuseNodeNumbers(table, `${asItIs}.${asParts}`)
  return checkedLength(table, await readDense(table, true))
}

/** Full lines of a wrapped vector, unless they may be a table that has its number of cells by chance. */
function isWrapped(table: Table): boolean {
  const { cols, field, sample } = table
  const hasHeader = wordsOf(sample.titles.at(-1)?.content ?? '').length === cols
  const startsWithNodes = table.rows > 2 && nodeNumbers(table) && !table.values.every(Number.isInteger)
  return (cols > 2 || field === 'complex') && !hasHeader && !/[,;]/.test(sample.rows[0].content) && !startsWithNodes
}

/** Says what was skipped or guessed, since a mistyped first value passes for a title. */
function checkedLength(table: Table, vectors: Dense): Dense {
  const { source, request, sample } = table
  const { rows, cols, field } = vectors
  if (request.length === undefined || rows === request.length) return vectors
  const title = sample.titles.at(-1)
  const hints = [
    title && `Line ${title.line}, ${quote(title.content)}, was taken for a title.`,
    rows === request.length + 1 && `If line ${sample.rows[0].line} is a header, remove it.`,
    table.rows * table.cols === request.length &&
      `If the values fill line after line, put the line "${request.length}" above them.`,
    table.rows > 1 &&
      table.cols > 1 &&
      isIndex(cellAt(table, 0, 0)) &&
      `If the first column is an index, give ${flagFor(request, 'indexed')}.`,
  ]
  const found = counted(rows, cols > 1 ? 'row' : field === 'complex' ? 'complex value' : 'value')
  const cause = `the vector has ${found}, but the system needs ${request.length}.`
  throw errorAt(source, [cause, ...hints.filter(Boolean)].join(' '), 'size-mismatch')
}
