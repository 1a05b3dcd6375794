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

/** The finest grid with at most `side` cells each way. */
export async function patternGrid(matrix: Sparsity, side: number, pacer: Pacer): Promise<PatternGrid> {
  const { rowPtr, colIdx } = matrix
  const span = Math.max(1, Math.ceil(Math.max(matrix.rows, matrix.cols) / side))
  const [rows, cols] = [Math.ceil(matrix.rows / span), Math.ceil(matrix.cols / span)]
  const counts = new Uint32Array(rows * cols)
  await pacer.inSlices(matrix.rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const first = cols * Math.floor(row / span)
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) counts[first + ((colIdx[k] / span) | 0)]++
    }
  })
  return { rows, cols, span, counts }
}
