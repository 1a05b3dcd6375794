// Merges each pair of mates, and nodes with the same neighbours, into one node. Sets the dense and the isolated nodes
// aside.
import { copyBytes } from '../../../runtime/bytes.js'
import { type Scope, withScope, withScratch } from '../../../runtime/scope.js'
import type { Graph } from '../../../sparse/orderings/graph.js'
import { type HeapGraph, NONE, type OrderingContext } from './context.js'
import { contract, type Grouping } from './contraction.js'

/** A node with more neighbours than this many times √n is simply ordered last: updating it would take most of the time. */
const DENSE = 10
/**
 * So are all smaller hubs, if together they would take more reads than `fixed`, plus `entry` for each entry of the
 * graph.
 */
const HUB_WORK = { fixed: 5e7, entry: 50 }
/** A graph of fewer nodes stays in the cache, however they are numbered. */
const CACHED_NODES = 50_000
const SAMPLES = 101

export interface Merged {
  readonly graph: HeapGraph
  readonly unknowns: number
  /** The node of each unknown, or the number after the last for one that is set aside. */
  readonly nodeOf: number
  readonly mates?: Int32Array
}

export async function merge(context: OrderingContext, scope: Scope, input: Graph, mates?: Int32Array): Promise<Merged> {
  const nodeOf = context.identity(scope, input.rows)
  let owner = scope.inner()
  const given = upload(context, owner, input)
  let graph = given

  /** Contracts the groups that `find` finds, if any. */
  const apply = (find: (scratch: Scope) => Promise<Grouping | undefined>): Promise<void> =>
    withScope(async (scratch) => {
      const grouping = await find(scratch)
      if (!grouping) return
      await context.overNodes('regroup', { nodes: input.rows, entries: 0 }, [grouping.groups, nodeOf])
      const previous = owner
      owner = scope.inner()
      graph = await contract(context, owner, graph, grouping)
      previous.clear()
    })

  if (mates) await apply(async (scratch) => pairs(context, scratch, mates))
  await apply((scratch) => likeRows(context, scratch, graph))
  if (isScattered(context, graph)) await apply((scratch) => byDistance(context, scratch, graph))
  await apply(async (scratch) => {
    const grouping = sparseNodes(context, scratch, graph)
    // It takes one contraction to drop the self loops.
    return grouping.count < graph.nodes || graph === given ? grouping : undefined
  })
  return { graph, nodeOf, unknowns: input.rows, mates }
}

/** The order of the unknowns, from that of the merged nodes. */
export function expand(
  context: OrderingContext,
  { graph, nodeOf, unknowns, mates }: Merged,
  order: number,
): Int32Array {
  const { heap } = context
  return withScratch((scope) => {
    const [places, expanded] = [context.integers(scope, graph.nodes + 1), context.integers(scope, unknowns)]
    context.runHere('placeNodes', graph.nodes, [order, graph.weights, places])
    context.runHere('placeUnknowns', unknowns, [nodeOf, mates ? heap.put(scope, mates) : 0, places, expanded])
    const result = new Int32Array(unknowns)
    copyBytes(heap.integers(expanded, unknowns), result.buffer, 0)
    return result
  })
}

function upload(context: OrderingContext, scope: Scope, { rows, rowPtr, colIdx }: Graph): HeapGraph {
  const { heap } = context
  const inHeap = (array: Int32Array): number => heap.addressOf(array) ?? heap.put(scope, array)
  const [starts, neighbours] = [inHeap(rowPtr), inHeap(colIdx.subarray(0, rowPtr[rows]))]
  return { nodes: rows, entries: rowPtr[rows], starts, neighbours, weights: context.filled(scope, rows, 1) }
}

function pairs(context: OrderingContext, scope: Scope, mates: Int32Array): Grouping {
  const groups = context.heap.put(scope, mates)
  return { groups, count: context.runHere('numberGroups', mates.length, [groups, groups]) }
}

async function likeRows(context: OrderingContext, scope: Scope, graph: HeapGraph): Promise<Grouping | undefined> {
  const [hashes, groups] = [context.integers(scope, graph.nodes), context.integers(scope, graph.nodes)]
  const record = context.graphRecord(scope, graph)
  await context.overNodes('hashRows', graph, [record, hashes])
  await context.overNodes('findLikeRows', graph, [record, hashes, groups])
  const count = context.runHere('numberGroups', graph.nodes, [groups, groups])
  return count < graph.nodes ? { groups, count } : undefined
}

/** Whether nodes that follow one another mostly have their neighbours far apart, as in a random numbering. */
function isScattered({ heap }: OrderingContext, { nodes, entries, starts, neighbours }: HeapGraph): boolean {
  if (nodes < CACHED_NODES) return false
  const [rowPtr, colIdx] = [heap.integers(starts, nodes + 1), heap.integers(neighbours, entries)]
  let jumps = 0
  for (let sample = 0; sample < SAMPLES; sample++) {
    const node = Math.floor((sample * (nodes - 1)) / SAMPLES)
    if (Math.abs(colIdx[rowPtr[node]] - colIdx[rowPtr[node + 1]]) > nodes / 100) jumps++
  }
  return jumps > SAMPLES / 2
}

/** Merges nothing, but gives neighbours numbers that are close. */
async function byDistance(context: OrderingContext, scope: Scope, graph: HeapGraph): Promise<Grouping> {
  const groups = context.filled(scope, graph.nodes, NONE)
  const search = [context.record(scope, [0, 0]), context.integers(scope, graph.nodes + 1)]
  await context.overNodes('numberByDistance', graph, [context.graphRecord(scope, graph), ...search, groups], 1)
  return { groups, count: graph.nodes }
}

function sparseNodes(context: OrderingContext, scope: Scope, graph: HeapGraph): Grouping {
  const groups = context.integers(scope, graph.nodes)
  const limited = [context.graphRecord(scope, graph), Math.floor(DENSE * Math.sqrt(graph.nodes))]
  const noHubs = context.runHere('weighHubs', graph.nodes, limited) > HUB_WORK.fixed + HUB_WORK.entry * graph.entries
  return { groups, count: context.runHere('numberSparse', graph.nodes, [...limited, Number(noHubs), groups]) }
}
