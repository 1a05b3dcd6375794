import type { Scope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { Aggregation, Candidates } from '../../setup.js'
import { rowsOf } from '../stripes.js'
import { handleOf, type SetupContext } from './context.js'
import { groupNodes } from './group.js'
import { type CpuMeasured, measure } from './measure.js'
import { buildRows } from './rows.js'

/** The rows whose products are summed between two checkpoints. */
const GRAM_ROWS = 1 << 19

/** Its arrays are addresses in the heap. */
export interface CpuAggregation extends Aggregation {
  /** The level's matrix with a row for each node. */
  readonly graph: CpuMeasured
  readonly nodeSize: number
  /** Each row's aggregate, or −1. */
  readonly aggregates: number
  readonly B: number
  readonly R: number
}

export async function aggregate(
  context: SetupContext,
  scope: Scope,
  A: CpuMeasured,
  { nodeSize, width, values }: Candidates,
  threshold: number,
  onGraph?: (graph: CpuMeasured) => void,
): Promise<CpuAggregation> {
  const { rows } = A.host
  const condensed = nodeSize > 1 && handleOf(await condense(context, scope, A, nodeSize))
  const graph = condensed ? await measure(context, scope, condensed, threshold) : A
  onGraph?.(graph)
  const aggregates = context.heap.allocate(scope, 4 * rows)
  const count = await groupNodes(context, graph, nodeSize, aggregates)

  const B = values ? context.heap.put(scope, values) : constants(context, scope, rows, width)
  const R = context.zeros(scope, context.valueBytes * width * width * count)
  for (let first = 0; first < rows; first += GRAM_ROWS) {
    const last = Math.min(rows, first + GRAM_ROWS)
    context.run('addGram', [0, count], context.partsFor(width * (last - first)), [first, last, width, aggregates, B, R])
    await context.pacer.checkpoint()
  }
  context.run('factorGram', [0, count], context.partsFor(width * width * count), [width, R])
  return { graph, count, nodeSize, width, aggregates, B, R }
}

/** A constant for each of a node's `size` unknowns. Kernels take the address 0 for a single one. */
function constants(context: SetupContext, scope: Scope, rows: number, size: number): number {
  if (size === 1) return 0
  const B = context.heap.allocate(scope, context.valueBytes * size * rows)
  context.run('fillConstants', [0, rows / size], context.partsFor(size * rows), [size, B])
  return B
}

async function condense(
  context: SetupContext,
  scope: Scope,
  { host, window, weights }: CpuMeasured,
  size: number,
): Promise<CsrMatrix> {
  const nodes = host.rows / size
  const graph = await buildRows(context, scope, {
    ...{ kernel: 'condense', rows: nodes, cols: nodes, height: 1, budget: host.colIdx.length, guide: host },
    prepare: (units) => ({ args: [...window.show(rowsOf(units, size)), size, weights] }),
  })
  // It has no more entries than the matrix.
  return graph as CsrMatrix
}
