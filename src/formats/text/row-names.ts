import { numbersLines } from './indices.js'
import { sliceColumns, type Table } from './table.js'

/** Fewer would be a vector, whose first column is doubted instead. */
const LEAST_COLUMNS = 3
const FIRST_NAME_BLANK = /^(?:"")?[,;]/

/** Drops the column in which pandas and R number the lines. They leave its name blank in the header. */
export function withoutRowNames(table: Table): Table {
  const { cols, request, sample } = table
  const mayHaveThem = request.wants !== 'vectors' && request.format !== 'indexed' && cols > LEAST_COLUMNS
  const hasThem =
    mayHaveThem && FIRST_NAME_BLANK.test(sample.titles.at(-1)?.content ?? '') && numbersLines(table, false)
  return hasThem ? { ...table, ...sliceColumns(table, 1) } : table
}
