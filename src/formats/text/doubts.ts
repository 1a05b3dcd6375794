// Lines that read as numbers, but may have been meant otherwise.
import { errorAt, quote } from '../messages.js'
import { cellAt, flagFor, isIndex, type Table } from './table.js'

/** After `indices` cells, `4,5` is one value or two, unless a header has named them. */
export function refuseDecimalCommas(table: Table, indices: number, header: string): void {
  const { rows } = table.sample
  const line = new RegExp(`^(?:"?\\d+"?\\s*,\\s*){${indices}}[+-]?\\d+,\\d+(?:[de][+-]?\\d+)?[,\\s]*$`, 'i')
  if (table.cols !== indices + 2 || !rows.every(({ content }) => line.test(content))) return
  throw errorAt(
    rows[0],
    `${quote(rows[0].content)} may end in one number with a decimal comma, or in a real and an imaginary part. ` +
      `Write decimal points for the first, or put the line "${header}" above the numbers for the second.`,
  )
}

/** Whole numbers in front of the values are more likely the numbers of nodes than real parts, or a vector. */
export function refuseNodeNumbers(table: Table, otherwise: string): void {
  const { rows, request, sample } = table
  const nodes = nodeNumbers(table)
  if (!nodes) return
  const areRows = new Set(nodes).size === rows && nodes.every((node) => node <= (request.length ?? node))
  const advice = areRows
    ? `give ${flagFor(request, 'indexed')}`
    : 'leave one line for each row of the matrix, in order, and remove that column'
  const doubt = 'the first column may be node or row numbers (an index) rather than values.'
  throw errorAt(sample.rows[0], `${doubt} If it is, ${advice}; if not, ${otherwise}`, 'bad-vector')
}

export function nodeNumbers(table: Table): Float64Array | undefined {
  const { rows, cols, field, values } = table
  if (rows === 1 || cols === 1) return undefined
  const nodes = new Float64Array(rows)
  for (let row = 0; row < rows; row++) {
    nodes[row] = cellAt(table, row, 0)
    if (!isIndex(nodes[row]) || (field === 'complex' && values[2 * row * cols + 1] !== 0)) return undefined
  }
  const different = nodes.toSorted().filter((node, at, sorted) => node !== sorted[at - 1]).length
  const rise = nodes.every((node, row) => row === 0 || node > nodes[row - 1])
  // Among values that are all whole, only order, or the two columns of a list of loads, sets the first apart.
  const standOut = values.every(Number.isInteger) ? rise || (cols === 2 && different === rows) : 2 * different > rows
  return standOut ? nodes : undefined
}
