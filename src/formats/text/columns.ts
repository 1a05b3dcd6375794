import { errorAt } from '../messages.js'
import { numberIn } from '../numbers.js'
import { severalColumns } from '../vector-shape.js'
import type { Sample } from './sample.js'

/** Above two columns, this line settles that they are one complex vector. */
export const PARTS_LABEL = '# re im'

const PARTS_HINT = ` If the columns are real and imaginary parts, put the line "${PARTS_LABEL}" above them.`

export function countsRows(column: readonly (number | undefined)[]): boolean {
  return [0, 1].some((base) => column.every((value, row) => value === row + base))
}

/** Refuses lines of several cells, unless they are the two parts of a complex vector. */
export function requireOneVector({ titles, labelsParts, rows }: Sample, cells: readonly string[][]): void {
  const columns = cells[0].length
  if (columns === 1 || (columns === 2 && labelsParts)) return
  const hint = columns === 2 ? PARTS_HINT : ''
  if (countsRows(cells.map(([first]) => numberIn(first.replace(',', '.'))))) {
    const doubt = 'the first column counts the lines, so it looks like row numbers (an index) rather than values.'
    throw errorAt(rows[0], `${doubt} Remove that column.${hint}`, 'bad-vector')
  }
  const namesTwoVectors = /^[^,;\t]+[,;\t][^,;\t]+$/.test(titles.at(-1)?.content ?? '')
  if (columns > 2 || namesTwoVectors) throw severalColumns(rows[0], columns, hint)
}
