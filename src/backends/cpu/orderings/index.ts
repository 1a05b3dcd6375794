// The cpu backend's fill-reducing orderings, which other backends may borrow.
import { type Scope, withScope } from '../../../runtime/scope.js'
import { LARGE_ENTRIES } from '../../../sparse/symbolic/loaded-graph.js'
import type { FillOrderings, OrderingRequest } from '../../orderings.js'
import { Machine } from '../machine.js'
import { OrderingContext } from './context.js'
import { dissect } from './dissection.js'
import { type Leaf, orderLeaves } from './leaves.js'
import { expand, merge } from './merging.js'

/** Minimum degree orders this many nodes as well as dissection does. */
const FEW_NODES = 150

/** The orderings for another backend, on a machine that is released with the scope. */
export function borrowedOrderings(scope: Scope, request: OrderingRequest): Promise<FillOrderings> {
  return fillOrderings(Machine.borrow(scope, request.threads), scope, request)
}

export async function fillOrderings(machine: Machine, scope: Scope, request: OrderingRequest): Promise<FillOrderings> {
  if (request.graph.colIdx.length > LARGE_ENTRIES) {
    machine.optimiseOrderings()
    void machine.pool.startWorkers(machine.threads)
    await machine.heap.useHugePages()
  }
  const context = new OrderingContext(machine, request.pacer)
  const merged = await merge(context, scope, request.graph, request.mates)
  const { nodes, entries } = merged.graph

  const ordered = (dissected: boolean): Promise<Int32Array> =>
    withScope(async (scratch) => {
      const order = context.identity(scratch, nodes)
      const leaves: Leaf[] = dissected ? await dissect(context, merged, order) : [{ first: 0, nodes, entries }]
      if (nodes > 0) await orderLeaves(context, merged.graph, order, leaves)
      return expand(context, merged, order)
    })
  return { nodes, entries, amd: () => ordered(false), nd: () => ordered(nodes > FEW_NODES) }
}
