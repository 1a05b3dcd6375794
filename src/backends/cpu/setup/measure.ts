import type { Scope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { Measured } from '../../setup.js'
import { Window } from '../window.js'
import type { CpuCsr, SetupContext } from './context.js'

/** A matrix with the addresses of the arrays that kernels/strength.ts computes for its rows. */
export interface CpuMeasured extends CpuCsr, Measured {
  readonly window: Window<CsrMatrix>
  readonly weights: number
  readonly floors: number
  readonly inverseDiagonal: number
}

export async function measure(
  context: SetupContext,
  scope: Scope,
  matrix: CpuCsr,
  threshold: number,
): Promise<CpuMeasured> {
  const { host, scale } = matrix
  const parts = context.partsFor(host.colIdx.length)
  const [weights, floors] = [0, 1].map(() => context.heap.allocate(scope, 8 * host.rows))
  const inverseDiagonal = context.heap.allocate(scope, context.valueBytes * host.rows)
  const negative = context.heap.zeros(scope, 4)
  const window = new Window(context.heap, scope, host)
  await context.sweep('weighRows', window, [scale, inverseDiagonal, weights, negative])

  const definite = matrix.hermitian && context.heap.integers(negative, 1)[0] === 0
  const bounds = context.heap.put(scope, new Float64Array(parts).fill(1))
  const args = [scale, threshold, Number(!definite), weights, floors, inverseDiagonal, bounds]
  await context.sweep('measureRows', window, args)
  const bound = Math.max(...context.heap.doubles(bounds, parts))
  return { ...matrix, window, weights, floors, definite, inverseDiagonal, bound }
}
