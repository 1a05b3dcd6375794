// Algebraic multigrid by smoothed aggregation. Vaněk, Mandel and Brezina, Algebraic multigrid by smoothed aggregation for
// second and fourth order elliptic problems, Computing 56 (1996).
import * as z from 'zod'
import { operatorOn } from '../../operators/operator.js'
import { ALONE, firstOf } from '../../runtime/communicator.js'
import { withScope } from '../../runtime/scope.js'
import { largestIn } from '../../sparse/analysis.js'
import { detectBlockSize } from '../../sparse/blocks.js'
import { common } from '../../sparse/distributed/whole.js'
import { type BuildContext, type Builder, costOf, type Factored } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { candidatesOf } from './candidates.js'
import { cycle } from './cycle.js'
import { DIRECT_ROWS, Hierarchy } from './hierarchy.js'
import { finestAlone } from './level-kernels.js'
import { finestAcrossRanks } from './ranks/finest.js'
import { KeptCoarsenings } from './reuse.js'

/** On a typical mesh, for each entry of A: what the levels store, and the multiplications of set-up and of a cycle. */
const PER_ENTRY = { stored: 1.5, setup: 30, step: 7 }

/** M⁻¹ = one V-cycle. */
export const amg = {
  blocks: 'any',
  usesKernels: ['setup'],
  usesNearNullSpace: true,
  spansRanks: true,
  parameters: {
    amgThreshold: {
      schema: z.number().min(0).max(1).default(0.03),
      placeholder: 'THETA',
      summary: 'For amg: a connection is strong from THETA sqrt(|a_ii a_jj|) upwards.',
    },
  },
  async analyse({ host, blockSize, definition }, { amgThreshold, inBlocks }, { scope, pacer }) {
    const entries = host.colIdx.length
    const size = definition.nearNullSpace?.nodeSize ?? (inBlocks ? blockSize : await detectBlockSize(host, pacer))
    const keeper = new KeptCoarsenings(scope)
    return {
      cost: { ...costOf(host, PER_ENTRY.stored * entries, PER_ENTRY.setup * entries), step: PER_ENTRY.step * entries },
      factor: (A, context) => buildCycle(A, { size, threshold: amgThreshold, keeper }, context),
    }
  },
} satisfies Builder<{ amgThreshold: number }>

interface Analysed {
  /** The unknowns of a node. */
  readonly size: number
  readonly threshold: number
  readonly keeper: KeptCoarsenings
}

async function buildCycle(
  A: SetupMatrix,
  { size, threshold, keeper }: Analysed,
  context: BuildContext,
): Promise<Factored> {
  const { host, definition } = A
  const { whole, nearNullSpace } = definition
  const ranks = (whole && context.ranks) ?? ALONE
  const rows = whole?.share.partition.rows ?? host.rows
  const zeroRow = firstOf(ranks, await zeroOnDiagonal(A, context))
  if (zeroRow !== undefined && rows > DIRECT_ROWS) {
    return { ok: false, why: { unsuited: `AMG smooths with the diagonal, and that is zero in row ${zeroRow + 1}.` } }
  }
  const nodeSize = common(ranks, rows % size ? 1 : size) ?? 1
  const candidates = candidatesOf(host.rows, host.field, nodeSize, nearNullSpace?.vectors, ranks)
  const keeps = !whole && context.backend.sharesTransfers(A.space.type)
  const kept = keeps ? await keeper.for(A, context.pacer) : undefined
  return withScope(async (scratch) => {
    const hierarchy = new Hierarchy({ threshold, lacksRotations: nodeSize > 1 && !nearNullSpace }, context, kept)
    const refusal = await hierarchy.build(
      await (whole
        ? finestAcrossRanks(scratch, A, whole, candidates, { ...context, ranks })
        : finestAlone(scratch, A, candidates, context)),
    )
    // Only the first rank is sure to have built every level.
    const { why, multigrid } = ranks.gather(ranks.rank === 0 ? { why: refusal, multigrid: hierarchy.summary } : {})[0]
    if (why) return { ok: false, why }
    if (kept) kept.complete = true
    const { levels } = hierarchy
    return {
      ok: true,
      M: operatorOn(A.space, (r, z) => cycle(context.backend, levels, r, z)),
      facts: { multigrid, nodeSize },
    }
  })
}

/** This rank's first row that has a zero on the diagonal and is not empty, numbered as in the whole matrix. */
async function zeroOnDiagonal(A: SetupMatrix, { pacer }: BuildContext): Promise<number | undefined> {
  const { firstRow = 0, whole } = A.definition
  const { zeroDiagonals } = await A.analysis(pacer)
  const coupled = new Set(zeroDiagonals.length > 0 ? whole?.share.boundary : [])
  const isCoupled = (row: number): boolean => coupled.has(whole?.arrangement?.rows.order?.[row] ?? row)
  const row = zeroDiagonals.find((row) => largestIn(A.host, row) > 0 || isCoupled(row))
  return row === undefined ? undefined : firstRow + row
}
