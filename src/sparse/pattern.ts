import type { Pacer } from '../runtime/pacer.js'
import type { Sparsity } from './types.js'

/** A matrix seen from afar, in square cells of `span` rows and columns. */
export interface PatternGrid {
  readonly rows: number
  readonly cols: number
  readonly span: number
  /** The entries stored in each cell, row after row. */
  readonly counts: Uint32Array
}

/** The finest grid with at most `side` cells each way. The matrix may be only some rows of a `whole` one. */
export async function patternGrid(
  matrix: Sparsity,
  side: number,
  pacer: Pacer,
  whole = { firstRow: 0, rows: matrix.rows },
): Promise<PatternGrid> {
  const { rowPtr, colIdx } = matrix
  const span = Math.max(1, Math.ceil(Math.max(whole.rows, matrix.cols) / side))
  const [rows, cols] = [Math.ceil(whole.rows / span), Math.ceil(matrix.cols / span)]
  const counts = new Uint32Array(rows * cols)
  await pacer.inSlices(matrix.rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const first = cols * Math.floor((whole.firstRow + row) / span)
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) counts[first + ((colIdx[k] / span) | 0)]++
    }
  })
  return { rows, cols, span, counts }
}
