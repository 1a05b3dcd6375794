import type { Pacer } from '../../runtime/pacer.js'
import type { Graph } from '../orderings/graph.js'
import { placesOf } from '../rearrange.js'

/** The size of a complete Cholesky factor. An LU factor that pivots on the diagonal has twice as much of each. */
export interface Fill {
  readonly entries: number
  /** The multiplications that it takes. */
  readonly work: number
}

/**
 * Counts without factoring, and gives infinities once there are more than `most` entries. A row of the factor is the
 * union of the paths from its entries up the elimination tree: Liu, The role of elimination trees in sparse
 * factorization, SIAM J. Matrix Anal. Appl. 11 (1990).
 */
export async function countFill(graph: Graph, order: Int32Array, most: number, pacer: Pacer): Promise<Fill> {
  const { rows, rowPtr, colIdx } = graph
  const places = placesOf(order)
  // A root's parent is beyond every row.
  const parents = new Int32Array(rows).fill(rows)
  const seenIn = new Int32Array(rows)
  const heights = new Int32Array(rows)
  const fill = { entries: rows, work: 0 }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end && fill.entries <= most; row++) {
      let [entries, work] = [0, 0]
      for (let k = rowPtr[order[row]], to = rowPtr[order[row] + 1]; k < to; k++) {
        for (let column = places[colIdx[k]]; column < row && seenIn[column] !== row; column = parents[column]) {
          seenIn[column] = row
          if (parents[column] === rows) parents[column] = row
          entries++
          work += ++heights[column]
        }
      }
      fill.entries += entries
      fill.work += work
    }
  })
  return fill.entries <= most ? fill : { entries: Number.POSITIVE_INFINITY, work: Number.POSITIVE_INFINITY }
}
