// Reverse Cuthill-McKee, which narrows the band. Each component is searched from a node far from its middle: George and
// Liu, An implementation of a pseudoperipheral node finder, ACM TOMS 5 (1979).
import type { Pacer } from '../../runtime/pacer.js'
import type { Graph } from './graph.js'

/** More searches for a far node than this seldom find a farther one. */
const MOST_SEARCHES = 5
const SHORT_LIST = 16

export async function rcm({ rows, rowPtr, colIdx }: Graph, pacer: Pacer): Promise<Int32Array> {
  const order = new Int32Array(rows)
  /** From 1 at the root, and 0 for a node that has not been reached. */
  const depths = new Int32Array(rows)
  const degreeOf = (node: number): number => rowPtr[node + 1] - rowPtr[node]

  const sortByDegree = (from: number, to: number): void => {
    if (to - from > SHORT_LIST) order.subarray(from, to).sort((a, b) => degreeOf(a) - degreeOf(b))
    for (let next = from + 1; next < to; next++) {
      const node = order[next]
      let at = next
      for (; at > from && degreeOf(order[at - 1]) > degreeOf(node); at--) order[at] = order[at - 1]
      order[at] = node
    }
  }
  /** Lists the root's component breadth first from place `first` on, and returns where it ends. */
  const search = (root: number, first: number): number => {
    let end = first
    order[end++] = root
    depths[root] = 1
    for (let at = first; at < end; at++) {
      const [node, children] = [order[at], end]
      for (let k = rowPtr[node], to = rowPtr[node + 1]; k < to; k++) {
        if (depths[colIdx[k]] > 0) continue
        depths[colIdx[k]] = depths[node] + 1
        order[end++] = colIdx[k]
      }
      sortByDegree(children, end)
    }
    return end
  }

  for (let seed = 0, first = 0; seed < rows; seed++) {
    if (depths[seed] > 0) continue
    const end = search(seed, first)
    for (let searches = 1, reach = 1; searches < MOST_SEARCHES && depths[order[end - 1]] > reach; searches++) {
      let root = order[end - 1]
      reach = depths[root]
      for (let at = end - 1; depths[order[at]] === reach; at--) {
        if (degreeOf(order[at]) < degreeOf(root)) root = order[at]
      }
      for (let at = first; at < end; at++) depths[order[at]] = 0
      search(root, first)
      await pacer.checkpoint()
    }
    first = end
  }
  return order.reverse()
}
