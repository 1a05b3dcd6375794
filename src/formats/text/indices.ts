// Columns of a table that hold indices.
import { checkedIndices } from '../checks.js'
import { errorAt } from '../messages.js'
import { cellAt, flagFor, isIndex, type Table } from './table.js'

export interface IndexColumn {
  readonly numbers: Float64Array
  readonly least: number
  readonly greatest: number
}

/** The cells of a column, which must be whole and not negative. */
export function indexColumn(table: Table, column: number): IndexColumn {
  const { rows } = table
  const numbers = new Float64Array(rows)
  let least = Number.POSITIVE_INFINITY
  let greatest = -1
  for (let row = 0; row < rows; row++) {
    const index = cellAt(table, row, column)
    if (!isIndex(index)) {
      const advice = `If the file holds values alone, give ${flagFor(table.request, 'dense')}.`
      throw errorAt(table.origin(row), `cell ${column + 1} should be an index, but is ${index}. ${advice}`)
    }
    numbers[row] = index
    least = Math.min(least, index)
    greatest = Math.max(greatest, index)
  }
  return { numbers, least, greatest }
}

/** What the request says, or else what is evident: a doubt is refused at the row where it shows. */
export function indexBase(table: Table, evident: 0 | 1 | { row: number; doubt: string }): number {
  const { indexBase: given = 'auto' } = table.request
  if (given !== 'auto') return given
  if (typeof evident === 'number') return evident
  const advice = 'Say where they start with --index-base 0 or --index-base 1.'
  throw errorAt(table.origin(evident.row), `the indices may count from 0 or from 1: ${evident.doubt}. ${advice}`)
}

export function fromZero(
  table: Table,
  { numbers }: IndexColumn,
  noun: string,
  extent: number,
  base: number,
): Promise<Int32Array> {
  return checkedIndices(numbers, { noun, extent, base, origin: table.origin }, table.source.pacer)
}

/** Whether the first column numbers the lines from 0 or 1: in order, or if `shuffled`, in any order. */
export function numbersLines(table: Table, shuffled: boolean): boolean {
  const { rows } = table
  return [0, 1].some((base) => {
    const seen = new Uint8Array(rows)
    for (let row = 0; row < rows; row++) {
      const index = cellAt(table, row, 0) - base
      if (seen[index] !== 0 || (!shuffled && index !== row)) return false
      seen[index] = 1
    }
    return true
  })
}
