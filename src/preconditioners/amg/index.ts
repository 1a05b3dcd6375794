// Algebraic multigrid by smoothed aggregation. Vaněk, Mandel and Brezina, Algebraic multigrid by smoothed aggregation for
// second and fourth order elliptic problems, Computing 56 (1996).
import * as z from 'zod'
import { operatorOn } from '../../operators/operator.js'
import { withScope } from '../../runtime/scope.js'
import { largestIn } from '../../sparse/analysis.js'
import { detectBlockSize } from '../../sparse/blocks.js'
import { type BuildContext, type Builder, costOf, type Factored } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { candidatesOf } from './candidates.js'
import { cycle } from './cycle.js'
import { DIRECT_ROWS, Hierarchy } from './hierarchy.js'

/** On a typical mesh, for each entry of A: what the levels store, and the multiplications of set-up and of a cycle. */
const PER_ENTRY = { stored: 1.5, setup: 30, step: 7 }

/** M⁻¹ = one V-cycle. */
export const amg = {
  blocks: 'any',
  usesNearNullSpace: true,
  parameters: {
    amgThreshold: {
      schema: z.number().min(0).max(1).default(0.03),
      placeholder: 'THETA',
      summary: 'For amg: a connection is strong from THETA sqrt(|a_ii a_jj|) upwards.',
    },
  },
  async analyse({ host, blockSize, definition }, { amgThreshold, inBlocks }, { pacer }) {
    const entries = host.colIdx.length
    const size = definition.nearNullSpace?.nodeSize ?? (inBlocks ? blockSize : await detectBlockSize(host, pacer))
    return {
      cost: { ...costOf(host, PER_ENTRY.stored * entries, PER_ENTRY.setup * entries), step: PER_ENTRY.step * entries },
      factor: (A, context) => buildCycle(A, host.rows % size ? 1 : size, amgThreshold, context),
    }
  },
} satisfies Builder<{ amgThreshold: number }>

async function buildCycle(
  A: SetupMatrix,
  nodeSize: number,
  threshold: number,
  context: BuildContext,
): Promise<Factored> {
  const { backend, threads, pacer } = context
  const { host, definition } = A
  const { zeroDiagonals, symmetry } = await A.analysis(pacer)
  const zeroDiagonal = zeroDiagonals.find((row) => largestIn(host, row) > 0)
  if (zeroDiagonal !== undefined && host.rows > DIRECT_ROWS) {
    const row = (definition.firstRow ?? 0) + zeroDiagonal + 1
    return { ok: false, why: { unsuited: `AMG smooths with the diagonal, and that is zero in row ${row}.` } }
  }
  const candidates = candidatesOf(host.rows, host.field, nodeSize, definition.nearNullSpace?.vectors)
  return withScope(async (scratch) => {
    const setup = await backend.setup(scratch, { field: host.field, threads, pacer })
    const hierarchy = new Hierarchy(A, threshold, setup, context)
    const why = await hierarchy.build({ matrix: setup.take(host, A.scale, !symmetry.asymmetry), candidates })
    if (why) return { ok: false, why }
    const { levels, summary } = hierarchy
    return { ok: true, M: operatorOn(A.space, (r, z) => cycle(backend, levels, r, z)), facts: { multigrid: summary } }
  })
}
