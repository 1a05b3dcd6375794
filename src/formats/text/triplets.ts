// `row column value` or `row column re im` on each line.
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { fromTriplets, requireRoom } from '../checks.js'
import { counted, errorAt } from '../messages.js'
import { refuseDecimalCommas } from './doubts.js'
import { fromZero, type IndexColumn, indexBase, indexColumn, numbersLines } from './indices.js'
import { sizeLineDoubt } from './size-line.js'
import { cellAt, flagFor, isIndex, sliceColumns, type Table } from './table.js'

export async function readTriplets(table: Table): Promise<CsrMatrix> {
  const { source, request, sizeLine } = table
  const parts = (table.cols - 2) * widthOf(table.field)
  if (parts < 0 || parts > 2) {
    const expected = 'a triplet is "row column value" or "row column re im"'
    throw errorAt(table.origin(0), `${expected}, but this line has ${counted(table.cols, 'cell')}.`)
  }
  if (table.sample.label !== 'complexTriplets') refuseDecimalCommas(table, 2, 'row,column,re,im')
  const axes = [0, 1].map((axis) => indexColumn(table, axis))
  if ((request.format ?? 'auto') === 'auto') refuseDoubts(table, axes)
  if (sizeLine && sizeLine.sizes[2] !== table.rows) {
    throw errorAt(sizeLine, `the size line declares ${sizeLine.sizes[2]} entries, but ${table.rows} follow.`)
  }

  const zeros = axes.filter(({ least }) => least === 0)
  const row = zeros[0]?.numbers.indexOf(0)
  const doubt = `there is a ${zeros[0] === axes[0] ? 'row 0 but no column 0' : 'column 0 but no row 0'}`
  const base = indexBase(table, zeros.length === 1 ? { row, doubt } : zeros.length === 2 ? 0 : 1)
  const [rows, cols] = sizeLine?.sizes ?? axes.map(({ greatest }) => greatest + 1 - base)
  const field = parts === 2 ? 'complex' : 'real'
  requireRoom({ rows, cols, field, entries: table.rows }, source, request)

  const all = parts === 0 ? new Float64Array(table.rows).fill(1) : sliceColumns(table, 2).values
  const last = table.rows - 1
  // MATLAB's spconvert takes the size from a last line `m n 0`.
  const isSizeRow = axes.every(({ numbers, greatest }) => numbers[last] === greatest) && !sizeLine
  const entries = isSizeRow && all.subarray(last * widthOf(field)).every((part) => part === 0) ? last : table.rows
  const rowIdx = (await fromZero(table, axes[0], 'row', rows, base)).subarray(0, entries)
  const colIdx = (await fromZero(table, axes[1], 'column', cols, base)).subarray(0, entries)
  return fromTriplets({ rows, cols, field, rowIdx, colIdx, values: all.subarray(0, entries * widthOf(field)) }, source)
}

function refuseDoubts(table: Table, axes: readonly IndexColumn[]): void {
  const [first] = table.sample.rows
  const asTheyAre = flagFor(table.request, 'triplets')
  if (startsWithSizes(table, axes)) throw sizeLineDoubt(first, table.request, asTheyAre)
  if (!startsWithCounter(table, axes)) return
  const doubt = 'the first column counts the lines, so it may be row numbers in front of "row column value".'
  throw errorAt(first, `${doubt} If it is, remove it; if the lines are "row column re im", give ${asTheyAre}.`)
}

/** A complex matrix that has one entry in each row counts its lines too, but then hardly has indices for real parts. */
function startsWithCounter(table: Table, [rows, columns]: readonly IndexColumn[]): boolean {
  if (table.cols !== 4 || table.sample.label === 'complexTriplets' || !numbersLines(table, false)) return false
  return (
    rows.numbers.some((row, at) => row !== columns.numbers[at]) &&
    rows.numbers.every((_, at) => isIndex(cellAt(table, at, 2)))
  )
}

/**
 * Whether the first line may be `rows columns entries`. Triplets in reverse order begin at the last position too, but
 * then the value is not their number, the position does not come again, and another entry is in that row or column.
 */
function startsWithSizes(table: Table, axes: readonly IndexColumn[]): boolean {
  if (table.cols !== 3 || table.rows === 1 || axes.some(({ numbers, greatest }) => numbers[0] < greatest)) return false
  const count = cellAt(table, 0, 2)
  if (!Number.isInteger(count) || count < 1) return false
  const [rows, columns] = axes.map(({ numbers }) => numbers)
  const comesAgain = rows.some((row, at) => at > 0 && row === rows[0] && columns[at] === columns[0])
  const standsAlone = axes.every(({ numbers }) => numbers.lastIndexOf(numbers[0]) === 0)
  return count === table.rows - 1 || comesAgain || standsAlone
}
