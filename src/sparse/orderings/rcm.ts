// Reverse Cuthill-McKee, which narrows the band. Each component is searched from a node far from its middle: George and
// Liu, An implementation of a pseudoperipheral node finder, ACM TOMS 5 (1979).
import type { Pacer } from '../../runtime/pacer.js'
import { enqueueNeighbours } from '../breadth-first.js'
import type { Graph } from './graph.js'

/** More searches for a far node than this seldom find a farther one. */
const MOST_SEARCHES = 5
/** Up to this length, insertion alone sorts a list fastest. */
const SHORT_LIST = 16

export async function rcm({ rows, rowPtr, colIdx }: Graph, pacer: Pacer): Promise<Int32Array> {
  const order = new Int32Array(rows)
  const seen = new Uint8Array(rows)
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
  /** Lists the root's component breadth first from place `first` on. Its last level lies from `lastLevel` to `end`. */
  const search = (root: number, first: number): { levels: number; lastLevel: number; end: number } => {
    order[first] = root
    seen[root] = 1
    let levels = 0
    let lastLevel = first
    let end = first + 1
    for (let at = first; at < end; levels++) {
      lastLevel = at
      for (const levelEnd = end; at < levelEnd; at++) {
        const children = end
        end = enqueueNeighbours(rowPtr, colIdx, order[at], seen, order, end)
        sortByDegree(children, end)
      }
    }
    return { levels, lastLevel, end }
  }

  for (let seed = 0, first = 0; seed < rows; seed++) {
    if (seen[seed]) continue
    let found = search(seed, first)
    const { end } = found
    for (let searches = 1, reach = 1; searches < MOST_SEARCHES && found.levels > reach; searches++) {
      reach = found.levels
      let root = order[end - 1]
      for (let at = end - 1; at >= found.lastLevel; at--) if (degreeOf(order[at]) < degreeOf(root)) root = order[at]
      for (let at = first; at < end; at++) seen[order[at]] = 0
      found = search(root, first)
      await pacer.checkpoint()
    }
    first = end
  }
  return order.reverse()
}
