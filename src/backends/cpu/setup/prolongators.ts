import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import { rowsOf } from '../stripes.js'
import { Window } from '../window.js'
import { adjointOf } from './adjoint.js'
import type { CpuAggregation } from './aggregate.js'
import type { SetupContext } from './context.js'
import type { CpuMeasured } from './measure.js'
import { buildRows } from './rows.js'

/** Q, for a level with this matrix. */
export async function tentative(
  context: SetupContext,
  scope: Scope,
  host: CsrMatrix,
  { count, width, aggregates, B, R }: CpuAggregation,
): Promise<CsrMatrix> {
  const { rows } = host
  const Q = await buildRows(context, scope, {
    ...{ kernel: 'spanAggregates', rows, cols: width * count, height: 1, budget: width * rows, guide: host },
    prepare: () => ({ args: [width, aggregates, B, R] }),
  })
  // No row has more than `width` entries.
  return Q as CsrMatrix
}

export function smoothed(
  context: SetupContext,
  scope: Scope,
  A: CpuMeasured,
  { graph, count, nodeSize, width, aggregates, B, R }: CpuAggregation,
  { omega, adjoint }: { omega: number; adjoint: boolean },
  budget: number,
): Promise<CsrMatrix | undefined> {
  const { rows } = A.host
  const scalar = nodeSize * width === 1
  const strength = [graph.weights, graph.floors]
  return withScope(async (scratch) => {
    const window = adjoint ? new Window(context.heap, scratch, await adjointOf(context, scratch, A.window)) : A.window
    const links = graph === A ? window : graph.window
    return buildRows(context, scope, {
      kernel: scalar ? 'prolongateScalars' : 'prolongate',
      rows,
      cols: width * count,
      height: nodeSize,
      budget: Math.min(budget, width * (rows + nodeSize * graph.host.colIdx.length)),
      guide: window.matrix,
      prepare: (nodes) => ({
        args: [
          ...window.show(rowsOf(nodes, nodeSize)),
          ...(scalar ? strength : [...links.show(nodes), ...strength, nodeSize, width]),
          ...[aggregates, B, R, omega * A.scale, A.inverseDiagonal, Number(adjoint)],
        ],
      }),
    })
  })
}
