// The line above the numbers, which is skipped unless that could lose or mistake something.
import { errorAt, quote } from '../messages.js'
import { isNumeric, wordsOf } from './cells.js'
import { COLUMN_NAME, ROW_NAME, type Sample } from './sample.js'
import { flagFor, type Table } from './table.js'

/** What spreadsheets and accountants put in place of a number. */
const MEANT_AS_NUMBER = /^(?:\(?[+-]?[\p{N}.]+[)%-]?|#?N\/?A|#[A-Z/0]+[!?])$/iu

/** A first line of numbers with one bad cell would pass for a title. */
export function refuseDamagedLine({ titles, rows }: Sample): void {
  const title = titles.at(-1)
  const words = wordsOf(title?.content ?? '')
  const bad = words.find((word) => !isNumeric(word))
  if (!title || bad === undefined || words.length < wordsOf(rows[0].content).length) return
  const numbers = words.filter((word) => isNumeric(word) || MEANT_AS_NUMBER.test(word))
  if (2 * numbers.length <= words.length && words.indexOf(bad) < 2) return
  throw errorAt(title, `${quote(bad)} is not a number. If this line is a title, put # in front of it.`)
}

/** Under `col,row,value`, triplets would be read as their transpose. */
export function refuseOtherOrder({ cols, request, sample }: Table): void {
  const title = sample.titles.at(-1)
  const names = wordsOf(title?.content ?? '')
  const [row, column] = [ROW_NAME, COLUMN_NAME].map((name) =>
    names.findIndex((each) => RegExp(`^${name}$`, 'i').test(each)),
  )
  if (!title || names.length !== cols || cols < 3 || cols > 5 || row < 0 || column < 0 || (row === 0 && column === 1))
    return
  const advice = `Put the columns in that order, or to take them as they stand, give ${flagFor(request, 'triplets')}.`
  throw errorAt(title, `the header is ${quote(title.content)}, but triplets are "row column value". ${advice}`)
}
