// Permutes the columns so that the product of the diagonal is as large as it can be, and scales so that the diagonal has
// magnitude 1 and nothing more. Duff and Koster, On algorithms for permuting large entries to the diagonal of a sparse
// matrix, SIAM J. Matrix Anal. Appl. 22 (2001).
import type { Pacer } from '../../runtime/pacer.js'
import { MinHeap } from '../heap.js'
import type { Arrangement } from '../rearrange.js'
import { largestOrOne, type Magnitudes } from './scaling.js'

const NONE = -1
const FAR = Number.POSITIVE_INFINITY
/** Along a chain the prices can grow without bound, and their exponentials must not overflow. */
const HIGHEST_PRICE = 300

export async function matching(matrix: Magnitudes, pacer: Pacer): Promise<Arrangement> {
  const assignment = new Assignment(matrix)
  const { rows } = matrix
  const { columnOf, rowOf, columnPrices } = assignment
  // The diagonal goes first, so that it stays wherever it is as good as anything else.
  for (const diagonalOnly of [true, false]) {
    for (let row = 0; row < rows; row++) if (columnOf[row] === NONE) assignment.takeFreeColumn(row, diagonalOnly)
    await pacer.checkpoint()
  }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) if (columnOf[row] === NONE) assignment.augment(row)
  })

  // What a structurally singular matrix leaves over is paired as it comes.
  for (let row = 0; row < rows; row++) if (columnOf[row] === NONE && rowOf[row] === NONE) assignment.pair(row, row)
  for (let row = 0, column = 0; row < rows; row++) {
    if (columnOf[row] !== NONE) continue
    column = rowOf.indexOf(NONE, column)
    assignment.pair(row, column)
  }
  const scale = columnPrices.map((price) => Math.exp(Math.max(-HIGHEST_PRICE, Math.min(HIGHEST_PRICE, price))))
  return {
    rows: { scale: scale.map((_, row) => 1 / largestOrOne(matrix, row, scale)) },
    columns: { scale, order: columnOf },
  }
}

/** The cheapest pairing of rows with columns. No entry costs less than its two prices, and a paired one just that. */
class Assignment {
  readonly columnOf: Int32Array
  readonly rowOf: Int32Array
  readonly columnPrices: Float64Array
  private readonly rowPrices: Float64Array
  private readonly costs: Float64Array
  private readonly distances: Float64Array
  /** The row from which the search reached a column. */
  private readonly reachedFrom: Int32Array
  private readonly reached: Int32Array
  /** 1 once the search has the shortest path to a column, and for ever if that leads to no free one. */
  private readonly settled: Uint8Array
  private readonly heap: MinHeap

  constructor(private readonly matrix: Magnitudes) {
    const { rows, rowPtr, colIdx, sizes } = matrix
    ;[this.columnOf, this.rowOf, this.reachedFrom, this.reached] = [0, 1, 2, 3].map(() =>
      new Int32Array(rows).fill(NONE),
    )
    ;[this.columnPrices, this.distances] = [0, 1].map(() => new Float64Array(rows).fill(FAR))
    // Row prices start at 0: each row has an entry that costs nothing, in a column whose price is therefore 0 too.
    this.rowPrices = new Float64Array(rows)
    this.settled = new Uint8Array(rows)
    this.heap = new MinHeap(sizes.length)
    this.costs = new Float64Array(sizes.length)

    const { costs, columnPrices } = this
    for (let row = 0; row < rows; row++) {
      const top = Math.log(largestOrOne(matrix, row))
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        costs[k] = top - Math.log(sizes[k])
        if (costs[k] < columnPrices[colIdx[k]]) columnPrices[colIdx[k]] = costs[k]
      }
    }
    for (let column = 0; column < rows; column++) if (columnPrices[column] === FAR) columnPrices[column] = 0
  }

  pair(row: number, column: number): void {
    this.columnOf[row] = column
    this.rowOf[column] = row
  }

  takeFreeColumn(row: number, diagonalOnly: boolean): void {
    const { rowPtr, colIdx } = this.matrix
    for (let k = rowPtr[row]; k < rowPtr[row + 1] && this.columnOf[row] === NONE; k++) {
      const column = colIdx[k]
      if (diagonalOnly && column !== row) continue
      if (this.rowOf[column] === NONE && this.costs[k] === this.columnPrices[column]) this.pair(row, column)
    }
  }

  /** Pairs a row by the shortest alternating path to a free column, found by Dijkstra's method, if there is one. */
  augment(root: number): void {
    const { costs, distances, settled, reached, reachedFrom, rowOf, rowPrices, columnPrices, heap } = this
    const { rowPtr, colIdx } = this.matrix
    let [count, free, shortest] = [0, NONE, FAR]
    heap.size = 0
    for (let row = root, sofar = 0; ; ) {
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        const column = colIdx[k]
        const distance = sofar + Math.max(0, costs[k] - rowPrices[row] - columnPrices[column])
        if (distance >= shortest || distance >= distances[column] || settled[column]) continue
        if (distances[column] === FAR) reached[count++] = column
        distances[column] = distance
        reachedFrom[column] = row
        if (rowOf[column] !== NONE) heap.push(distance, column)
        else [free, shortest] = [column, distance]
      }
      const nearest = this.settleNearest(shortest)
      if (nearest === NONE) break
      row = rowOf[nearest]
      sofar = distances[nearest]
    }
    if (free === NONE) return

    rowPrices[root] += shortest
    for (let at = 0; at < count; at++) {
      const column = reached[at]
      if (settled[column]) {
        columnPrices[column] -= shortest - distances[column]
        rowPrices[rowOf[column]] += shortest - distances[column]
      }
      settled[column] = 0
      distances[column] = FAR
    }
    for (let column = free; column !== NONE; ) {
      const givenUp = this.columnOf[reachedFrom[column]]
      this.pair(reachedFrom[column], column)
      column = givenUp
    }
  }

  private settleNearest(limit: number): number {
    const { heap, settled } = this
    while (heap.size > 0 && heap.leastKey < limit) {
      const column = heap.pop()
      if (settled[column]) continue
      settled[column] = 1
      return column
    }
    return NONE
  }
}
