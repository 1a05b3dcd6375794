// Puts the nodes of a graph in aggregates, which are the same for any number of threads. See kernels/roots.ts.
import { evenBounds } from '../../../runtime/pool.js'
import { withScope } from '../../../runtime/scope.js'
import type { SetupContext } from './context.js'
import { MOST_BOUND, VOTES_BYTES } from './kernels/layout.js'
import type { CpuMeasured } from './measure.js'

/**
 * With fewer entries than this in a row, a node and its neighbours make too small an aggregate to pay for its level.
 * Roots of at least this degree then keep a step further apart, and no second pass fills the gaps between them.
 */
const SPARSE = { entries: 8, farDegree: 5 }
/** The least width of the hash in a node's priority. The bits above it hold the degree. */
const LEAST_HASH_BITS = 26
/** The nodes that one thread seeds in order. */
const BLOCK_NODES = 1 << 18
const JOINING_SWEEPS = 3

/** Fills in `aggregates`, and resolves to how many there are. */
export function groupNodes(
  context: SetupContext,
  graph: CpuMeasured,
  nodeSize: number,
  aggregates: number,
): Promise<number> {
  const { heap } = context
  const { rows, entries, window, weights, floors } = graph
  const parts = context.partsFor(entries)
  return withScope(async (scope) => {
    let [labels, spare] = [0, 1].map(() => heap.allocate(scope, 4 * rows))
    await plantRoots(context, graph, labels, spare)

    const votes = heap.allocate(scope, VOTES_BYTES * parts)
    const unfinished = heap.integers(heap.allocate(scope, 4), 1).fill(1)
    for (let sweep = 0; sweep < JOINING_SWEEPS && unfinished[0]; sweep++) {
      unfinished[0] = 0
      await context.sweep('joinAggregates', window, [weights, floors, labels, spare, votes, unfinished.byteOffset])
      ;[labels, spare] = [spare, labels]
    }

    const counts = heap.allocate(scope, 4 * parts)
    context.run('countRoots', [0, rows], parts, [floors, labels, counts])
    context.run('numberRoots', [0, rows], parts, [labels, counts, spare])
    context.run('numberAggregates', [0, rows], parts, [nodeSize, labels, spare, aggregates])
    return heap.integers(counts, parts).reduce((sum, count) => sum + count, 0)
  })
}

/** Labels the roots and their neighbours, and sets the other labels to 0. */
function plantRoots(context: SetupContext, graph: CpuMeasured, labels: number, priorities: number): Promise<void> {
  const { host, rows, entries, window, weights, floors } = graph
  const sparse = entries < SPARSE.entries * rows
  const bits = Math.max(LEAST_HASH_BITS, 32 - Math.clz32(rows - 1))
  return withScope(async (scope) => {
    const room = context.heap.allocate(scope, 4 * Math.min(entries, MOST_BOUND * rows))
    const lists = context.heap.allocate(scope, 8 * rows)
    const plant = async (): Promise<void> => {
      await context.inStripes('findRoots', host, [lists, priorities, sparse ? SPARSE.farDegree : MOST_BOUND + 1])
      await context.inStripes('claimNeighbours', host, [lists, priorities, labels])
    }
    await context.sweep('bindNodes', window, [weights, floors, room, lists, priorities, labels, bits])
    if (sparse) await seedRoots(context, graph, [lists, priorities, labels, SPARSE.farDegree])
    await plant()
    if (sparse) return
    await context.inStripes('keepFreeNodes', host, [lists, priorities, labels, bits])
    await plant()
  })
}

async function seedRoots(
  context: SetupContext,
  { rows, entries }: CpuMeasured,
  args: readonly number[],
): Promise<void> {
  const blocks = Math.ceil(rows / BLOCK_NODES)
  const bounds = evenBounds(rows, blocks)
  const parts = context.partsFor(entries)
  for (let first = 0; first < blocks; first += parts) {
    context.runOn('seedRoots', bounds.slice(first, first + parts + 1), args)
    await context.pacer.checkpoint()
  }
}
