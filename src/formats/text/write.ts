// Bare numbers, with a label above them only where they would otherwise be doubted or misread.
import { type CsrMatrix, lengthOf, widthOf } from '../../sparse/types.js'
import type { Columns, Writer } from '../format.js'
import { entryLines, valueLines } from '../numbers/listing.js'

export const textWriter = writerFor(' ', '# ')
export const csvWriter = writerFor(',', '')

function writerFor(separator: string, labelPrefix: string): Writer {
  const label = (names: readonly string[]) => `${labelPrefix}${names.join(separator)}\n`
  const isCsv = separator === ','
  return {
    *vectors(columns) {
      const isComplex = columns[0].field === 'complex'
      // In CSV, the label also tells `1,5` from a decimal comma.
      if ((isComplex && isCsv) || needsLabel(columns)) {
        const suffixes = columns.length === 1 ? [''] : columns.map((_, at) => at + 1)
        yield label(suffixes.flatMap((suffix) => (isComplex ? [`re${suffix}`, `im${suffix}`] : `x${suffix}`)))
      }
      yield* valueLines(columns, separator)
    },

    *matrix(matrix) {
      const { rows, cols, field, rowPtr } = matrix
      const valueNames = field === 'real' ? ['value'] : ['re', 'im']
      const sizeRow = needsSizeRow(matrix) ? [[rows, cols, ...valueNames.map(() => 0)].join(separator)] : []
      // So few lines could be a vector, a dense matrix, or real triplets after a column that counts them.
      if (isCsv || rowPtr[rows] <= Math.max(4, field === 'complex' ? rows : 0))
        yield label(['row', 'column', ...valueNames])
      yield* entryLines(matrix, rowPtr.subarray(1), separator)
      yield* sizeRow.map((line) => `${line}\n`)
    },
  }
}

/** Whatever the reader could take for indices or grouped thousands begins with a whole number. */
function needsLabel(columns: Columns): boolean {
  const [{ field, values }] = columns
  const isWhole = Number.isInteger(values[0])
  if (columns.length > 1) return field === 'complex' || columns.length === 2 || isWhole || lengthOf(columns[0]) === 1
  if (field === 'real' || !isWhole) return false
  const mayBeIndices = values[0] >= 0 && Number.isInteger(values[2] ?? 0)
  return mayBeIndices || /^[1-9]\d\d(?:\.|$)/.test(String(values[1]))
}

/** Triplets give their size by their last position, where a zero is no entry. */
function needsSizeRow({ rows, cols, field, rowPtr, colIdx, values }: CsrMatrix): boolean {
  const endsInCorner = rowPtr[rows - 1] < rowPtr[rows] && colIdx.at(-1) === cols - 1
  return !endsInCorner || values.subarray(-widthOf(field)).every((part) => part === 0)
}
