// Which order a complete factor takes. It goes by counts, so the choice is the same on any number of threads.
import { withScope } from '../../runtime/scope.js'
import { ORDERINGS, type OrderingName } from '../../sparse/orderings/index.js'
import { identityOrder } from '../../sparse/rearrange.js'
import type { LoadedGraph } from '../../sparse/symbolic/loaded-graph.js'
import { type EliminationTree, eliminationTree, type Ties } from '../../sparse/symbolic/tree.js'
import type { BuildContext } from '../preconditioner.js'

/** Dissection goes first on a graph of so many nodes, or for kernels so fast that only a shallow tree keeps them busy. */
const DISSECT_FROM = { nodes: 150_000, speed: 10_000 }
/**
 * The second ordering is tried too if factoring in the first would take more than this time for each entry of the
 * graph.
 */
const WORTH_TRYING = { nd: 3, amd: 500 }

export interface Ordered {
  readonly reorder: OrderingName
  readonly tree: EliminationTree
}

/** The ordering that is `named`, or else the better of minimum degree and nested dissection. */
export function orderFor(
  loaded: LoadedGraph,
  ties: Ties,
  named: OrderingName | undefined,
  speed: number,
  context: BuildContext,
): Promise<Ordered> {
  const { backend, threads, pacer } = context
  const { graph } = loaded
  return withScope(async (scope) => {
    const merged = await backend.orderings(scope, { graph, mates: ties.mates, threads, pacer })
    const orderBy = async (reorder: OrderingName): Promise<Ordered> => {
      const order = (await ORDERINGS[reorder]?.(graph, pacer, (_, name) => merged[name]())) ?? identityOrder(graph.rows)
      return { reorder, tree: await eliminationTree(loaded, order, ties) }
    }
    if (named) return orderBy(named)
    const dissect = merged.nodes >= DISSECT_FROM.nodes || speed >= DISSECT_FROM.speed
    const [first, other] = [await orderBy(dissect ? 'nd' : 'amd'), dissect ? 'amd' : 'nd'] as const
    if (first.tree.work <= WORTH_TRYING[other] * speed * merged.entries) return first
    const second = await orderBy(other)
    return second.tree.work < first.tree.work ? second : first
  })
}
