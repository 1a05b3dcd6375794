// A triangular solve, one launch a level, with the rows renumbered in level order.
//
// A gpu.js kernel cannot write part of an array, and to rewrite all n unknowns at each of L levels would cost n·L. So a
// level rewrites only a window of n/√L unknowns, and each full window is stored with the rest: 2n·√L in all.
import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import * as kernels from './kernels.js'
import type { Cell, Queue } from './queue.js'

/** Copying fewer values than this takes less time than a launch. */
const LEAST_WINDOW = 256

export interface Levels {
  /** The row at each position, and the position of each row. */
  readonly order: Int32Array
  readonly positions: Int32Array
  /** The position after each level. */
  readonly ends: Int32Array
}

/** A strict triangle, with each row's entries from its begin to its end. */
export interface Triangle {
  readonly begins: Int32Array
  readonly ends: Int32Array
  readonly columns: Int32Array
  readonly values: ArrayLike<number>
}

export async function findLevels(
  { rows, rowPtr, colIdx }: CsrMatrix,
  direction: 'forward' | 'backward',
  pacer: Pacer,
): Promise<Levels> {
  // A row's level plus one. It is 0 until the sweep reaches the row, so entries in the other triangle do not count.
  const depths = new Int32Array(rows)
  const next = new Int32Array(rows + 1)
  let count = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let turn = begin; turn < end; turn++) {
      const row = direction === 'forward' ? turn : rows - 1 - turn
      let level = 0
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) level = Math.max(level, depths[colIdx[k]])
      depths[row] = level + 1
      next[level + 1]++
      count = Math.max(count, level + 1)
    }
  })
  for (let level = 1; level < count; level++) next[level] += next[level - 1]
  const [order, positions] = [new Int32Array(rows), new Int32Array(rows)]
  for (let row = 0; row < rows; row++) {
    positions[row] = next[depths[row] - 1]++
    order[positions[row]] = row
  }
  return { order, positions, ends: next.slice(0, count) }
}

export class Sweep {
  /** The unknowns, in level order. */
  readonly solution: Cell
  private readonly window: Cell
  private readonly rows: readonly [starts: Cell, columns: Cell, values: Cell]

  constructor(
    private readonly queue: Queue,
    scope: Scope,
    private readonly levels: Levels,
  ) {
    const { length } = levels.order
    const size = Math.max(LEAST_WINDOW, Math.ceil(length / Math.sqrt(levels.ends.length || 1)))
    this.solution = queue.zeros(scope, length)
    this.window = queue.zeros(scope, Math.min(length, size))
    this.rows = [queue.cell(scope, 0), queue.cell(scope, 0), queue.cell(scope, 0)]
  }

  async write(triangle: Triangle, pacer: Pacer): Promise<void> {
    const { order, positions } = this.levels
    const starts = new Float32Array(order.length + 1)
    const [columns, values] = [0, 1].map(() => new Float32Array(triangle.columns.length))
    let next = 0
    await pacer.inSlices(order.length, (begin, end) => {
      for (let position = begin; position < end; position++) {
        const row = order[position]
        for (let k = triangle.begins[row]; k < triangle.ends[row]; k++, next++) {
          columns[next] = positions[triangle.columns[k]]
          values[next] = triangle.values[k]
        }
        starts[position + 1] = next
      }
    })
    for (const [index, array] of [starts, columns, values].entries()) this.queue.write(array, this.rows[index])
  }

  /** Solves for a right-hand side in level order. A level that crosses the window's end is cut there. */
  solve(rhs: Cell): void {
    const { queue, window, solution } = this
    let [base, begin] = [0, 0]
    for (const levelEnd of this.levels.ends) {
      while (begin < levelEnd) {
        const windowEnd = Math.min(base + window.length, solution.length)
        const end = Math.min(levelEnd, windowEnd)
        queue.launch(kernels.solveLevel, window.length, window, window, solution, rhs, ...this.rows, base, begin, end)
        begin = end
        if (end < windowEnd) continue
        queue.update(kernels.store, solution, base, end - base, window, 0)
        base = end
      }
    }
  }
}
