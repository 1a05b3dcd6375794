// Many programs impose a boundary value by clearing its row but for the diagonal. The column stays, and breaks the symmetry.
import type { Pacer } from '../runtime/pacer.js'
import { type Analysis, largestIn } from './analysis.js'
import { allocateCsr } from './assembly/memory.js'
import { sampleOf } from './sampling.js'
import { locate } from './search.js'
import { SYMMETRY_ROUNDING } from './symmetry.js'
import { diagonalOf } from './transforms.js'
import { type CsrMatrix, type HostVector, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

const SAMPLED_ROWS = 50

/** A matrix whose fixed unknowns are cut loose. It acts as A does on vectors that are zero there. */
export interface Decoupled {
  readonly matrix: CsrMatrix
  /** A's diagonal in the fixed rows, and zero in all others. */
  readonly pivots: HostVector
}

/** Whether a row has nothing but zeros beside the diagonal. */
export function isFixed({ field, rowPtr, colIdx, values }: CsrMatrix, row: number): boolean {
  const width = widthOf(field)
  for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
    if (colIdx[k] !== row && (values[width * k] !== 0 || values[width * k + width - 1] !== 0)) return false
  }
  return true
}

/** Undefined unless fixed rows may be all that breaks the symmetry. Their diagonal gets the sign that most others have. */
export async function decouple(A: CsrMatrix, { symmetry }: Analysis, pacer: Pacer): Promise<Decoupled | undefined> {
  const { rows, field, rowPtr, colIdx, values } = A
  if (symmetry.kind !== 'general' || !isMirroredElsewhere(A)) return undefined

  const [width, pivots, fixed] = [widthOf(field), diagonalOf(A), new Uint8Array(rows)]
  let balance = 0
  for (let row = 0; row < rows; row++) {
    fixed[row] = Number(magnitudeAt(pivots, row) > 0 && isFixed(A, row))
    if (fixed[row]) continue
    balance += Math.sign(pivots.values[width * row])
    pivots.values.fill(0, width * row, width * (row + 1))
  }
  if (!fixed.includes(1)) return undefined

  const matrix = allocateCsr({ rows, cols: rows, field, entries: colIdx.length }, 'The matrix')
  await pacer.inSlices(rows, (begin, end) => {
    let at = matrix.rowPtr[begin]
    for (let row = begin; row < end; row++) {
      if (fixed[row]) {
        matrix.values[width * at] = (balance < 0 ? -1 : 1) * magnitudeAt(pivots, row)
        matrix.colIdx[at++] = row
      }
      for (let k = rowPtr[row], to = fixed[row] ? k : rowPtr[row + 1]; k < to; k++) {
        if (fixed[colIdx[k]]) continue
        for (let part = 0; part < width; part++) matrix.values[width * at + part] = values[width * k + part]
        matrix.colIdx[at++] = colIdx[k]
      }
      matrix.rowPtr[row + 1] = at
    }
  })
  const entries = matrix.rowPtr[rows]
  const kept = { colIdx: matrix.colIdx.subarray(0, entries), values: matrix.values.subarray(0, width * entries) }
  return { matrix: { ...matrix, ...kept }, pivots }
}

/** Whether A is symmetric outside its fixed rows and columns, going by the magnitudes in a few rows. */
function isMirroredElsewhere(A: CsrMatrix): boolean {
  const { rows, rowPtr, colIdx } = A
  return sampleOf(rows, SAMPLED_ROWS).every((row) => {
    const allowed = SYMMETRY_ROUNDING * largestIn(A, row)
    return colIdx.subarray(rowPtr[row], rowPtr[row + 1]).every((column, at) => {
      const mirror = locate(A, column, row)
      const gap = magnitudeAt(A, rowPtr[row] + at) - (mirror < 0 ? 0 : magnitudeAt(A, mirror))
      return Math.abs(gap) <= allowed || isFixed(A, column) || isFixed(A, row)
    })
  })
}
