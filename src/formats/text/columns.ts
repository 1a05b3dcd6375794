import { errorAt, quote } from '../messages.js'
import { numberIn } from '../numbers.js'
import { severalColumns } from '../vector-shape.js'
import type { Sample } from './sample.js'

/** Above two columns, this line settles that they are one complex vector. */
export const PARTS_LABEL = '# re im'

const PARTS_HINT = ` If the columns are real and imaginary parts, put the line "${PARTS_LABEL}" above them.`

const GROUPED_THOUSANDS = /^[+-]?[1-9]\d{0,2}(?:,|[^\S\t])\d{3}(?:[.,]\d+)?$/

/** A header of two cells or two words. */
const TWO_NAMES = /^(?:[^,;\t]+[,;\t][^,;\t]+|\S+ +\S+)$/

/** Whether lines of `re im` that begin like these could be doubted without the label. */
export function needsPartsLabel(firstLines: readonly string[]): boolean {
  const realParts = firstLines.map((line) => Number.parseFloat(line))
  return countsRows(realParts) || firstLines.every((line) => GROUPED_THOUSANDS.test(line))
}

function countsRows(column: readonly (number | undefined)[]): boolean {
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
  if (rows.every((row) => GROUPED_THOUSANDS.test(row.content))) {
    const doubt = `${quote(rows[0].content)} may be one number with its thousands grouped.`
    throw errorAt(rows[0], `${doubt} If so, save it without grouping.${hint}`)
  }
  if (columns > 2 || TWO_NAMES.test(titles.at(-1)?.content ?? '')) throw severalColumns(rows[0], columns, hint)
}
