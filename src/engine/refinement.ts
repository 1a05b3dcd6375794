import { VALUE_TYPES, type Vector } from '../backends/handles.js'
import { forComplex } from '../operators/complex.js'
import type { Preconditioner } from '../operators/operator.js'
import { rtolOf, type Settings } from '../options/schema.js'
import type { Pacer } from '../runtime/pacer.js'
import { type Scope, withScope } from '../runtime/scope.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import type { Ending } from '../solvers/endings.js'
import type { Review } from '../solvers/forecast.js'
import { iterate, type Stop } from '../solvers/iterate.js'
import type { Solver } from '../solvers/solver.js'
import { exponentOf } from '../sparse/values.js'
import { NORMS, type Norm, type Residual } from './norms.js'
import type { System } from './null-space.js'
import { isAtFloor, SOUND } from './rounding-floor.js'
import type { Ahead } from './solved-ahead.js'
import type { Solution } from './true-residual.js'

/** Passes in a row that may fail to halve the true residual before it is taken to have stagnated. */
const FRUITLESS_PASSES = 3
/** A pass that follows one which fell short aims this much lower. */
const MARGIN = 0.5
/** Rounding x leaves about this share of the floor, which is a bound, so no pass aims lower. */
const BELOW_FLOOR = 0.01
/** It stands for a tolerance of 0 where that is divided by. */
const LOWEST_TARGET = 1e-100
/** A method whose own residual is this many times smaller than the true one has been misled by rounding. */
const DRIFT = 2
/** A scaled residual that lags by more than this is left to a pass of its own, and a nearer one is overtaken by a little. */
const LONGEST_LAG = 1e6
const LAG_MARGIN = 0.8
/** What one pass in single precision is asked to gain at most. Past this, its residual parts from the true one. */
const MIXED_GAIN = 1e-5
/** What a step with a complete factor must gain for the next to do without a Krylov method too. */
const OUTRIGHT_GAIN = 100

export interface Iterating {
  readonly solver: Solver
  readonly restart: number
  readonly M: Preconditioner
  readonly review?: Review
}

/** The state after a step, or at the start when `iteration` is 0. */
export interface Progress {
  readonly iteration: number
  /** The method's own estimate, relative to b in the same `norm`. */
  readonly relativeResidual: number
  readonly norm: 'plain' | 'scaled'
  /** What `relativeResidual` must fall to. */
  readonly target: number
}

export interface Observers {
  readonly pacer: Pacer
  readonly stopwatch: Stopwatch
  readonly onProgress?: (progress: Progress) => void
}

/** Where a refinement stands. */
export interface Standing
  extends Pick<Refinement, 'best' | 'finished' | 'atFloor' | 'iterations' | 'drifted' | 'scaledSteps'> {
  /** That of the plain residual. */
  readonly target: number
  readonly rhsNorm: number
}

/**
 * The outer loop: r = b − Ax in double precision, a pass of the method on Ad = r, x += d. One pass is the textbook
 * method. More follow where the method's own residual has drifted from the true one, the scaled one lags, or the method
 * runs in single precision for a double answer.
 */
export class Refinement {
  iterations = 0
  /** The residual of the saved x. */
  best: Residual
  /** Whether the last pass saw its own residual fall to far below the true one. */
  drifted = false
  /** Whether any pass has been after the scaled residual. */
  scaledSteps = false
  /** Whether a pass has overwritten r, and not come to its end. */
  private spoiled = false
  private lastUsed: Preconditioner | undefined
  private estimate!: Progress
  private current: Residual

  constructor(
    private readonly system: System,
    private readonly solution: Solution,
    private readonly settings: Settings,
    private readonly observers: Observers,
    private readonly ahead?: Ahead,
  ) {
    this.current = solution.initial
    this.best = solution.initial
    this.tell('plain', solution.initial.plain)
  }

  /** Whether there is nothing more to do. */
  get finished(): boolean {
    return !this.lagging(this.best)
  }

  /** Whether the residual that falls short is as small as rounding lets it be, so that no method could do better. */
  get atFloor(): boolean {
    const { best, solution } = this
    const norm = this.lagging(best)
    return !!norm && best.plain <= Math.max(solution.targets.plain, SOUND) && isAtFloor(best, norm)
  }

  get standing(): Standing {
    const { best, finished, atFloor, iterations, drifted, scaledSteps, solution } = this
    const { targets, rhsNorm } = solution
    return { best, finished, atFloor, iterations, drifted, scaledSteps, target: targets.plain, rhsNorm }
  }

  /** ‖M⁻¹r‖/‖x‖ for the best x and the last M. It would be the error if M were A, and is seldom more. */
  async errorHint(): Promise<number | undefined> {
    const { solution, lastUsed } = this
    if (!lastUsed) return undefined
    await this.returnToBest()
    return withScope((scope) =>
      this.withPreconditionedR(this.adapted(scope, lastUsed), async (scale, z) => scale * (await solution.shareOfX(z))),
    )
  }

  /** Goes on from the best x with this method until it has finished or can do no more, and says why it ended. */
  run(method: Iterating): Promise<Ending> {
    const { M } = method
    this.lastUsed = M
    const lastIteration = this.iterations + this.settings.maxIter
    return withScope(async (scope) => {
      const adapted = this.adapted(scope, M)
      await this.returnToBest()
      const exhausted = M.solveAll && (await this.refineOutright(M, adapted, lastIteration))
      if (exhausted && !this.finished) return 'stagnation'
      return this.finished
        ? this.success
        : this.runPasses({ ...method, M: { ...adapted, noisy: !!M.solveAll } }, lastIteration)
    })
  }

  /** M for this system's vectors, which may be complex, and clear of its null space. */
  private adapted(scope: Scope, M: Preconditioner): Preconditioner {
    const { matrix, nullSpace } = this.system
    const space = matrix.working.domain
    const inField = M.domain.type === space.type ? M : forComplex(M, space, matrix.backends.local.main, scope)
    return nullSpace?.clearing(inField) ?? inField
  }

  private get success(): Ending {
    return this.best.plain <= rtolOf(this.settings) ? 'rtol' : 'atol'
  }

  /**
   * x += M⁻¹r for as long as that gains much, which is usually all that a complete factor needs. A Krylov method would apply
   * it once more. Says whether rounding leaves nothing to gain.
   */
  private async refineOutright(M: Preconditioner, adapted: Preconditioner, lastIteration: number): Promise<boolean> {
    const { solution, ahead, observers } = this
    observers.stopwatch.enter('solve')
    while (!this.finished && this.iterations < lastIteration && !observers.pacer.halt) {
      const before = this.best
      await this.meetFixedRows()
      if (ahead?.M === M && this.current === solution.initial) await solution.correct(1, ahead.z)
      else await this.withPreconditionedR(adapted, (scale, z) => solution.correct(scale, z))
      await this.check()
      this.iterations++
      this.tell('plain', this.current.plain)
      const gain = this.shortfall(before) / this.shortfall(this.best)
      if (!(gain >= OUTRIGHT_GAIN)) return this.atFloor && isAtFloor(before, this.lagging(before) ?? 'plain')
    }
    return false
  }

  /** Takes the best x's residual, and gives M⁻¹r as a factor and a vector of the main backend. */
  private withPreconditionedR<Result>(
    M: Preconditioner,
    work: (scale: number, z: Vector) => Promise<Result>,
  ): Promise<Result> {
    const { solution, best } = this
    const { backends, working } = this.system.matrix
    const scale = 2 ** exponentOf(best.plain * solution.unit('plain'))
    return withScope(async (scope) => {
      const [r, z] = [0, 1].map(() => backends.main.vector(scope, working.domain))
      backends.checker.axpby(1 / scale, solution.r, 0, solution.r)
      await backends.toMain(solution.r, r)
      M.apply(r, z)
      return work(scale, z)
    })
  }

  /** The method works on a matrix that agrees with A only where those rows have no residual. */
  private async meetFixedRows(): Promise<void> {
    if (await this.solution.meetFixedRows()) await this.check()
  }

  /** Finds the true residual, and saves x if it is the best so far. */
  private async check(): Promise<void> {
    this.current = await this.solution.check()
    this.spoiled = false
    if (!this.beatsBest(this.current)) return
    this.best = this.current
    this.solution.save()
  }

  private async runPasses(method: Iterating, lastIteration: number): Promise<Ending> {
    await this.returnToBest()
    let mark = this.shortfall(this.current)

    for (let pass = 0, fruitless = 0; fruitless < FRUITLESS_PASSES; pass++) {
      if (this.iterations === lastIteration) return 'max-iter'
      await this.meetFixedRows()
      if (this.finished) return this.success
      const stop = this.observers.pacer.halt ?? (await this.pass(method, pass ? MARGIN : 1, lastIteration))
      await this.check()
      this.drifted = this.estimate.relativeResidual < this.current[this.estimate.norm] / DRIFT
      if (this.finished) return this.success
      if (stop !== 'target' && stop !== 'stagnation') return stop

      const shortfall = this.shortfall(this.current)
      if (!Number.isFinite(shortfall)) return 'non-finite'
      if (shortfall <= mark / 2) [mark, fruitless] = [shortfall, 0]
      else fruitless += isAtFloor(this.current, this.lagging(this.current) ?? 'plain') ? FRUITLESS_PASSES : 1
    }
    return 'stagnation'
  }

  /** Leaves the solution with the best x and its r. */
  private async returnToBest(): Promise<void> {
    if (this.current === this.best && !this.spoiled) return
    this.solution.restore()
    this.current = await this.solution.check()
    this.spoiled = false
  }

  private pass(method: Iterating, margin: number, lastIteration: number): Promise<Stop> {
    const { solver, M, review } = method
    const { system, solution, current } = this
    const { matrix, nullSpace } = system
    const { backends, working } = matrix
    const space = working.domain
    const backend = backends.main
    const { pacer, stopwatch } = this.observers
    const lagging = this.lagging(current) ?? 'plain'
    const norm = lagging === 'plain' ? lagging : 'scaled'
    this.scaledSteps ||= norm === 'scaled'
    this.spoiled = true

    // The pass solves for r/scale, whose norm is near 1 however small r has become.
    const scale = 2 ** exponentOf(current[norm] * solution.unit(norm))
    const unit = solution.unit(norm) / scale
    const initial = current[norm] * unit
    const target = Math.max(margin * (solution.targets[lagging] ?? 0), BELOW_FLOOR * (current.floor?.[lagging] ?? 0))
    const gain = Math.min(target / current[lagging], current.floor ? MARGIN : 1)
    const { epsilon } = VALUE_TYPES[space.type]
    return withScope(async (scope) => {
      const d = backend.vector(scope, space)
      const reordered = norm === 'plain' ? M.reordered : undefined
      const given = space.type === matrix.exact.domain.type ? solution.r : backend.vector(scope, space)
      backends.checker.axpby(1 / scale, solution.r, 0, solution.r)
      await backends.toMain(solution.r, given)
      const b = reordered ? backend.vector(scope, space) : given
      if (reordered) reordered.into.apply(given, b)
      const inUsersOrder = (v: Vector): Vector => {
        if (reordered) reordered.back.apply(v, given)
        return reordered ? given : v
      }
      const weights = norm === 'scaled' ? await matrix.workingWeights(scope) : undefined
      const restart = Math.min(method.restart, matrix.share.partition.rows)
      const A = nullSpace?.leaks ? nullSpace.clearing(working) : (reordered?.A ?? working)
      const iteration = solver({ backend, scope, A, M: reordered?.M ?? M, b, x: d, weights, restart })
      const closeLag = (residual: number): Promise<number | undefined> => {
        inUsersOrder(b)
        return this.closeLag(residual, scale)
      }

      const stop = await iterate(backend, scope, iteration, {
        initial,
        target: initial * (backends.precision === 'mixed' ? equalShare(gain) : Math.max(gain, epsilon)),
        maxSteps: lastIteration - this.iterations,
        review,
        lowerTarget: norm === 'plain' && this.mayLag ? closeLag : undefined,
        pacer,
        onStart: () => stopwatch.enter('solve'),
        onStep: (residual) => {
          this.iterations++
          this.tell(norm, residual / unit)
        },
      })
      await solution.correct(scale, inUsersOrder(d))
      return stop
    })
  }

  /** Whether the scaled residual is wanted, may differ from the plain one, and can be had from the method's own. */
  private get mayLag(): boolean {
    const { backends, analysis } = this.system.matrix
    const { scaled, peak } = this.solution.targets
    const differs = peak !== undefined || (scaled !== undefined && analysis.rowMaxRange[0] < analysis.rowMaxRange[1])
    return differs && backends.precision === 'double'
  }

  /** Where the scaled residual lags, the lower target that should bring it in. A new pass would lose the Krylov space. */
  private async closeLag(residual: number, scale: number): Promise<number | undefined> {
    const lag = scale * this.shortfall({ ...(await this.solution.sharesOfR()), plain: 0 })
    if (!(lag > 1 && lag < LONGEST_LAG)) return undefined
    this.scaledSteps = true
    return (LAG_MARGIN * residual) / lag
  }

  /** The first norm in which this residual is above its target. */
  private lagging(residual: Residual): Norm | undefined {
    return NORMS.find(
      (norm) => norm in this.solution.targets && !(residual[norm] <= Number(this.solution.targets[norm])),
    )
  }

  /** The most that a residual is over its target, as a factor. */
  private shortfall(residual: Readonly<Record<Norm, number>>): number {
    const targets = Object.entries(this.solution.targets)
    return Math.max(...targets.map(([norm, target]) => residual[norm as Norm] / Math.max(target, LOWEST_TARGET)))
  }

  /** The plain residual decides, except between two that meet the tolerance. */
  private beatsBest(residual: Residual): boolean {
    const [{ best }, target] = [this, this.solution.targets.plain]
    if (residual.plain <= target && best.plain <= target) return this.shortfall(residual) < this.shortfall(best)
    return residual.plain < best.plain
  }

  private tell(norm: Progress['norm'], relativeResidual: number): void {
    this.estimate = { iteration: this.iterations, relativeResidual, norm, target: this.solution.targets.plain }
    this.observers.onProgress?.(this.estimate)
  }
}

/** The gain for each of the fewest single-precision passes that together make `gain`. */
function equalShare(gain: number): number {
  return gain > 0 ? gain ** (1 / Math.ceil(Math.log(gain) / Math.log(MIXED_GAIN))) : MIXED_GAIN
}
