import type { Pacer } from '../../runtime/pacer.js'
import type { Graph } from './graph.js'

/**
 * Greedy colouring, with the nodes of each colour together and in their old order. No two of a colour are neighbours,
 * so a sweep has no more levels than there are colours: two for a 5- or 7-point stencil.
 */
export async function color({ rows, rowPtr, colIdx }: Graph, pacer: Pacer): Promise<Int32Array> {
  // Colours count from 1, so that a node which has none yet rules none out.
  const colors = new Int32Array(rows)
  const ruledOutFor = new Int32Array(rows + 2)
  const next = new Int32Array(rows + 2)
  let most = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let node = begin; node < end; node++) {
      for (let k = rowPtr[node], to = rowPtr[node + 1]; k < to; k++) ruledOutFor[colors[colIdx[k]]] = node + 1
      let free = 1
      while (ruledOutFor[free] === node + 1) free++
      colors[node] = free
      next[free + 1]++
      if (free > most) most = free
    }
  })
  for (let each = 1; each < most; each++) next[each + 1] += next[each]
  const order = new Int32Array(rows)
  for (let node = 0; node < rows; node++) order[next[colors[node]]++] = node
  return order
}
