import { type Scope, withScope } from '../../../runtime/scope.js'
import { type HeapGraph, NONE, type OrderingContext, sizeOf } from './context.js'

/** Each node's group. Nodes in group `count` are left out. */
export interface Grouping {
  readonly groups: number
  readonly count: number
}

/** Asks for the strength of each coarse edge: the sum of its fine edges', which are 1 if their address is 0. */
interface Strengths {
  readonly fine: number
  readonly scope: Scope
}

export interface Contracted extends HeapGraph {
  readonly strengths: number
}

/** The graph of the groups, which has no self loops. */
export function contract(
  context: OrderingContext,
  scope: Scope,
  fine: HeapGraph,
  { groups, count: nodes }: Grouping,
  wanted?: Strengths,
): Promise<Contracted> {
  const [starts, weights] = [context.integers(scope, nodes + 1), context.integers(scope, nodes + 1)]
  return withScope(async (scratch) => {
    const integers = (count: number): number => context.integers(scratch, count)
    const room = fine.entries + nodes
    const loose = { nodes, entries: fine.entries, starts: integers(nodes + 1), neighbours: integers(room), weights }
    const job = context.record(scratch, [
      ...[context.graphRecord(scratch, fine), wanted?.fine ?? 0],
      ...[groups, integers(nodes + 1), integers(fine.nodes)],
      ...[context.graphRecord(scratch, loose), wanted ? integers(room) : 0, starts],
    ])
    context.runHere('listMembers', fine.nodes, [job])
    await withScope((merging) => {
      // Each part takes an array of the nodes, so very short rows are not worth many.
      const parts = Math.min(context.partsFor(loose), Math.ceil((2 * sizeOf(fine)) / (nodes + 1)))
      const places = context.filled(merging, parts * (nodes + 1), NONE)
      return context.overNodes('mergeRows', loose, [job, places], parts)
    })
    context.runHere('sumCounts', nodes, [starts])

    const entries = context.heap.integers(starts, nodes + 1)[nodes]
    const coarse = { nodes, entries, starts, neighbours: context.integers(scope, entries), weights }
    const strengths = wanted ? context.integers(wanted.scope, entries) : 0
    await context.overNodes('packRows', coarse, [job, context.graphRecord(scratch, coarse), strengths])
    return { ...coarse, strengths }
  })
}
