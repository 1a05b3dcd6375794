// The cpu backend's set-up kernels, which other backends may borrow. A matrix outside the heap passes through it in windows.
import { BackendFull, KrylovError } from '../../../runtime/errors.js'
import { type Scope, withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { HostSetupKernels } from '../../host-setup.js'
import type { Csr, SetupRequest, SetupTarget } from '../../setup.js'
import { Machine } from '../machine.js'
import { stripesOf } from '../stripes.js'
import { Window } from '../window.js'
import { adjointOf } from './adjoint.js'
import { aggregate, type CpuAggregation } from './aggregate.js'
import { type CpuCsr, handleOf, SetupContext } from './context.js'
import { galerkin } from './galerkin.js'
import { denseInverse } from './inverse.js'
import { type CpuMeasured, measure } from './measure.js'
import { overlapKernels } from './overlap.js'
import { smoothed, tentative } from './prolongators.js'

/** The bytes that the levels and their set-up are expected to fill, for each entry and each row of the matrix. */
const EXPECTED_BYTES = { entry: 8, row: 130 }

/** The kernels for another backend, on a machine that is released with the scope. */
export function borrowedSetup(target: SetupTarget, scope: Scope, request: SetupRequest): HostSetupKernels {
  return setupKernels(target, new SetupContext(Machine.borrow(scope, request.threads), scope, request))
}

/**
 * Adds advice to an out-of-memory error. The Galerkin product needs all the rows that a stripe refers to in the heap at
 * once.
 */
function adviseBand(cause: unknown): never {
  if (!(cause instanceof BackendFull)) throw cause
  const advice = 'AMG set-up needs less in an order with a narrower band: try --reorder rcm.'
  throw new KrylovError('out-of-memory', `${cause.message} ${advice}`, { cause })
}

export function setupKernels(target: SetupTarget, context: SetupContext): HostSetupKernels {
  const { heap, pacer, valueBytes } = context
  const optional = (host: CsrMatrix | undefined, hermitian = false): Csr | undefined =>
    host && handleOf(host, 1, hermitian)
  return {
    ...overlapKernels(context),
    take(host, scale, hermitian) {
      context.keepCopy(host)
      heap.expect(EXPECTED_BYTES.entry * host.colIdx.length + EXPECTED_BYTES.row * host.rows)
      return handleOf(host, scale, hermitian)
    },
    measureRows: (scope, A: CpuCsr, threshold) => measure(context, scope, A, threshold),
    aggregate: (scope, A: CpuMeasured, candidates, threshold) => aggregate(context, scope, A, candidates, threshold),
    coarseCandidates({ count, width, R }: CpuAggregation) {
      return { nodeSize: width, width, values: new Float64Array(context.values(R, width * width * count)) }
    },
    async tentative(scope, { host }: CpuCsr, aggregation: CpuAggregation) {
      return handleOf(await tentative(context, scope, host, aggregation))
    },
    async prolongator(scope, A: CpuMeasured, aggregation: CpuAggregation, smoothing, budget) {
      return optional(await smoothed(context, scope, A, aggregation, smoothing, budget))
    },
    async adjoint(scope, { host }: CpuCsr) {
      return handleOf(await withScope((scratch) => adjointOf(context, scope, new Window(heap, scratch, host))))
    },
    async galerkin(scope, R: CpuCsr, A: CpuCsr, P: CpuCsr, width, budget) {
      return optional(await galerkin(context, scope, R.host, A, P.host, width, budget).catch(adviseBand), A.hermitian)
    },
    inverse: async (A: CpuMeasured) => handleOf(await denseInverse(context, A)),
    leastRadius({ host, window, scale, weights }: CpuMeasured) {
      const [stripe] = stripesOf(host)
      return withScope(async (scope) => {
        const room = context.heap.allocate(scope, valueBytes * host.rows)
        return context.runHere('probeRadius', stripe, [...window.show(stripe), scale, weights, room])
      })
    },
    fill({ rows, inverseDiagonal }: CpuMeasured, what, y) {
      return withScope(async (scope) => {
        const values = what === 'noise' ? context.heap.allocate(scope, valueBytes * rows) : inverseDiagonal
        if (what === 'noise')
          context.run('fillNoise', [0, rows], context.partsFor(rows), [rows, inverseDiagonal, values])
        target.write(context.values(values, rows), y)
      })
    },
    layOut(scope, { host, scale, hermitian }: CpuCsr, type) {
      return withScope(async (scratch) => {
        const staged = await target.stage(scratch, host, pacer)
        return target.matrix(scope, { staged, scale, hermitian }, type, pacer)
      })
    },
  }
}
