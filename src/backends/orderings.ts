// The orderings that keep a complete factor sparse. They run on the host, whatever the backend.
import type { Pacer } from '../runtime/pacer.js'
import type { Graph } from '../sparse/orderings/graph.js'

export interface OrderingRequest {
  readonly graph: Graph
  /** For each node, its mate: another that must come next to it, or −1. A node is its mate's mate. */
  readonly mates?: Int32Array
  readonly threads: number
  readonly pacer: Pacer
}

/**
 * The orderings of one graph, in which mates, and nodes with the same neighbours, are merged. Each gives the old index
 * at each new place.
 */
export interface FillOrderings {
  /** The size of the merged graph, on which their time depends. */
  readonly nodes: number
  readonly entries: number
  amd(): Promise<Int32Array>
  nd(): Promise<Int32Array>
}
