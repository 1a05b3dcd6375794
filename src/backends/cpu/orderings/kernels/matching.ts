// Pairs nodes for a coarser level. Each of a pair names the earlier as its leader.
import { Ints, List, NONE } from '../../../../runtime/kernels/arrays'
import { Graph } from './graph'

/** A node's appeal as a partner falls with its weight, and is 0 once it is taken or too heavy. */
export function openMatching(
  _part: i32,
  begin: i32,
  end: i32,
  graph: Graph,
  heaviest: i32,
  appeals: List<f32>,
  leaders: Ints,
): void {
  const weights = graph.weights
  for (let node = begin; node < end; node++) {
    appeals[node] = weights[node] > heaviest ? 0 : <f32>1 / <f32>weights[node]
    leaders[node] = NONE
  }
}

/** Pairs each free node with the free neighbour whose edge is strongest in proportion to that neighbour's weight. */
export function matchHeavyEdges(
  _part: i32,
  begin: i32,
  end: i32,
  graph: Graph,
  strengths: Ints | null,
  appeals: List<f32>,
  leaders: Ints,
): void {
  const neighbours = graph.neighbours
  for (let node = begin; node < end; node++) {
    if (appeals[node] === 0) continue
    let partner = NONE
    let best = 0
    for (let k = graph.starts[node], to = graph.starts[node + 1]; k < to; k++) {
      const strength = strengths ? strengths[k] : 1
      // The bits of positive numbers compare as the numbers do, and integers need no branch.
      const rating = reinterpret<i32>(<f32>strength * appeals[neighbours[k]])
      partner = select(neighbours[k], partner, rating > best)
      best = max(best, rating)
    }
    if (partner === NONE) continue
    leaders[node] = leaders[partner] = min(node, partner)
    appeals[node] = appeals[partner] = 0
  }
}

/** Pairs free nodes that have the same first neighbour, or none. Without this a star would lose one node a level. */
export function matchSiblings(
  _part: i32,
  begin: i32,
  end: i32,
  graph: Graph,
  waiting: Ints,
  appeals: List<f32>,
  leaders: Ints,
): void {
  for (let node = begin; node < end; node++) {
    if (appeals[node] === 0) continue
    const hub = graph.degree(node) > 0 ? graph.neighbours[graph.starts[node]] : graph.nodes
    const sibling = waiting[hub]
    waiting[hub] = sibling === NONE ? node : NONE
    if (sibling !== NONE) leaders[node] = leaders[sibling] = sibling
  }
}
