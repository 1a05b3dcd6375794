// The set-up kernels for a level that spans ranks. Each rank runs the host's kernels on its rows and two layers of other
// ranks' around them, which is all that its own rows of P, R and RAP depend on. It keeps those and drops the rest.
import type { Backend } from '../../../backends/backend.js'
import type { Csr, Measured } from '../../../backends/setup.js'
import { wholeOf } from '../../../backends/views.js'
import { anywhere, largest } from '../../../runtime/communicator.js'
import { withScope } from '../../../runtime/scope.js'
import { fetchRows } from '../../../sparse/distributed/halo.js'
import { joinRows, ownRowsOf } from '../../../sparse/distributed/local-matrix.js'
import { columnsOutside, Numbering } from '../../../sparse/distributed/numbering.js'
import { type Overlap, overlapOf } from '../../../sparse/distributed/overlap.js'
import type { Partition } from '../../../sparse/distributed/partition.js'
import { DIRECT_ROWS } from '../hierarchy.js'
import type { LevelKernels } from '../level-kernels.js'
import { aggregateAcrossRanks, type SpreadAggregation } from './aggregate.js'
import { relocate } from './relocate.js'
import { type RankContext, type Spread, type SpreadLevel, spreadOf, spreadOperator } from './spread.js'

/** A rank's part of a budget is its share of the level's entries, times this. */
const UNEVENNESS = 2

interface SpreadMeasured extends SpreadLevel, Measured {
  readonly local: Measured
}

/** A prolongator, which each rank has for all the rows of its overlap too. */
interface Prolongator extends Spread {
  readonly local: Csr
  /** The numbering of the columns of `local`. */
  readonly coarse: Numbering
}

interface Restriction extends Spread {
  readonly adjointOf: Prolongator
  readonly local: Csr
}

export function kernelsAcrossRanks(context: RankContext): LevelKernels {
  const { kernels, ranks, pacer, backend } = context
  /** The overlap of the level that was measured last. `share` is its share of all entries. */
  let level: Overlap & { readonly local: Csr; readonly partition: Partition; readonly share: number }

  const ownBudget = (budget: number): number =>
    Math.min(budget, Math.max(DIRECT_ROWS ** 2, UNEVENNESS * level.share * budget))

  /** Completes a prolongator that is right only in this rank's own rows, by fetching the others from their owners. */
  const completed = async (made: Csr, { numbering, partition, width }: SpreadAggregation): Promise<Prolongator> => {
    const own = await ownRowsOf(kernels.hostOf(made), [level.numbering, numbering], partition.rows, pacer)
    const theirs = fetchRows(level.halo, own)
    const coarse = new Numbering(numbering.own, columnsOutside([own, theirs], numbering.own, width))
    const local = kernels.take(await joinRows(own, theirs, [level.numbering, coarse], pacer), 1, false)
    return { ...spreadOf(own, [level.partition, partition], ranks), local, coarse }
  }

  return {
    relocate: (scope, input) => relocate(scope, input, context),
    operatorOf: (scope, X: Spread) => spreadOperator(scope, X, context),

    async measureRows(scope, A: SpreadLevel, threshold): Promise<SpreadMeasured> {
      const overlap = await overlapOf(A.slab, A.nodeSize, ranks, pacer)
      const whole = kernels.take(overlap.matrix, 1, A.hermitian)
      level = { ...overlap, local: whole, partition: A.columns, share: whole.entries / (A.entries || 1) }
      let local = await kernels.measureRows(scope, whole, threshold)
      const definite = !anywhere(ranks, !local.definite)
      // If any rank has a negative diagonal entry, every rank must smooth with ℓ1-Jacobi.
      if (local.definite && !definite) {
        local = await kernels.measureRows(scope, kernels.take(overlap.matrix, 1, false), threshold)
      }
      return { ...A, local, definite, bound: largest(ranks, local.bound) }
    },
    leastRadius: async ({ local }: SpreadMeasured) => largest(ranks, await kernels.leastRadius(local)),
    fill({ local }: SpreadMeasured, what, y) {
      return withScope(async (scope) => {
        const { views } = backend as Required<Backend>
        const all = backend.vector(scope, { length: local.rows, type: y.space.type })
        const { below: offset, count: length } = level.numbering
        await kernels.fill(local, what, all)
        // Unlike a move, this also clears what a backend keeps after the values.
        backend.zero(y)
        views.move(length, { ...wholeOf(all), offset, length }, wholeOf(y))
        await views.finish()
      })
    },

    aggregate: (scope, { local }: SpreadMeasured, candidates, threshold) =>
      aggregateAcrossRanks(scope, local, level, candidates, threshold, context),
    coarseCandidates: ({ candidates }: SpreadAggregation) => candidates,
    tentative: async (scope, _A, aggregation: SpreadAggregation) =>
      completed(await kernels.tentative(scope, level.local, aggregation.local), aggregation),
    async prolongator(scope, A: SpreadMeasured, aggregation: SpreadAggregation, smoothing, budget) {
      const made = await kernels.prolongator(scope, A.local, aggregation.local, smoothing, ownBudget(budget))
      return anywhere(ranks, !made) ? undefined : within(budget, await completed(made as Csr, aggregation))
    },

    async adjoint(scope, X: Prolongator): Promise<Restriction> {
      const local = await kernels.adjoint(scope, X.local)
      const own = await ownRowsOf(kernels.hostOf(local), [X.coarse, level.numbering], X.rows, pacer)
      return { ...spreadOf(own, [X.columns, level.partition], ranks), adjointOf: X, local }
    },
    async galerkin(scope, R: Restriction, { hermitian }, P: Prolongator, width, budget) {
      const { coarse, columns } = P
      // Only the product of a Hermitian matrix needs more of R than the rank's own rows.
      const ownRows = async () =>
        kernels.take(await joinRows(R.slab, undefined, [coarse, level.numbering], pacer), 1, false)
      const left = R.adjointOf === P ? R.local : await ownRows()
      const made = await kernels.galerkin(scope, left, level.local, P.local, width, ownBudget(budget))
      if (anywhere(ranks, !made)) return undefined
      const own = await ownRowsOf(kernels.hostOf(made as Csr), [coarse, coarse], columns.rows, pacer)
      const product = spreadOf(own, [columns, columns], ranks)
      return within<SpreadLevel>(budget, { ...product, hermitian, mirrored: hermitian, nodeSize: width })
    },
  }
}

function within<Matrix extends Csr>(budget: number, X: Matrix): Matrix | undefined {
  return X.entries <= budget ? X : undefined
}
