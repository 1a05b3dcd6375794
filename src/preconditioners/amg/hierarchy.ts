import type { Space, Vector } from '../../backends/handles.js'
import type { Measured } from '../../backends/setup.js'
import type { Placement } from '../../operators/matrix.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { chebyshevRoots } from '../chebyshev.js'
import type { MultigridSummary, Unsuited } from '../preconditioner.js'
import { aggregating, type Coarsening, reusing } from './coarsen.js'
import type { Level, Smoother } from './cycle.js'
import type { LevelInput } from './level-kernels.js'
import { spectralRadius } from './spectrum.js'
import { type Tuning, tuningOf } from './tuning.js'

/** A level of at most this many rows is inverted. */
export const DIRECT_ROWS = 400
/**
 * Limits on a level's `rows` and `entries`, as multiples of those of the level above, and on the entries of all levels
 * as a multiple of A's.
 */
const LIMITS = { rows: 0.8, entries: 1.5, complexity: 4 }

/**
 * A hierarchy's coarsenings, kept in `scope` for new values to reuse. They can be reused only once they are `complete`.
 */
export interface Kept {
  readonly scope: Scope
  readonly coarsenings: Coarsening[]
  complete: boolean
}

/**
 * Builds the levels one after another. Each is laid out for the cycle at once, so set-up holds at most two, beside what
 * is `kept`.
 */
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

  async build(first: LevelInput): Promise<Unsuited | undefined> {
    let next: LevelInput | Unsuited | undefined = first
    while (next && 'matrix' in next) next = await withScope(this.addLevel.bind(this, next))
    return next
  }

  private get entries(): number {
    return this.sizes.reduce((sum, { nonzeros }) => sum + nonzeros, 0)
  }

  /** Resolves to the next level's input, if one is needed. */
  private async addLevel(input: LevelInput, scratch: Scope): Promise<LevelInput | Unsuited | undefined> {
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
    const measures = scratch.inner()
    const A = await setup.measureRows(measures, matrix, threshold)
    if (setup.inverse && rows <= DIRECT_ROWS) {
      levels.push({ inverse: await setup.operatorOf(scope, await setup.inverse(A)) })
      return undefined
    }

    const scopes = { measures, transfers: (kept?.scope ?? scratch).inner(), next: scope.inner() }
    const coarsener = kept?.complete
      ? reusing(input, kept.coarsenings[levels.length], scopes)
      : aggregating(input, A, await setup.aggregate(scratch, A, input.candidates, threshold), scopes)
    if (coarsener.rows > LIMITS.rows * rows) return this.refusal(`its ${rows} rows would become ${coarsener.rows}`)
    const tuning = tuningOf({ definite: A.definite, finest: this.sizes.length === 1, lacksRotations })
    const { smoother, radius } = await this.smootherOf(input, A, tuning)
    const vector = ({ length, type }: Space): Vector => backend.vector(scope, { length, type })
    if (coarsener.rows === 0) {
      levels.push({ smoother, spare: vector(smoother.A.range) })
      return undefined
    }

    const left = LIMITS.complexity * this.sizes[0].nonzeros - this.entries
    const budget = Math.max(DIRECT_ROWS ** 2, Math.min(left, LIMITS.entries * entries))
    const coarsened = await coarsener.coarsen(tuning.damping / radius, budget)
    if (!coarsened) return this.refusal(`its ${entries} entries would grow to more than ${Math.floor(budget)}`)

    const { coarsening, next } = coarsened
    const [R, P] = [await setup.operatorOf(scope, coarsening.R), await setup.operatorOf(scope, coarsening.P)]
    if (kept) kept.coarsenings[levels.length] = coarsening
    else scopes.transfers.clear()
    const spare = vector(smoother.A.range)
    levels.push({ smoother, spare, transfer: { R, P, b: vector(R.range), x: vector(R.range) } })
    return next
  }

  private refusal(reason: string): Unsuited {
    return { unsuited: `This matrix does not coarsen: on level ${this.sizes.length} of AMG, ${reason}.` }
  }

  /** A Chebyshev smoother, and the spectral radius of D⁻¹A that it is made for. */
  private async smootherOf(
    { setup, stored }: LevelInput,
    level: Measured,
    { degree, from }: Tuning,
  ): Promise<{ smoother: Smoother; radius: number }> {
    const { placement } = this
    const { backend, scope } = placement
    const A = await (stored ? stored(scope) : setup.operatorOf(scope, level))
    const weights = backend.vector(scope, { length: A.range.length, type: A.range.type })
    await setup.fill(level, 'inverse diagonal', weights)
    const radius = level.definite ? await spectralRadius(setup, level, A, weights, placement) : level.bound

    const roots = chebyshevRoots(from, 1, degree).map((root) => radius * root)
    backend.axpby(1 / roots[0], weights, 0, weights)
    return { radius, smoother: { A, weights, steps: roots.map((root) => roots[0] / root) } }
  }
}
