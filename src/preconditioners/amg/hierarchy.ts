import type { Space, Vector } from '../../backends/handles.js'
import type { Aggregation, Csr, Measured } from '../../backends/setup.js'
import type { Placement } from '../../operators/matrix.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import type { MultigridSummary, Unsuited } from '../preconditioner.js'
import type { Level, Smoother } from './cycle.js'
import type { Input, LevelKernels } from './site.js'
import { spectralRadius } from './spectrum.js'
import { type Tuning, tuningOf } from './tuning.js'

/** A level of at most this many rows is inverted. */
export const DIRECT_ROWS = 400
/** A level may have this share of the rows and of the entries of the one above, and all may have this many times A's. */
const LIMITS = { rows: 0.8, entries: 1.5, complexity: 4 }
/** A prolongator may have this many times the entries that the coarse matrix may. */
const PROLONGATOR_SHARE = 2

/** The ways up from the next level and, once its adjoint is taken, down to it. */
interface Prolongators {
  readonly P: Csr
  readonly adjointOfR: Csr
}

/** What leads from a level to the next, which has `width` unknowns for each aggregate. */
export interface Coarsening {
  readonly P: Csr
  readonly R: Csr
  readonly width: number
}

/** The coarsenings of a hierarchy, which belong to `scope`, for a later one to take over. They are there if it is `complete`. */
export interface Kept {
  readonly scope: Scope
  readonly coarsenings: Coarsening[]
  complete: boolean
}

interface Coarsened extends Coarsening {
  readonly next: Input
}

/** Builds the levels one after another. Each is laid out at once, so set-up holds two at most, and what is `kept`. */
export class Hierarchy {
  readonly levels: Level[] = []
  private readonly sizes: MultigridSummary['levels'] = []

  constructor(
    private readonly problem: { readonly threshold: number; readonly lacksRotations: boolean },
    private readonly placement: Placement,
    private readonly kept?: Kept,
  ) {}

  get summary(): MultigridSummary {
    const { sizes: levels } = this
    return { operatorComplexity: this.entries / (levels[0].nonzeros || 1), levels }
  }

  async build(first: Input): Promise<Unsuited | undefined> {
    let next: Input | Unsuited | undefined = first
    while (next && 'matrix' in next) next = await withScope(this.addLevel.bind(this, next))
    return next
  }

  private get entries(): number {
    return this.sizes.reduce((sum, { nonzeros }) => sum + nonzeros, 0)
  }

  /** Resolves to the next level's input, if one is needed. */
  private async addLevel(input: Input, scratch: Scope): Promise<Input | Unsuited | undefined> {
    const { setup, matrix } = input
    scratch.defer(() => input.scope?.clear())
    const { levels, kept } = this
    const { threshold, lacksRotations } = this.problem
    const { backend, scope } = this.placement
    const moved = await setup.relocate?.(scope, input)
    if (moved) {
      levels.push({ relocation: moved.relocation })
      return moved.next
    }

    const { rows, entries } = matrix
    this.sizes.push({ rows, nonzeros: entries })
    const [measures, transfers] = [scratch.inner(), kept?.scope ?? scratch.inner()]
    const A = await setup.measureRows(measures, matrix, threshold)
    if (setup.inverse && rows <= DIRECT_ROWS) {
      levels.push({ inverse: await setup.operatorOf(scope, await setup.inverse(A)) })
      return undefined
    }

    const aggregation = kept?.complete ? undefined : await setup.aggregate(scratch, A, input.candidates, threshold)
    const length = aggregation ? aggregation.count * aggregation.width : (kept?.coarsenings[levels.length]?.R.rows ?? 0)
    if (length > LIMITS.rows * rows) return this.refusal(`its ${rows} rows would become ${length}`)
    const tuning = tuningOf({ definite: A.definite, finest: this.sizes.length === 1, lacksRotations })
    const { smoother, radius } = await this.smootherOf(input, A, tuning)
    const vector = ({ length, type }: Space): Vector => backend.vector(scope, { length, type })
    const spare = (): Vector => vector(smoother.A.range)
    if (length === 0) {
      levels.push({ smoother, spare: spare() })
      return undefined
    }

    const left = LIMITS.complexity * this.sizes[0].nonzeros - this.entries
    const budget = Math.max(DIRECT_ROWS ** 2, Math.min(left, LIMITS.entries * entries))
    const [own, next] = [transfers.inner(), scope.inner()]
    const through = async ({ P, R, width }: Coarsening): Promise<Coarsened | undefined> => {
      const coarse = await setup.galerkin(next, R, matrix, P, width, budget)
      if (!coarse) return undefined
      const candidates = aggregation ? setup.coarseCandidates(aggregation) : input.candidates
      return { P, R, width, next: { setup, matrix: coarse, candidates, scope: next } }
    }
    const afresh = async (aggregation: Aggregation): Promise<Coarsened | undefined> => {
      const coarsen = async ({ P, adjointOfR }: Prolongators) =>
        through({ P, R: await setup.adjoint(own, adjointOfR), width: aggregation.width })
      const smoothed = await smooth(setup, own, A, aggregation, tuning.damping / radius, PROLONGATOR_SHARE * budget)
      measures.clear()
      const coarsened = smoothed && (await coarsen(smoothed))
      if (coarsened) return coarsened
      // Where smoothing fills the coarse matrix in, as around a graph's hubs, plain aggregation does not.
      for (const owner of [own, next]) owner.clear()
      const Q = await setup.tentative(own, matrix, aggregation)
      return coarsen({ P: Q, adjointOfR: Q })
    }
    const coarsened = await (aggregation ? afresh(aggregation) : through((kept as Kept).coarsenings[levels.length]))
    if (!coarsened) return this.refusal(`its ${entries} entries would grow to more than ${Math.floor(budget)}`)

    const [R, P] = [await setup.operatorOf(scope, coarsened.R), await setup.operatorOf(scope, coarsened.P)]
    if (kept) kept.coarsenings[levels.length] = { P: coarsened.P, R: coarsened.R, width: coarsened.width }
    else own.clear()
    levels.push({ smoother, spare: spare(), transfer: { R, P, b: vector(R.range), x: vector(R.range) } })
    return coarsened.next
  }

  private refusal(reason: string): Unsuited {
    return { unsuited: `This matrix does not coarsen: on level ${this.sizes.length} of AMG, ${reason}.` }
  }

  /** Chebyshev's polynomial, whose roots give the steps. */
  private async smootherOf(
    { setup, stored }: Input,
    level: Measured,
    { degree, from }: Tuning,
  ): Promise<{ smoother: Smoother; radius: number }> {
    const { placement } = this
    const { backend, scope } = placement
    const A = await (stored ? stored(scope) : setup.operatorOf(scope, level))
    const weights = backend.vector(scope, { length: A.range.length, type: A.range.type })
    await setup.fill(level, 'inverse diagonal', weights)
    const radius = level.definite ? await spectralRadius(setup, level, A, weights, placement) : level.bound

    const roots = Array.from({ length: degree }, (_, k) => {
      const cosine = Math.cos((Math.PI * (k + 0.5)) / degree)
      return (radius * (1 + from + (1 - from) * cosine)) / 2
    })
    backend.axpby(1 / roots[0], weights, 0, weights)
    return { radius, smoother: { A, weights, steps: roots.map((root) => roots[0] / root) } }
  }
}

/** R = Pᴴ for a Hermitian A. For another, smoothing R with A's rows keeps convection upwind on the coarse levels. */
async function smooth(
  setup: LevelKernels,
  scope: Scope,
  A: Measured,
  aggregation: Aggregation,
  omega: number,
  budget: number,
): Promise<Prolongators | undefined> {
  const prolongator = (adjoint: boolean) => setup.prolongator(scope, A, aggregation, { omega, adjoint }, budget)
  const P = await prolongator(false)
  const adjointOfR = P && !A.hermitian ? await prolongator(true) : P
  return P && adjointOfR && { P, adjointOfR }
}
