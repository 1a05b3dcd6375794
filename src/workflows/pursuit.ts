// The work on one right-hand side: what of it can be reached, the attempts, and how far off x may still be.

import { KrylovError } from '../runtime/errors.js'
import { withScope } from '../runtime/scope.js'
import { wholeNorm } from '../sparse/distributed/whole.js'
import type { HostVector } from '../sparse/types.js'
import type { Ladder, Outcome } from './ladder.js'
import { splitRhs } from './null-space.js'
import type { Operator } from './operator.js'
import type { Settings } from './options.js'
import type { Rung } from './policy.js'
import { type Observers, Refinement, type Verdict } from './refinement.js'
import { Solution } from './solution.js'

/** A part of b that is out of reach, and below this share of the tolerance, does not disturb the iteration. */
const NEGLIGIBLE = 0.01
/** What the solve of Ad = r must gain for d to show the size of the error. */
const LOOSE = 1e-4

/** All in the operator's field. */
export interface Goal {
  readonly b: HostVector
  readonly x0?: HostVector
  readonly settings: Settings
}

export interface Result {
  readonly x: HostVector
  readonly verdict: Verdict
  readonly outcomes: readonly Outcome[]
  /** The method that the first attempt had, or would have had. */
  readonly first: Rung
  /** Whether steps were spent on the scaled residual. */
  readonly scaledSteps: boolean
  /** The share of b's norm that no x can reach. */
  readonly outside: number
  /** A cheap guess at ‖x − x*‖/‖x‖. */
  readonly errorHint?: number
  readonly errorEstimate?: number
}

export async function pursue(operator: Operator, ladder: Ladder, goal: Goal, observers: Observers): Promise<Result> {
  const { b, settings } = goal
  if (settings.projectRhs && operator.nullSpace?.twoSided === false) {
    const cause = 'only then does its null space tell which b have a solution'
    throw new KrylovError('bad-option', `--project-rhs needs a symmetric or Hermitian matrix: ${cause}.`)
  }
  const split = await splitRhs(operator, b)
  const size = split ? wholeNorm(operator.share, b.values) : 0
  const tolerance = Math.max(settings.rtol * size, settings.atol)
  if (!split || split.outside <= NEGLIGIBLE * tolerance) return reach(operator, ladder, goal, observers)
  const outside = split.outside / size
  if (settings.projectRhs)
    return { ...(await reach(operator, ladder, { ...goal, b: split.reachable }, observers)), outside }

  // The x that fits the rest of b is the best there is, but it is judged by the b that was given.
  const left = split.outside < tolerance ? Math.sqrt(1 - (split.outside / tolerance) ** 2) : 1
  const rest = { ...goal, b: split.reachable, settings: { ...settings, rtol: 0, atol: left * tolerance } }
  const result = await reach(operator, ladder, rest, observers)
  return withScope(async (scope) => {
    const solution = await Solution.start(scope, operator, b, result.x)
    const judge = new Refinement(operator, solution, settings, { ...observers, onProgress: undefined })
    return { ...result, outside, verdict: { ...judge.verdict, iterations: result.verdict.iterations } }
  })
}

async function reach(operator: Operator, ladder: Ladder, goal: Goal, observers: Observers): Promise<Result> {
  const { b, x0, settings } = goal
  const first = ladder.method
  return withScope(async (scope) => {
    const solution = await Solution.start(scope, operator, b, x0)
    const refinement = new Refinement(operator, solution, settings, observers)
    const outcomes = await ladder.climb(refinement, settings, observers.pacer)
    observers.stopwatch.enter('solve')
    const last = outcomes.at(-1)
    const M = refinement.converged && last?.built && 'apply' in last.built ? last.built : undefined
    const errorHint = M && (await refinement.errorHint(M))
    const x = await solution.download()
    const result = {
      x,
      verdict: refinement.verdict,
      scaledSteps: refinement.scaledSteps,
      outcomes,
      first,
      errorHint,
      outside: 0,
    }
    if (!settings.estimateError || observers.pacer.halt) return result

    const rung = outcomes.findLast(({ gained }) => gained)?.rung ?? ladder.method
    const d = await solveForError(operator, ladder, rung, { b: await solution.residual(), settings }, observers)
    const size = d && wholeNorm(operator.share, d.values)
    return { ...result, errorEstimate: size && size / wholeNorm(operator.share, x.values) }
  })
}

/** The d of Ad = r, if a loose solve gets there. */
async function solveForError(
  operator: Operator,
  ladder: Ladder,
  rung: Rung,
  { b: r, settings }: Goal,
  observers: Observers,
): Promise<HostVector | undefined> {
  const b = (await splitRhs(operator, r))?.reachable ?? r
  const loose: Settings = { ...settings, rtol: LOOSE, atol: 0, norm: 'scaled' }
  return withScope(async (scope) => {
    const solution = await Solution.start(scope, operator, b)
    const refinement = new Refinement(operator, solution, loose, { ...observers, onProgress: undefined })
    if (!refinement.finished) await ladder.repeat(rung, refinement, observers.pacer)
    observers.stopwatch.enter('solve')
    return Math.min(refinement.best.plain, refinement.best.scaled) <= Math.sqrt(LOOSE) ? solution.download() : undefined
  })
}
