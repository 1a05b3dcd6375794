import { type CsrMatrix, type HostVector, lengthOf, type Mirror } from '../../sparse/types.js'
import { formatNumber } from '../numbers.js'
import { valueLines } from '../text/write.js'
import { symmetryWord } from './header.js'

const ENTRIES_PER_CHUNK = 2048

export interface MatrixLabels {
  /** Written below the banner; it may have several lines. */
  comment?: string
  /** Writes only the lower triangle, under this banner. The caller vouches for the symmetry. */
  mirror?: Mirror
}

export function* marketVectorChunks(vector: HostVector): Generator<string> {
  yield `%%MatrixMarket matrix array ${vector.field} general\n${lengthOf(vector)} 1\n`
  yield* valueLines(vector, ' ')
}

export function* marketMatrixChunks(matrix: CsrMatrix, { comment, mirror }: MatrixLabels): Generator<string> {
  const { rows, cols, field, rowPtr } = matrix
  const ends = mirror ? lowerTriangleEnds(matrix, mirror) : rowPtr.subarray(1)
  const entries = ends.reduce((sum, end, row) => sum + end - rowPtr[row], 0)
  // The format has no real Hermitian banner.
  const symmetry = symmetryWord(mirror === 'hermitian' && field === 'real' ? 'symmetric' : mirror)
  yield `%%MatrixMarket matrix coordinate ${field} ${symmetry}\n`
  for (const line of comment?.split(/\r\n?|\n/) ?? []) yield `% ${line}\n`
  yield `${rows} ${cols} ${entries}\n`
  yield* entryLines(matrix, ends)
}

/** Where each row's share of the lower triangle ends. A skew matrix's diagonal is zero and goes unlisted. */
function lowerTriangleEnds({ rows, rowPtr, colIdx }: CsrMatrix, mirror: Mirror): Int32Array {
  const ends = new Int32Array(rows)
  for (let row = 0; row < rows; row++) {
    const lastColumn = mirror === 'skew' ? row - 1 : row
    let end = rowPtr[row]
    while (end < rowPtr[row + 1] && colIdx[end] <= lastColumn) end++
    ends[row] = end
  }
  return ends
}

function* entryLines({ rows, field, rowPtr, colIdx, values }: CsrMatrix, ends: Int32Array): Generator<string> {
  let chunk = ''
  let written = 0
  for (let row = 0; row < rows; row++) {
    const prefix = `${row + 1} `
    for (let at = rowPtr[row]; at < ends[row]; at++) {
      const value =
        field === 'real'
          ? formatNumber(values[at])
          : `${formatNumber(values[2 * at])} ${formatNumber(values[2 * at + 1])}`
      chunk += `${prefix}${colIdx[at] + 1} ${value}\n`
      if (++written % ENTRIES_PER_CHUNK === 0) {
        yield chunk
        chunk = ''
      }
    }
  }
  yield chunk
}
