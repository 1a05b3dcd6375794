// A block preconditioner for a saddle point [A B; C D], from approximate inverses of A and of S = D − CA⁻¹B.
import { uploadMatrix } from '../../operators/matrix.js'
import { operatorOn } from '../../operators/operator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { sameValues } from '../../sparse/equality.js'
import { amg } from '../amg/index.js'
import type { BuildContext, Builder, Built, Needs, Plan, Unsuited } from '../preconditioner.js'
import { remember, type SetupMatrix } from '../setup-matrix.js'
import { blocksOf, type Counts, countsOf } from './blocks.js'
import { invertComplement } from './complement.js'
import { estimateCost, isTooDense } from './cost.js'
import { fieldMapsOf } from './field-maps.js'
import { findFields, type Split } from './fields.js'
import { InnerSolvers, NoInverse, type PatternCaches } from './inner.js'
import { inFirstField, numberingOf } from './numbering.js'

export { findFields } from './fields.js'

/** The share of an error that the first field's inner solver may leave. */
const ERROR_LEFT = 0.45

const REFUSALS = {
  ranks: 'schur does not run across MPI ranks.',
  found:
    'schur finds no two fields here: the diagonal does not have one sign in some rows, and zeros or the other sign in the rest. If there are two, give them with --fields.',
  given:
    'schur needs two fields, and --fields leaves one empty: 0 must mark unknowns whose diagonal is not zero, such as velocities, and another number the rest.',
  dense: 'schur would need a dense Schur complement: some unknowns of the first field are in most rows of the second.',
}

interface Division {
  readonly split: Split
  readonly counts: Counts
}

/** M = [Â B; 0 Ŝ] or, for a solver that needs M definite, diag(Â, Ŝ) with positive diagonals. */
export const schur = {
  definiteForm: true,
  usesKernels: ['setup', 'direct'],
  usesNearNullSpace: true,
  usesFields: true,
  spansRanks: true,
  parameters: amg.parameters,
  async analyse(analysed, params, { pacer }): Promise<Plan> {
    const division = await divide(analysed, pacer)
    const never = { bytes: 0, setup: Number.POSITIVE_INFINITY, step: 0 }
    let last: { split: Split; kept: PatternCaches } | undefined
    return {
      cost: 'unsuited' in division ? never : estimateCost(analysed.host, division.split, division.counts),
      dependsOnValues: 'unsuited' in division,
      async factor(K, context) {
        const division = await divide(K, context.pacer)
        if ('unsuited' in division) return { ok: false, why: division }
        const { split } = division
        if (!last || !sameValues(split.fieldOf, last.split.fieldOf)) last = { split, kept: new Map() }
        return build(K, division, params, last.kept, context).catch((error: unknown) => {
          if (error instanceof NoInverse) return { ok: false, why: { unsuited: error.message } }
          throw error
        })
      },
    }
  },
} satisfies Builder<{ amgThreshold: number }>

function divide({ host, definition: { whole, fields }, ofValues }: SetupMatrix, pacer: Pacer) {
  return remember(ofValues, 'two fields', async (): Promise<Division | Unsuited> => {
    if (whole) return { unsuited: REFUSALS.ranks }
    const split = findFields(host, fields)
    if (!split) return { unsuited: fields ? REFUSALS.given : REFUSALS.found }
    const counts = await countsOf(host, split, pacer)
    return isTooDense(host, counts) ? { unsuited: REFUSALS.dense } : { split, counts }
  })
}

async function build(
  K: SetupMatrix,
  { split, counts }: Division,
  { definite, double, amgThreshold }: Needs & { amgThreshold: number },
  kept: PatternCaches,
  context: BuildContext,
): Promise<Built> {
  const { backend, scope, pacer } = context
  const numbering = await numberingOf(K, split, pacer)
  const blocks = await blocksOf(K, numbering, counts, pacer)
  const solvers = new InnerSolvers(K, { definite, double, parameters: { amgThreshold } }, kept, context)
  const nearNullSpace = K.definition.nearNullSpace && inFirstField(K.definition.nearNullSpace, numbering)
  const first = await solvers.invert('first', { host: blocks.A, nearNullSpace }, ERROR_LEFT)
  const B = await uploadMatrix(blocks.B, K.space.type, context)
  const second = await invertComplement({ blocks, first, B, solvers }, context)
  const maps = await fieldMapsOf(K, numbering, blocks, definite, context)

  const [r, z] = [0, 1].map(() => [B.range, B.domain].map((space) => backend.vector(scope, space)))
  const reduced = definite ? r[0] : backend.vector(scope, B.range)
  const M = operatorOn(K.space, (whole, result) => {
    // z₁ = Ŝ⁻¹r₁, z₀ = Â⁻¹(r₀ − Bz₁)
    maps.split(whole, r)
    second.apply(r[1], z[1])
    if (!definite) B.residual(r[0], z[1], reduced)
    first.inverse.apply(reduced, z[0])
    maps.join(z, whole, result)
  })
  return { ok: true, M, facts: { schur: solvers.summaries } }
}
