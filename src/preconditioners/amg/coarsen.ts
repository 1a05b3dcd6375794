// The two ways from a level to the next: through new aggregates, or through the P and R of older values.
import type { Aggregation, Csr, Measured } from '../../backends/setup.js'
import type { Scope } from '../../runtime/scope.js'
import type { LevelInput } from './level-kernels.js'

/** A prolongator may have this many times the entries that the coarse matrix may. */
const PROLONGATOR_SHARE = 2

/** What leads from a level to the next, which has `width` unknowns for each aggregate. */
export interface Coarsening {
  readonly P: Csr
  readonly R: Csr
  readonly width: number
}

interface Coarsened {
  readonly coarsening: Coarsening
  readonly next: LevelInput
}

interface Coarsener {
  /** The next level's rows. */
  readonly rows: number
  /** `omega` smooths the prolongator. Undefined if the next level would have more than `budget` entries. */
  coarsen(omega: number, budget: number): Promise<Coarsened | undefined>
}

/** The owners of what was measured of this level, of its P and R, and of the next level's matrix. */
type Scopes = Readonly<Record<'measures' | 'transfers' | 'next', Scope>>

/** Coarsens with the P and R that were kept from older values. The last level has no `coarsening`. */
export function reusing(input: LevelInput, coarsening: Coarsening | undefined, { next }: Scopes): Coarsener {
  return {
    rows: coarsening?.R.rows ?? 0,
    coarsen: async (_omega, budget) => coarsening && project(input, coarsening, next, budget),
  }
}

export function aggregating(input: LevelInput, A: Measured, aggregation: Aggregation, scopes: Scopes): Coarsener {
  const { setup, matrix } = input
  const { measures, transfers, next } = scopes
  const { count, width } = aggregation
  const through = async (P: Csr, adjointOfR: Csr, budget: number): Promise<Coarsened | undefined> => {
    const coarsening = { P, R: await setup.adjoint(transfers, adjointOfR), width }
    return project(input, coarsening, next, budget, aggregation)
  }
  return {
    rows: count * width,
    async coarsen(omega, budget) {
      const smooth = (adjoint: boolean): Promise<Csr | undefined> =>
        setup.prolongator(transfers, A, aggregation, { omega, adjoint }, PROLONGATOR_SHARE * budget)
      const P = await smooth(false)
      // R = Pᴴ for a Hermitian A. For another, smoothing R with A's rows keeps convection upwind on the coarse levels.
      const adjointOfR = P && !A.hermitian ? await smooth(true) : P
      measures.clear()
      const smoothed = P && adjointOfR && (await through(P, adjointOfR, budget))
      if (smoothed) return smoothed
      // Where smoothing fills the coarse matrix in, as around a graph's hubs, plain aggregation does not.
      for (const owner of [transfers, next]) owner.clear()
      const Q = await setup.tentative(transfers, matrix, aggregation)
      return through(Q, Q, budget)
    },
  }
}

/** The next level, RAP. It gets new candidates from an `aggregation`, and otherwise keeps the old ones. */
async function project(
  { setup, matrix, candidates }: LevelInput,
  coarsening: Coarsening,
  scope: Scope,
  budget: number,
  aggregation?: Aggregation,
): Promise<Coarsened | undefined> {
  const { P, R, width } = coarsening
  const coarse = await setup.galerkin(scope, R, matrix, P, width, budget)
  if (!coarse) return undefined
  const next = {
    setup,
    matrix: coarse,
    candidates: aggregation ? setup.coarseCandidates(aggregation) : candidates,
    scope,
  }
  return { coarsening, next }
}
