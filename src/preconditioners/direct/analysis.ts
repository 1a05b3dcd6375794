// All that a complete factor knows before it computes: its form, its pivots, its order and its fronts.
import { isDeepStrictEqual } from 'node:util'
import type { DirectKernels, Form } from '../../backends/direct.js'
import type { Pacer } from '../../runtime/pacer.js'
import { graphOf } from '../../sparse/orderings/graph.js'
import type { OrderingName } from '../../sparse/orderings/index.js'
import { pivotsOnDiagonal } from '../../sparse/pivoting/diagonal.js'
import { pivotsByMatching } from '../../sparse/pivoting/matched.js'
import { type Pivots, type Scaled, stillHold } from '../../sparse/pivoting/pivoting.js'
import { type Fronts, listRows } from '../../sparse/symbolic/fronts.js'
import { LoadedGraph } from '../../sparse/symbolic/loaded-graph.js'
import { type FrontTree, frontTree } from '../../sparse/symbolic/supernodes.js'
import { eliminationTree, NONE } from '../../sparse/symbolic/tree.js'
import type { BuildContext } from '../preconditioner.js'
import { remember, type SetupMatrix } from '../setup-matrix.js'
import { orderFor } from './ordering.js'

/** With delayed pivots, a factor may take this many `times` the multiplications that it did, and the `free` ones. */
const DELAYED_WORK = { times: 5, free: 1e10 }

/** What holds for new values too, for as long as its pivots do. */
export interface Structure {
  readonly pivots: Pivots
  readonly reorder: OrderingName
  readonly tree: FrontTree
  /** Present only if the factor fits in memory. */
  readonly fronts?: Fronts
}

export interface Analysed {
  readonly structure: Structure
  readonly scaled: Scaled
  readonly form: Form
}

/**
 * Finds the pivots, the order and the fronts. It reuses the structure from `before`, or else the matrix's last, if its
 * pivots still hold.
 */
export function analyseDirect(
  A: SetupMatrix,
  named: OrderingName | undefined,
  kernels: DirectKernels,
  context: BuildContext,
  before?: Structure,
): Promise<Analysed> {
  const { pacer } = context
  const key = `direct in ${named} order`
  return remember(A.ofValues, key, async () => {
    const { symmetry } = await A.analysis(pacer)
    const form: Form = symmetry.asymmetry ? symmetry.kind : 'hermitian'
    pacer.onWork?.('ordering', 0)
    const [pattern, constant] = [new LoadedGraph(A.host, pacer), Math.abs(A.scale)]
    const { columnOf, mates, partners, ...scaled } =
      (await pivotsOnDiagonal(A.host, constant, pattern)) ??
      (await pivotsByMatching(A.host, constant, form !== 'general', pacer))
    const known = before ?? (A.ofPattern.get(key) as Structure | undefined)
    const usable = known?.fronts && (form === 'general' || !known.pivots.columnOf)
    if (usable && (await stillHold(known.pivots, scaled, pacer))) return { structure: known, scaled, form }

    const pivots = { columnOf, mates, partners }
    const symbolicKey = `${key} at a speed of ${kernels.speed}`
    const earlier = A.symbolic.get(symbolicKey) as Structure | undefined
    if (earlier?.fronts && isDeepStrictEqual(earlier.pivots, pivots)) {
      A.ofPattern.set(key, earlier)
      return { structure: earlier, scaled, form }
    }

    const graph = await graphFrom(A, pattern, columnOf, pacer)
    const { reorder, tree: columns } = await orderFor(graph, pivots, named, kernels.speed, context)
    const tree = await frontTree(graph, columns, mates)
    const fits = kernels.bytes(tree, form, A.space.type) <= kernels.room.bytes
    const structure = { pivots, reorder, tree, fronts: fits ? await listRows(graph, tree) : undefined }
    A.ofPattern.set(key, structure)
    A.symbolic.set(symbolicKey, structure)
    return { structure, scaled, form }
  })
}

/**
 * The same structure with these rows eliminated last, when the updates from all others may have given them a pivot.
 * Undefined if that would take too much memory or time.
 */
export async function delay(
  A: SetupMatrix,
  { structure, form }: Analysed,
  rows: readonly number[],
  kernels: DirectKernels,
  pacer: Pacer,
): Promise<Structure | undefined> {
  const { pivots, tree: before } = structure
  const late = new Set(
    rows.flatMap((row) => (pivots.mates && pivots.mates[row] !== NONE ? [row, pivots.mates[row]] : row)),
  )
  const order = new Int32Array(before.order.length)
  order.set(before.order.filter((row) => !late.has(row)))
  order.set([...late], order.length - late.size)
  const graph = await graphFrom(A, new LoadedGraph(A.host, pacer), pivots.columnOf, pacer)
  const tree = await frontTree(graph, await eliminationTree(graph, order, pivots), pivots.mates)
  const affordable = tree.work <= DELAYED_WORK.times * before.work + DELAYED_WORK.free
  if (!affordable || kernels.bytes(tree, form, A.space.type) > kernels.room.bytes) return undefined
  return { ...structure, tree, fronts: await listRows(graph, tree) }
}

async function graphFrom(
  A: SetupMatrix,
  pattern: LoadedGraph,
  columnOf: Int32Array | undefined,
  pacer: Pacer,
): Promise<LoadedGraph> {
  const { paired } = (await A.analysis(pacer)).symmetry
  if (!columnOf && (paired || (await pattern.isSymmetric()))) return pattern
  return new LoadedGraph(await graphOf(pattern.graph, columnOf, pacer), pacer)
}
