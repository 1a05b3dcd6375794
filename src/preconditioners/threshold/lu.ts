// Threshold LU with column pivoting, a row at a time: ILUTP of Saad, Iterative Methods for Sparse Linear Systems, §10.4.
import type { Pacer } from '../../runtime/pacer.js'
import { MinHeap } from '../../sparse/heap.js'
import { identityOrder, rearrange } from '../../sparse/rearrange.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { FactorRows } from './rows.js'
import { FillBudget, type Thresholds } from './thresholds.js'
import { WorkingRow } from './working-row.js'

/** The diagonal stays the pivot while it is this share of the largest candidate: leaving it costs fill. */
const PIVOT_SHARE = 0.02
/** Below this share of what was eliminated from a row, the rest of it is rounding error. */
const VANISHED = 16 * Number.EPSILON
const NONE = -1

export interface PivotedFactor {
  /** L below the diagonal, D⁻¹ on it and U above it, for the rows and columns in these orders. */
  readonly factor: CsrMatrix
  readonly rowOrder: Int32Array
  readonly columnOrder: Int32Array
  /** The rows of which nothing was left to pivot on. Each was given a pivot of its own size. */
  readonly dependentRows: readonly number[]
}

/** Factors scale·(A + shift·diag(A)), where a row's largest magnitude stands in for a diagonal entry of zero. */
export async function thresholdLu(
  matrix: CsrMatrix,
  scale: number,
  shift: number,
  thresholds: Thresholds,
  pacer: Pacer,
): Promise<PivotedFactor> {
  const elimination = new Elimination(matrix, scale, shift, thresholds)
  const { row: working, rowOrder, columnOrder } = elimination
  // A row that vanishes waits until the end, so as not to take a column that a later row needs.
  const waiting: number[] = []
  let next = 0
  await working.repeat(pacer, thresholds, () => {
    if (!elimination.eliminate(next, false)) waiting.push(next)
    return ++next < matrix.rows
  })
  const dependentRows: number[] = []
  await pacer.inSlices(waiting.length, (begin, end) => {
    for (const row of waiting.slice(begin, end)) if (!elimination.eliminate(row, true)) dependentRows.push(row)
  })
  const factor = await rearrange(elimination.done.toMatrix(), { rows: {}, columns: { order: columnOrder } }, pacer)
  return { factor, rowOrder, columnOrder, dependentRows }
}

class Elimination {
  readonly row: WorkingRow
  /** Each has its entries of L, then D⁻¹ at `pivotAt`, then those of U, all under the matrix's own column numbers. */
  readonly done: FactorRows
  readonly rowOrder: Int32Array
  readonly columnOrder: Int32Array
  private steps = 0
  private readonly pivotAt: Int32Array
  /** The step at which a column was the pivot. */
  private readonly stepOf: Int32Array
  /** The column that a waiting row would like for its pivot, and the row that would like a column. */
  private readonly wanted: Int32Array
  private readonly wantedBy: Int32Array
  private readonly lower: Int32Array
  private readonly upper: Int32Array
  private readonly heap: MinHeap
  private readonly budget: FillBudget

  constructor(
    private readonly matrix: CsrMatrix,
    private readonly scale: number,
    private readonly shift: number,
    private readonly thresholds: Thresholds,
  ) {
    const { rows } = matrix
    const arrays = Array.from({ length: 6 }, () => new Int32Array(rows).fill(NONE))
    ;[this.rowOrder, this.columnOrder, this.pivotAt, this.stepOf, this.lower, this.upper] = arrays
    this.wanted = identityOrder(rows)
    this.wantedBy = identityOrder(rows)
    this.row = new WorkingRow(matrix)
    this.done = new FactorRows(matrix, thresholds.mostEntries)
    this.heap = new MinHeap(rows)
    this.budget = new FillBudget(thresholds.fillFactor, rows)
  }

  /** Returns whether the row had a pivot. Without one it is stored only if `forced`. */
  eliminate(index: number, forced: boolean): boolean {
    const { row, lower, upper, stepOf } = this
    const { rowPtr, colIdx, values } = this.matrix
    row.clear()
    row.add(colIdx, values, rowPtr[index], rowPtr[index + 1], this.scale, 0)
    let size = 0
    for (let at = 0; at < row.count; at++) size = Math.max(size, row.size(row.columns[at]))
    if (this.shift > 0) row.shift(index, this.shift, size)
    const allowance = this.budget.allowance(rowPtr[index + 1] - rowPtr[index])
    const lowerCount = this.subtractEarlierRows(this.thresholds.dropTol * size, allowance)

    let [largest, pivot, candidates] = [0, NONE, 0]
    for (let at = 0; at < row.count; at++) {
      const column = row.columns[at]
      if (stepOf[column] !== NONE) continue
      upper[candidates++] = column
      if (row.size(column) <= largest) continue
      largest = row.size(column)
      pivot = column
    }
    let eliminated = 0
    for (let at = 0; at < lowerCount; at++) eliminated = Math.max(eliminated, row.size(lower[at]))
    const found = largest > VANISHED * eliminated
    if (!found && !forced) return false
    if (!found || row.size(this.wanted[index]) >= PIVOT_SHARE * largest) pivot = this.wanted[index]

    // U is judged against what is left of the row, so that one which has all but cancelled keeps its shape.
    const floor = this.thresholds.dropTol * Math.min(size, largest)
    let upperCount = 0
    for (let at = 0; found && at < candidates; at++) {
      if (upper[at] !== pivot && row.size(upper[at]) > floor) upper[upperCount++] = upper[at]
    }
    this.store(index, pivot, found ? 0 : size || 1, lowerCount, upperCount)
    return found
  }

  /**
   * Takes the pivoted columns out of the row in turn, but for small entries, and lists them in `lower`. What is small
   * grows whenever as many have been taken as the row may keep, or an unstable factor would cost a dense one's work.
   */
  private subtractEarlierRows(firstFloor: number, allowance: number): number {
    const { row, done, heap, stepOf, lower } = this
    let [count, floor, raiseAt] = [0, firstFloor, allowance]
    for (let seen = 0, next = 0; ; ) {
      for (; seen < row.count; seen++) {
        const column = row.columns[seen]
        if (stepOf[column] >= next) heap.push(stepOf[column], column)
      }
      if (heap.size === 0) return count
      const column = heap.pop()
      const step = stepOf[column]
      if (row.size(column) <= floor) continue
      next = step + 1
      lower[count++] = column
      row.add(done.colIdx, done.values, this.pivotAt[step] + 1, done.rowPtr[next], -row.re(column), -row.im(column))
      if (count >= raiseAt) [floor, raiseAt] = [10 * floor, raiseAt + allowance]
    }
  }

  /** `substitute` takes the pivot's place unless it is 0. */
  private store(index: number, pivot: number, substitute: number, lowerFound: number, upperFound: number): void {
    const { row, done, lower, upper, wanted, wantedBy } = this
    const own = this.matrix.rowPtr[index + 1] - this.matrix.rowPtr[index]
    const room = this.budget.allowance(own) - 1
    const lowerCount = row.keepLargest(lower, lowerFound, Math.max(Math.floor(room / 2), room - upperFound))
    const upperCount = row.keepLargest(upper, upperFound, room - lowerCount)
    this.budget.spend(own, lowerCount + 1 + upperCount)
    done.reserve(lowerCount + 1 + upperCount)

    for (let at = 0; at < lowerCount; at++) {
      const inverse = this.pivotAt[this.stepOf[lower[at]]]
      done.appendScaled(row, lower[at], done.re(inverse), done.im(inverse))
    }
    const size = row.size(pivot)
    const re = substitute ? 1 / substitute : row.re(pivot) / size / size
    const im = substitute ? 0 : -row.im(pivot) / size / size
    const step = this.steps++
    this.pivotAt[step] = done.count
    done.append(pivot, re, im)
    for (let at = 0; at < upperCount; at++) done.appendScaled(row, upper[at], re, im)
    done.rowPtr[step + 1] = done.count

    this.rowOrder[step] = index
    this.columnOrder[step] = pivot
    this.stepOf[pivot] = step
    // The row that wanted this column gets the one that has been passed over.
    wantedBy[wanted[index]] = wantedBy[pivot]
    wanted[wantedBy[pivot]] = wanted[index]
  }
}
