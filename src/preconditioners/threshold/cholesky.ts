// Threshold Cholesky as Uᴴ·D·U, a row of U at a time. Each finished row waits in the list of the next column that it has
// an entry in: Jones and Plassmann, An improved incomplete Cholesky factorization, ACM TOMS 21 (1995).

import type { Pacer } from '../../runtime/pacer.js'
import { seek } from '../../sparse/search.js'
import { mirrorTriangle } from '../../sparse/transforms.js'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { FactorRows } from './rows.js'
import { FillBudget, type Thresholds } from './thresholds.js'
import { WorkingRow } from './working-row.js'

/** A pivot within this share of its diagonal entry is rounding error, as the last of a semidefinite matrix is. */
const VANISHED = 1e-13
const NONE = -1

export interface HermitianFactor {
  /** Uᴴ below the diagonal, D⁻¹ on it and U above it. */
  readonly factor: CsrMatrix
  /** The rows whose pivot vanished, and was replaced by their diagonal entry. */
  readonly dependentRows: readonly number[]
}

/** Factors scale·(A + shift·diag(A)) from its upper triangle, or gives the first row with a negative pivot. */
export async function thresholdCholesky(
  matrix: CsrMatrix,
  scale: number,
  shift: number,
  thresholds: Thresholds,
  pacer: Pacer,
): Promise<HermitianFactor | { badRow: number }> {
  const { rows, rowPtr, colIdx, values } = matrix
  const { dropTol, fillFactor, mostEntries } = thresholds
  const row = new WorkingRow(matrix)
  const done = new FactorRows(matrix, mostEntries / 2)
  const budget = new FillBudget(fillFactor, rows)
  const [heads, links, cursors, kept] = [0, 1, 2, 3].map(() => new Int32Array(rows).fill(NONE))
  const roots = new Float64Array(rows)
  for (let index = 0; index < rows; index++) {
    const k = seek(matrix, index, index)
    const diagonal = colIdx[k] === index ? scale * values[widthOf(matrix.field) * k] : 0
    if (k === rowPtr[index + 1] || !(diagonal > 0)) return { badRow: index }
    roots[index] = Math.sqrt(diagonal)
  }

  const wait = (finished: number, cursor: number): void => {
    if (cursor === done.rowPtr[finished + 1]) return
    cursors[finished] = cursor
    links[finished] = heads[done.colIdx[cursor]]
    heads[done.colIdx[cursor]] = finished
  }
  const subtractEarlierRows = (index: number): void => {
    for (let earlier = heads[index], after = NONE; earlier !== NONE; earlier = after) {
      after = links[earlier]
      const at = cursors[earlier]
      const pivot = 1 / done.re(done.rowPtr[earlier])
      row.add(done.colIdx, done.values, at, done.rowPtr[earlier + 1], -pivot * done.re(at), pivot * done.im(at))
      wait(earlier, at + 1)
    }
  }
  const store = (index: number, pivot: number, floor: number): void => {
    let count = 0
    for (let at = 0; at < row.count; at++) {
      const column = row.columns[at]
      if (column !== index && row.size(column) > floor * roots[column]) kept[count++] = column
    }
    // Each entry counts again for its mirror image.
    const own = rowPtr[index + 1] - rowPtr[index]
    count = row.keepLargest(kept, count, Math.floor((budget.allowance(own) - 1) / 2))
    budget.spend(own, 2 * count + 1)
    kept.subarray(0, count).sort()
    done.reserve(count + 1)
    done.append(index, 1 / pivot, 0)
    for (let at = 0; at < count; at++) done.appendScaled(row, kept[at], 1 / pivot, 0)
    done.rowPtr[index + 1] = done.count
    wait(index, done.rowPtr[index] + 1)
  }

  const dependentRows: number[] = []
  let index = 0
  await row.repeat(pacer, thresholds, () => {
    row.clear()
    row.add(colIdx, values, seek(matrix, index, index), rowPtr[index + 1], scale, 0)
    if (shift > 0) row.shift(index, shift, 0)
    subtractEarlierRows(index)
    const pivot = row.re(index)
    const diagonal = roots[index] ** 2
    if (!(pivot > -VANISHED * diagonal)) return false
    if (pivot <= VANISHED * diagonal) dependentRows.push(index)
    store(index, pivot > VANISHED * diagonal ? pivot : diagonal, dropTol * Math.sqrt(Math.abs(pivot)))
    return ++index < rows
  })
  if (index < rows) return { badRow: index }
  return { factor: await mirrorTriangle(done.toMatrix(), 'upper', 'hermitian', pacer), dependentRows }
}
