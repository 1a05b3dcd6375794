// ILU(k): fill has a level one more than those of the two entries that make it together, and is kept up to level k.
// Saad, Iterative Methods for Sparse Linear Systems, §10.3.3.
import { MinHeap } from '../sparse/heap.js'
import { locate } from '../sparse/search.js'
import { type CsrMatrix, widthOf } from '../sparse/types.js'
import { lowerMirrored, mendableIc0 } from './ic0.js'
import { incompleteFactor } from './incomplete.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'
import { FactorRows } from './threshold/rows.js'

/** M = LU, equal to A on the pattern of that fill. For a solver that needs M definite, M = LLᴴ likewise. */
export async function iluk(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { host, analysis, definite } = context
  const filled = await withFill(definite ? await lowerMirrored(context) : host, context)
  return definite
    ? incompleteFactor('ic0', filled, mendableIc0(context), context)
    : incompleteFactor('ilu0', filled, (row) => !analysis.zeroDiagonals.includes(row), context)
}

/** The matrix with zeros stored on its diagonal and wherever fill is to be kept. */
async function withFill(matrix: CsrMatrix, { tuning, mostEntries, pacer }: PreconditionerContext): Promise<CsrMatrix> {
  const { rows, rowPtr, colIdx, values } = matrix
  // Its values are the levels, until the pattern is complete.
  const done = new FactorRows(matrix, mostEntries)
  const diagonalAt = new Int32Array(rows)
  const levels = new Int32Array(rows)
  const seenIn = new Int32Array(rows).fill(-1)
  const heap = new MinHeap(rows)
  const note = (row: number, column: number, level: number): void => {
    if (seenIn[column] !== row) heap.push(column, column)
    levels[column] = seenIn[column] === row ? Math.min(level, levels[column]) : level
    seenIn[column] = row
  }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      note(row, row, 0)
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) note(row, colIdx[k], 0)
      while (heap.size > 0) {
        const column = heap.pop()
        if (column === row) diagonalAt[row] = done.count
        done.reserve(1)
        done.append(column, levels[column], 0)
        if (column >= row || levels[column] === tuning.fillLevel) continue
        for (let k = diagonalAt[column] + 1; k < done.rowPtr[column + 1]; k++) {
          const level = levels[column] + done.re(k) + 1
          if (level <= tuning.fillLevel) note(row, done.colIdx[k], level)
        }
      }
      done.rowPtr[row + 1] = done.count
    }
  })

  const filled = done.toMatrix()
  const width = widthOf(matrix.field)
  filled.values.fill(0)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        const at = locate(filled, row, colIdx[k])
        for (let part = 0; part < width; part++) filled.values[width * at + part] = values[width * k + part]
      }
    }
  })
  return filled
}
