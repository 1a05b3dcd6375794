import type { Candidates } from '../../../preconditioners/amg/candidates.js'
import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { Workspace } from './context.js'
import { type Measured, measure } from './measure.js'
import { buildRows } from './rows.js'
import { rowsOf } from './window.js'

/** With fewer entries than this in a row, a node and its neighbours make too small an aggregate to pay for its level. */
const FEW_NEIGHBOURS = 8

/** A level's nodes in aggregates, and its candidates on each as B = QR. All but `count` is in the workspace. */
export interface Aggregation {
  /** The level's matrix with a row for each node. */
  readonly graph: Measured
  readonly count: number
  readonly nodeSize: number
  /** The coarse unknowns of an aggregate. */
  readonly width: number
  /** Each row's aggregate, or −1. */
  readonly aggregates: number
  readonly B: number
  readonly R: number
}

export async function aggregate(
  workspace: Workspace,
  scope: Scope,
  A: Measured,
  { nodeSize, width, values }: Candidates,
  threshold: number,
): Promise<Aggregation> {
  const { rows } = A.host
  const condensed = nodeSize > 1 && { host: await condense(workspace, scope, A, nodeSize), scale: 1, hermitian: false }
  const graph = condensed ? await measure(workspace, scope, condensed, threshold) : A
  const aggregates = workspace.allocate(scope, 4 * rows)
  const count = await groupNodes(workspace, graph, nodeSize, aggregates)

  const B = values ? workspace.put(scope, values) : constants(workspace, scope, rows, width)
  const R = workspace.zeros(scope, workspace.valueBytes * width * width * count)
  await workspace.pacer.inSlices(rows, (...range) => workspace.runHere('addGram', range, [width, aggregates, B, R]))
  workspace.run('factorGram', [0, count], workspace.partsFor(width * width * count), [width, R])
  return { graph, count, nodeSize, width, aggregates, B, R }
}

/** The next level's candidates, whose nodes are the aggregates. */
export function coarseCandidates(workspace: Workspace, { count, width, R }: Aggregation): Candidates {
  return { nodeSize: width, width, values: new Float64Array(workspace.values(R, width * width * count)) }
}

/** A constant for each of a node's `size` unknowns. Kernels take the address 0 for a single one. */
function constants(workspace: Workspace, scope: Scope, rows: number, size: number): number {
  if (size === 1) return 0
  const B = workspace.allocate(scope, workspace.valueBytes * size * rows)
  workspace.runHere('fillConstants', [0, rows / size], [size, B])
  return B
}

async function condense(
  workspace: Workspace,
  scope: Scope,
  { host, window, weights }: Measured,
  size: number,
): Promise<CsrMatrix> {
  const nodes = host.rows / size
  const graph = await buildRows(workspace, scope, {
    kernel: 'condense',
    rows: nodes,
    cols: nodes,
    height: 1,
    budget: host.colIdx.length,
    guide: host,
    prepare: (units) => ({ args: [...window.show(rowsOf(units, size)), size, weights] }),
  })
  // It has no more entries than the matrix.
  return graph as CsrMatrix
}

/** Fills in `aggregates`, and resolves to how many there are. */
function groupNodes(workspace: Workspace, graph: Measured, nodeSize: number, aggregates: number): Promise<number> {
  const { host, window, weights, floors } = graph
  const eager = Number(host.colIdx.length < FEW_NEIGHBOURS * host.rows)
  return withScope(async (scope) => {
    const [labels, numbers] = [0, 1].map(() => workspace.zeros(scope, 4 * host.rows))
    for (const lenient of [0, 1]) {
      const args = [weights, floors, labels, lenient]
      let left = 0
      await window.sweep((range, shown) => workspace.runHere('seedAggregates', range, [...shown, ...args, eager]))
      await window.sweep((range, shown) => {
        left += workspace.runHere('joinAggregates', range, [...shown, ...args])
      })
      if (left === 0) break
    }
    let count = 0
    await workspace.pacer.inSlices(host.rows, (...range) => {
      count = workspace.runHere('numberAggregates', range, [nodeSize, floors, labels, numbers, aggregates, count])
    })
    return count
  })
}
