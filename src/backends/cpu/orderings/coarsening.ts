// The levels of a whole graph, by heavy-edge matching. Its pieces inherit them.
import { type Scope, withScope } from '../../../runtime/scope.js'
import { type HeapGraph, NONE, type OrderingContext, sizeOf } from './context.js'
import { type Contracted, contract, type Grouping } from './contraction.js'

/** A graph of this many nodes is coarse enough. */
const FEW_NODES = 80
/** Only a level that is at most this share of the last is worth its memory and time. It also bounds their sum. */
const SHRINKAGE = 0.8
/** A node that is this many times as heavy as the average is left unmatched on this level. */
const HEAVY = 4
/** A matching that leaves more than this share of the nodes has stalled. */
const STALLED = 0.8

/** Returns the address of the kernels' finest `Level`. `unknowns` is at least the graph's weight. */
export function coarsen(context: OrderingContext, scope: Scope, finest: HeapGraph, unknowns: number): Promise<number> {
  return withScope(async (scratch) => {
    const levels = [{ graph: finest, parents: 0 }]
    let graph: Contracted = { ...finest, strengths: 0 }
    // This scope owns what only the next contraction needs.
    let passing = scratch.inner()
    while (graph.nodes > FEW_NODES) {
      const last = levels[levels.length - 1]
      const [previous, owner] = [passing, scope.inner()]
      passing = scratch.inner()
      // If the level after the last was skipped, the last has parents already. Each is then replaced by the group that
      // it joins.
      const grouping = await match(context, last.parents ? previous : scope, graph, unknowns)
      if (last.parents) context.runHere('regroup', last.graph.nodes, [grouping.groups, last.parents])
      else last.parents = grouping.groups
      graph = await contract(context, owner, graph, grouping, { fine: graph.strengths, scope: passing })
      previous.clear()
      if (sizeOf(graph) <= SHRINKAGE * sizeOf(last.graph)) levels.push({ graph, parents: 0 })
      else passing.defer(() => owner.clear())
    }
    return levels.reduceRight(
      (coarser, { graph, parents }) =>
        context.graphRecord(scope, graph, context.heap.allocate(scope, graph.nodes), parents, coarser),
      0,
    )
  })
}

function match(context: OrderingContext, scope: Scope, graph: Contracted, unknowns: number): Promise<Grouping> {
  const { nodes, strengths } = graph
  const groups = context.integers(scope, nodes)
  const heaviest = Math.min(unknowns, Math.ceil((HEAVY * unknowns) / nodes))
  return withScope(async (scratch) => {
    const record = context.graphRecord(scratch, graph)
    const [appeals, leaders] = [context.integers(scratch, nodes), context.integers(scratch, nodes)]
    const numbered = (): Grouping => ({ groups, count: context.runHere('numberGroups', nodes, [leaders, groups]) })
    await context.overNodes('openMatching', { nodes, entries: 0 }, [record, heaviest, appeals, leaders])
    await context.overNodes('matchHeavyEdges', graph, [record, strengths, appeals, leaders], 1)
    const grouping = numbered()
    if (grouping.count <= STALLED * nodes) return grouping
    const waiting = context.filled(scratch, nodes + 1, NONE)
    await context.overNodes('matchSiblings', { nodes, entries: 0 }, [record, waiting, appeals, leaders], 1)
    return numbered()
  })
}
