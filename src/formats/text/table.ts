// Text or CSV as a table of numbers, before anything is made of them.
import { widthOf } from '../../sparse/types.js'
import type { Origin } from '../checks.js'
import type { Dense, Request, TextLayout } from '../format.js'
import type { ByteSource } from '../io/source.js'
import type { Row, Sample } from './sample.js'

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
