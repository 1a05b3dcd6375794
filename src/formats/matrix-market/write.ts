import { seek } from '../../sparse/search.js'
import { type CsrMatrix, lengthOf, type Mirror } from '../../sparse/types.js'
import type { Writer } from '../format.js'
import { entryLines, valueLines } from '../numbers/listing.js'
import { symmetryWord } from '../triangles.js'

export const writer: Writer = {
  *vectors(columns) {
    yield `%%MatrixMarket matrix array ${columns[0].field} general\n${lengthOf(columns[0])} ${columns.length}\n`
    for (const column of columns) yield* valueLines([column], ' ')
  },

  *matrix(matrix, { comment, mirror }) {
    const { rows, cols, field, rowPtr } = matrix
    const ends = mirror ? lowerTriangleEnds(matrix, mirror) : rowPtr.subarray(1)
    const entries = ends.reduce((sum, end, row) => sum + end - rowPtr[row], 0)
    // The format has no real Hermitian banner.
    const symmetry = symmetryWord(mirror === 'hermitian' && field === 'real' ? 'symmetric' : mirror)
    yield `%%MatrixMarket matrix coordinate ${field} ${symmetry}\n`
    for (const line of comment?.split(/\r\n?|\n/) ?? []) yield `% ${line}\n`
    yield `${rows} ${cols} ${entries}\n`
    yield* entryLines(matrix, ends, ' ')
  },
}

/** Where each row's share of the lower triangle ends. A skew matrix's diagonal is zero and goes unlisted. */
function lowerTriangleEnds(matrix: CsrMatrix, mirror: Mirror): Int32Array {
  return new Int32Array(matrix.rows).map((_, row) => seek(matrix, row, mirror === 'skew' ? row : row + 1))
}
