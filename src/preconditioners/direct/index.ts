import { PIVOT, sidesOf } from '../../backends/direct.js'
import { operatorOn } from '../../operators/operator.js'
import type { OrderingName } from '../../sparse/orderings/index.js'
import type { Builder, Factored, Needs, Plan } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { analyseDirect } from './analysis.js'
import { type Computed, compute, rowsWith } from './numeric.js'
import { byThreshold } from './threshold.js'

/** M = A, up to rounding. For a solver that needs M definite, it has |D| in the place of D. */
export const direct = {
  orders: true,
  definiteForm: true,
  usesKernels: ['direct'],
  async analyse(A, params, context): Promise<Plan> {
    const kernels = context.backend.direct
    if (!kernels) return byThreshold(A, params, context)
    // A GPU's kernels are compiled while the host orders. If that fails, `factor` is the one to say so.
    const loading = kernels.load(A.space.type)
    loading.catch(() => {})
    let { structure, form } = await analyseDirect(A, params.reorder, kernels, context)
    const { tree, fronts } = structure
    const setup = fronts ? sidesOf(form) * tree.work : Number.POSITIVE_INFINITY
    const request = { shift: params.shift === 'auto' ? 0 : params.shift, double: params.double || params.definite }
    return {
      cost: { bytes: kernels.bytes(tree, form, A.space.type), setup, step: 2 * tree.entries },
      async factor(B, context) {
        const analysed = await analyseDirect(B, params.reorder, kernels, context, structure)
        await loading
        const computed = await compute(B, analysed, request, kernels, context)
        structure = computed.analysed.structure
        return describe(B, computed, params, request.shift)
      },
    }
  },
} satisfies Builder<{ reorder?: OrderingName }>

function describe(A: SetupMatrix, computed: Computed, needs: Needs, shift: number): Factored {
  const { factor, analysed, single } = computed
  const { form, structure } = analysed
  const dependentRows = rowsWith(PIVOT.DEPENDENT, computed)
  if (dependentRows.length > 0 && needs.shift === 0) {
    return { ok: false, why: { badRow: dependentRows[0], needs: 'nonzero', shift } }
  }
  const negative = [PIVOT.NEGATIVE, PIVOT.NEGATIVE | PIVOT.RAISED].some((bits) => factor.pivots.includes(bits))
  const unsigned = needs.definite && negative
  const M = operatorOn(A.space, (r, z) => factor.solve([r], [z], unsigned))
  const { entries } = structure.tree
  return {
    ok: true,
    M: shift > 0 || unsigned ? M : { ...M, solveAll: (r, z) => factor.solve(r, z, false) },
    facts: {
      ...{ shift, reorder: structure.reorder, dependentRows, single },
      factor: form === 'general' ? 'lu' : form === 'hermitian' && !negative ? 'cholesky' : 'ldl',
      entries: form === 'general' ? 2 * entries - A.host.rows : entries,
    },
  }
}
