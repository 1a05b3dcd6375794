// ILU(k): fill has a level one more than those of the two entries that make it together, and is kept up to level k.
// Saad, Iterative Methods for Sparse Linear Systems, §10.3.3.
import * as z from 'zod'
import type { Pacer } from '../runtime/pacer.js'
import { MinHeap } from '../sparse/heap.js'
import { locate } from '../sparse/search.js'
import { type CsrMatrix, type Sparsity, widthOf } from '../sparse/types.js'
import { analyseIncomplete, type OnFactorPattern, ownPattern } from './incomplete.js'
import type { BuildContext, Builder } from './preconditioner.js'
import { FactorRows } from './threshold/rows.js'

/** M = LU, equal to A on the pattern of that fill. For a solver that needs M definite, M = LLᴴ likewise. */
export const iluk = {
  sweeps: true,
  definiteForm: true,
  parameters: {
    fillLevel: { schema: z.int().min(0).default(1), placeholder: 'K', summary: 'The fill that iluk keeps.' },
  },
  async analyse(A, params, context) {
    const { fillLevel, definite } = params
    let pattern: Sparsity | undefined
    const onFactorPattern: OnFactorPattern = async (B, pacer) => {
      const own = await ownPattern(B, definite, pacer)
      pattern ??= await patternOfFill(own, fillLevel, context)
      return onPattern(own, pattern, pacer)
    }
    return analyseIncomplete(A, `iluk ${fillLevel} ${definite}`, onFactorPattern, params, context)
  },
} satisfies Builder<{ fillLevel: number }>

async function patternOfFill(matrix: CsrMatrix, fillLevel: number, { budget, pacer }: BuildContext): Promise<Sparsity> {
  const { rows, rowPtr, colIdx } = matrix
  // Its values are the levels.
  const done = new FactorRows(matrix, budget)
  if (fillLevel > 0) done.reserve(await leastFill(matrix, pacer))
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
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) note(row, colIdx[k], 0)
      while (heap.size > 0) {
        const column = heap.pop()
        if (column === row) diagonalAt[row] = done.count
        done.reserve(1)
        done.append(column, levels[column], 0)
        if (column >= row || levels[column] === fillLevel) continue
        for (let k = diagonalAt[column] + 1; k < done.rowPtr[column + 1]; k++) {
          const level = levels[column] + done.re(k) + 1
          if (level <= fillLevel) note(row, done.colIdx[k], level)
        }
      }
      done.rowPtr[row + 1] = done.count
    }
  })
  const { field, values, ...pattern } = done.toMatrix()
  return pattern
}

/** A lower bound on the factor's entries: each row inherits the upper part of the longest row that it is reduced by. */
async function leastFill({ rows, rowPtr, colIdx }: Sparsity, pacer: Pacer): Promise<number> {
  const right = new Int32Array(rows)
  let entries = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let longest = 0
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        if (colIdx[k] > row) right[row]++
        else if (colIdx[k] < row) longest = Math.max(longest, right[colIdx[k]])
      }
      entries += longest
    }
  })
  return entries
}

/** The matrix with zeros stored in the rest of a wider pattern. */
async function onPattern(matrix: CsrMatrix, pattern: Sparsity, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, field, rowPtr, colIdx, values } = matrix
  const width = widthOf(field)
  const filled = { ...pattern, field, values: new Float64Array(width * pattern.colIdx.length) }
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
