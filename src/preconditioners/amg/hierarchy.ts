import { aggregate, coarseCandidates } from '../../backends/cpu/setup/aggregate.js'
import type { Workspace } from '../../backends/cpu/setup/context.js'
import { coarsen } from '../../backends/cpu/setup/galerkin.js'
import { denseInverse } from '../../backends/cpu/setup/inverse.js'
import { type LevelMatrix, type Measured, measure } from '../../backends/cpu/setup/measure.js'
import { smoothed, tentative } from '../../backends/cpu/setup/prolongators.js'
import type { Matrix, Source, Vector } from '../../backends/handles.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import type { MultigridSummary, PreconditionerContext, Unsuited } from '../preconditioner.js'
import type { Candidates } from './candidates.js'
import type { Level, Smoother } from './cycle.js'
import { spectralRadius } from './spectrum.js'

/** A level of at most this many rows is inverted. */
export const DIRECT_ROWS = 400
/** A level may have this share of the rows and of the entries of the one above, and all may have this many times A's. */
const LIMITS = { rows: 0.8, entries: 1.5, complexity: 4 }
/**
 * The smoother is a polynomial of this degree that damps the eigenvalues of D⁻¹A from a share of the largest upwards.
 * Where they may be complex, a narrower interval keeps it from amplifying those far from the real axis.
 */
const SMOOTHING = { degree: 2, fromIfDefinite: 0.18, from: 0.3 }
/** A prolongator may have this many times the entries that the coarse matrix may. */
const PROLONGATOR_SHARE = 2
/** The prolongator's damping, times the spectral radius. */
const DAMPING = 1.44

interface Problem {
  readonly matrix: LevelMatrix
  readonly candidates: Candidates
  /** Owns the matrix. */
  readonly scope?: Scope
}

/** Builds the levels one after another. Each goes to the backend at once, so set-up never holds more than two. */
export class Hierarchy {
  readonly levels: Level[] = []
  private readonly sizes: MultigridSummary['levels'] = []

  constructor(
    private readonly context: PreconditionerContext,
    private readonly workspace: Workspace,
  ) {}

  get summary(): MultigridSummary {
    const { sizes: levels } = this
    return { operatorComplexity: this.entries / (levels[0].nonzeros || 1), levels }
  }

  async build(finest: Problem): Promise<Unsuited | undefined> {
    let next: Problem | Unsuited | undefined = finest
    while (next && 'matrix' in next) next = await withScope(this.addLevel.bind(this, next))
    return next
  }

  private get entries(): number {
    return this.sizes.reduce((sum, { nonzeros }) => sum + nonzeros, 0)
  }

  /** Resolves to the next level's problem, if one is needed. */
  private async addLevel(problem: Problem, scratch: Scope): Promise<Problem | Unsuited | undefined> {
    const { matrix, candidates } = problem
    scratch.defer(() => problem.scope?.clear())
    const { workspace, levels } = this
    const { backend, scope, space, amgThreshold: threshold } = this.context
    const { rows, colIdx } = matrix.host
    this.sizes.push({ rows, nonzeros: colIdx.length })
    const [measures, passing] = [scratch.inner(), scratch.inner()]
    const A = await measure(workspace, measures, matrix, threshold)
    if (rows <= DIRECT_ROWS) {
      levels.push({ inverse: await this.upload(await denseInverse(workspace, A)) })
      return undefined
    }

    const aggregation = await aggregate(workspace, scratch, A, candidates, threshold)
    const length = aggregation.count * aggregation.width
    if (length > LIMITS.rows * rows) return this.refusal(`its ${rows} rows would become ${length}`)
    const { smoother, radius } = await this.smootherOf(A)
    const vector = (length: number): Vector => backend.vector(scope, { ...space, length })
    if (length === 0) {
      levels.push({ smoother, spare: vector(rows) })
      return undefined
    }

    const left = LIMITS.complexity * this.sizes[0].nonzeros - this.entries
    const budget = Math.max(DIRECT_ROWS ** 2, Math.min(left, LIMITS.entries * colIdx.length))
    const owners = { transfers: scope.inner(), coarse: scope.inner(), passing }
    const first = await smoothed(workspace, owners, A, aggregation, DAMPING / radius, PROLONGATOR_SHARE * budget)
    measures.clear()
    let coarsening = first && (await coarsen(workspace, owners, matrix, first, budget))
    if (!coarsening) {
      // Where smoothing fills the coarse matrix in, as around a graph's hubs, plain aggregation does not.
      for (const owner of Object.values(owners)) owner.clear()
      const plain = await tentative(workspace, owners.transfers, matrix.host, aggregation)
      coarsening = await coarsen(workspace, owners, matrix, plain, budget)
    }
    if (!coarsening) return this.refusal(`its ${colIdx.length} entries would grow to more than ${Math.floor(budget)}`)

    const [R, P] = [await this.upload(coarsening.R), await this.upload(coarsening.P)]
    if (!R.inPlace && !P.inPlace) owners.transfers.clear()
    levels.push({ smoother, spare: vector(rows), transfer: { R, P, b: vector(length), x: vector(length) } })
    return {
      matrix: { host: coarsening.coarse, scale: 1, hermitian: matrix.hermitian },
      candidates: coarseCandidates(workspace, aggregation),
      scope: owners.coarse,
    }
  }

  private refusal(reason: string): Unsuited {
    return { unsuited: `This matrix does not coarsen: on level ${this.sizes.length} of AMG, ${reason}.` }
  }

  /** Chebyshev's polynomial, whose roots give the steps. */
  private async smootherOf(level: Measured): Promise<{ smoother: Smoother; radius: number }> {
    const { workspace } = this
    const { backend, scope, space } = this.context
    const { host, hermitian, bound } = level
    const A = this.levels.length > 0 ? await this.upload(host, { hermitian }) : await this.finestMatrix()
    const weights = backend.vector(scope, { ...space, length: host.rows })
    backend.write(workspace.values(level.inverseDiagonal, host.rows), weights)
    const radius = level.definite ? await spectralRadius(workspace, level, backend, A, weights) : bound

    const { degree } = SMOOTHING
    const from = level.definite ? SMOOTHING.fromIfDefinite : SMOOTHING.from
    const roots = Array.from({ length: degree }, (_, k) => {
      const cosine = Math.cos((Math.PI * (k + 0.5)) / degree)
      return (radius * (1 + from + (1 - from) * cosine)) / 2
    })
    backend.axpby(1 / roots[0], weights, 0, weights)
    return { radius, smoother: { A, weights, steps: roots.map((root) => roots[0] / root) } }
  }

  private async finestMatrix(): Promise<Matrix> {
    const { backend, scope, space, host, scale, analysis, blocks, staged, borrow, pacer } = this.context
    const source = { scale, hermitian: analysis.symmetry.exact, blocks }
    return borrow(host) ?? backend.matrix(scope, { ...source, staged: await staged() }, space.type, pacer)
  }

  private upload(host: CsrMatrix, traits: Partial<Source> = {}): Promise<Matrix> {
    const { backend, scope, space, pacer } = this.context
    return withScope(async (staging) => {
      const staged = await backend.stage(staging, host, pacer)
      return backend.matrix(scope, { staged, scale: 1, hermitian: false, ...traits }, space.type, pacer)
    })
  }
}
