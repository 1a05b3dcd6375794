// One solve with the methods of a matrix: for the user's right-hand side, or for one that a check of x needs.

import type { Settings } from '../options/schema.js'
import type { Progress } from '../report/schema.js'
import { withScope } from '../runtime/scope.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import type { HostVector } from '../sparse/types.js'
import { plusMultiple } from '../sparse/values.js'
import type { Ladder, Outcome } from './attempts.js'
import type { Operator } from './normalised-matrix.js'
import { reachablePart } from './null-space.js'
import { type Observers, Refinement, type Verdict } from './refinement.js'
import { type Aim, Solution } from './true-residual.js'

export interface Context {
  readonly operator: Operator
  readonly ladder: Ladder
  readonly settings: Settings
  readonly observers: Observers
  /** The steps of the solves that go unreported. */
  quietSteps: number
}

export interface Goal extends Aim {
  /** Whether its steps go unreported. */
  readonly quiet?: boolean
  /** For a correction: the steps before it, its b's share of the user's, and the user's tolerance. */
  readonly within?: { readonly iterations: number; readonly share: number; readonly target: number }
  /** Whether to work out `errorHint`. */
  readonly hint?: boolean
}

export interface Reached extends Verdict {
  readonly x: HostVector
  readonly outcomes: readonly Outcome[]
  /** A cheap guess at ‖x − x*‖/‖x‖. */
  readonly errorHint?: number
}

/** Tries the methods in turn. */
export function reach(context: Context, goal: Goal): Promise<Reached> {
  const { ladder, settings, observers } = context
  return refining(context, goal, async (refinement, solution) => {
    const outcomes = await ladder.climb(refinement, settings, observers.pacer)
    observers.stopwatch.enter('solve')
    const built = outcomes.at(-1)?.built
    const M = goal.hint && refinement.finished && built && 'apply' in built ? built : undefined
    const share = goal.within?.share ?? 1
    return {
      ...refinement.verdict,
      errorHint: M && (await refinement.errorHint(M)),
      x: await solution.download(),
      outcomes: outcomes.map((outcome) => ({ ...outcome, relativeResidual: share * outcome.relativeResidual })),
    }
  })
}

/** Whether it got to its targets, or as near as rounding allows. */
export function isSound({ finished, atFloor }: Verdict): boolean {
  return finished || atFloor
}

/** What the x0 given is worth, with no step taken. */
export function judge(context: Context, aim: Aim): Promise<Verdict & { x: HostVector }> {
  return refining(context, { ...aim, quiet: true }, async ({ verdict }, solution) => ({
    ...verdict,
    x: await solution.download(),
  }))
}

/**
 * What the solution for a load shows of ‖(DA)⁻¹‖∞, or infinity. Only the method in use tries, as A may be singular and the
 * load out of every method's reach.
 */
export function probe(context: Context, aim: Aim, usualSteps: number): Promise<number> {
  const { ladder, observers } = context
  return refining(context, { ...aim, quiet: true }, async (refinement, solution) => {
    await ladder.probe(refinement, usualSteps, observers.pacer)
    observers.stopwatch.enter('solve')
    return isSound(refinement.verdict) ? solution.amplification() : Number.POSITIVE_INFINITY
  })
}

export interface Correction {
  readonly b: HostVector
  readonly x: HostVector
  /** What ‖D(b − Ax − Ad)‖∞ must fall to, and the share of its floor that will do instead. */
  readonly enough: number
  readonly depth: number
  /** The solve whose steps it continues. Without one, its own go unreported. */
  readonly after?: Reached
}

/** Solves Ad = b − Ax and gives x + d. As d is kept apart, its residual can fall below the floor that x has. */
export async function correct(context: Context, correction: Correction): Promise<{ x: HostVector; reached?: Reached }> {
  const { operator } = context
  const { b, x, enough, depth, after } = correction
  const exact = await exactResidual(operator.share, 1, b, x)
  const r = reachablePart(operator, exact.r)
  const [norms, terms] = [await operator.normsOf(r), await operator.normsOf(exact.terms)]
  const deepest = depth * Number.EPSILON
  const peak = Math.max(enough / Math.abs(operator.scale), deepest * terms.peak) / norms.peak
  if (!(peak < 1)) return { x }
  const targets = { plain: Math.max(peak, (deepest * terms.plain) / norms.plain), peak }
  const within = after && { iterations: after.iterations, share: norms.plain / after.rhsNorm, target: after.target }
  const reached = await reach(context, { b: r, targets, within, quiet: !after })
  const sum = plusMultiple(x, 1, reached.x)
  const single = after && operator.hardware.precision === 'single'
  return { x: single ? { ...sum, values: sum.values.map(Math.fround) } : sum, reached }
}

export function refining<Result>(
  context: Context,
  goal: Goal,
  work: (refinement: Refinement, solution: Solution) => Promise<Result>,
): Promise<Result> {
  const { operator, settings, observers } = context
  const { quiet, within } = goal
  const onProgress = (progress: Progress): void => {
    if (quiet && progress.iteration > 0) context.quietSteps++
    if (quiet || (within && progress.iteration === 0)) return
    const { iterations = 0, share = 1, target = progress.target } = within ?? {}
    const relativeResidual = share * progress.relativeResidual
    observers.onProgress?.({ ...progress, iteration: iterations + progress.iteration, relativeResidual, target })
  }
  return withScope(async (scope) => {
    const solution = await Solution.start(scope, operator, goal)
    return work(new Refinement(operator, solution, settings, { ...observers, onProgress }), solution)
  })
}
