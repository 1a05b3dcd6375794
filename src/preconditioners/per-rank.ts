// Block Jacobi over the ranks: each preconditions its own diagonal block, unless the builder spans them. If one rank
// fails, all do.
import { anywhere, apart, type Communicator, firstOf, largest, total } from '../runtime/communicator.js'
import { common } from '../sparse/distributed/whole.js'
import type { BuildContext, Factored, Plan, Recipe } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'

/** Its cost is that of all ranks, and a bad pivot's row is one of the whole matrix. */
export async function analysePerRank(
  block: SetupMatrix,
  recipe: Recipe,
  ranks: Communicator,
  context: BuildContext,
): Promise<Plan> {
  const plan = await apart(ranks, () => context.analyse(block, recipe))
  if (ranks.size === 1) return plan
  const [bytes, setup, step] = ranks.sum(Float64Array.of(plan.cost.bytes, plan.cost.setup, plan.cost.step))
  return {
    cost: { bytes, setup, step },
    dependsOnValues: plan.dependsOnValues,
    factor: async (A, context) =>
      agreeOn(await apart(ranks, (ranks) => plan.factor(A, { ...context, ranks })), A, ranks),
  }
}

function agreeOn(own: Factored, { definition: { firstRow = 0 } }: SetupMatrix, ranks: Communicator): Factored {
  const failure = own.ok ? undefined : own.why
  const why = firstOf(
    ranks,
    failure && 'badRow' in failure ? { ...failure, badRow: firstRow + failure.badRow } : failure,
  )
  if (why) return { ok: false, why }
  const { M, facts } = own as Extract<Factored, { ok: true }>
  const entries = total(ranks, facts.entries ?? 0)
  return {
    ok: true,
    // These members change the calls that a solver makes, and all ranks must make the same calls.
    M: {
      ...M,
      solveAll: undefined,
      diagonal: common(ranks, !!M.diagonal) ? M.diagonal : undefined,
      identity: common(ranks, M.identity),
    },
    // A singular block does not make A singular, so its dependent rows are left out.
    facts: {
      shift: largest(ranks, facts.shift ?? 0),
      ...(facts.factor && firstOf(ranks, { factor: facts.factor, reorder: facts.reorder })),
      ...(anywhere(ranks, !!facts.single) && { single: true }),
      oneForZero: facts.oneForZero,
      ...(entries > 0 && { entries }),
      multigrid: facts.multigrid,
      nodeSize: facts.nodeSize,
    },
  }
}
