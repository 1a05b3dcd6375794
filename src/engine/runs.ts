// One solve with the methods of a matrix: for the user's right-hand side, or for one that a check of x needs.
import type { Settings } from '../options/schema.js'
import { withScope } from '../runtime/scope.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import type { HostVector } from '../sparse/types.js'
import { plusMultiple } from '../sparse/values.js'
import type { Attempt, Attempts } from './attempts.js'
import { reachablePart, type System } from './null-space.js'
import { type Observers, type Progress, Refinement, type Standing } from './refinement.js'
import type { Ahead } from './solved-ahead.js'
import { type Aim, type Downloaded, type Load, Solution } from './true-residual.js'

/** What holds for all right-hand sides of a matrix. */
export interface Conditioning {
  /** An estimate of ‖(DA)⁻¹‖∞, which is infinite if the method in use could not make one. */
  readonly amplification: number
  /** Whether there are null vectors beside those that are known. It is undefined if no method could tell. */
  readonly singular: boolean | undefined
}

/** What earlier right-hand sides have found out. */
export interface Known {
  conditioning?: Conditioning
}

export interface Context extends System {
  readonly attempts: Attempts
  readonly known: Known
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
  readonly ahead?: Ahead
}

export interface Solved extends Standing, Downloaded {
  readonly tried: readonly Attempt[]
  /** A cheap guess at ‖x − x*‖/‖x‖. */
  readonly errorHint?: number
}

/** Tries the methods in turn. */
export function solveFor(context: Context, goal: Goal): Promise<Solved> {
  const { attempts, settings, observers } = context
  return refining(context, goal, async (refinement, solution) => {
    const tried = await attempts.run(refinement, settings, observers.pacer)
    observers.stopwatch.enter('solve')
    const share = goal.within?.share ?? 1
    return {
      ...refinement.standing,
      errorHint: goal.hint && refinement.finished ? await refinement.errorHint() : undefined,
      ...(await solution.download()),
      tried: tried.map((attempt) => ({ ...attempt, relativeResidual: share * attempt.relativeResidual })),
    }
  })
}

/** Whether it got to its targets, or as near as rounding allows. */
export function isSound({ finished, atFloor }: Standing): boolean {
  return finished || atFloor
}

/** What the x0 given is worth, with no step taken. */
export function judge(context: Context, aim: Aim): Promise<Standing & Downloaded> {
  return refining(context, { ...aim, quiet: true }, async ({ standing }, solution) => ({
    ...standing,
    ...(await solution.download()),
  }))
}

/**
 * What the solution for a load shows of ‖(DA)⁻¹‖∞, or infinity. Only the method in use tries, as A may be singular and the
 * load out of every method's reach.
 */
export function probe(context: Context, load: Omit<Load, 'probing'>, usualSteps: number): Promise<number> {
  const { attempts, observers } = context
  return refining(context, { ...load, probing: true, quiet: true }, async (refinement, solution) => {
    await attempts.probe(refinement, usualSteps, observers.pacer)
    observers.stopwatch.enter('solve')
    return isSound(refinement.standing) ? solution.amplification() : Number.POSITIVE_INFINITY
  })
}

export interface Correction {
  readonly b: HostVector
  readonly x: HostVector
  /** What ‖D(b − Ax − Ad)‖∞ must fall to, and the share of its floor that will do instead. */
  readonly enough: number
  readonly depth: number
  /** The solve whose steps it continues. Without one, its own go unreported. */
  readonly after?: Solved
}

/** Solves Ad = b − Ax and gives x + d. As d is kept apart, its residual can fall below the floor that x has. */
export async function correct(context: Context, correction: Correction): Promise<{ x: HostVector; reached?: Solved }> {
  const { matrix } = context
  const { b, x, enough, depth, after } = correction
  const exact = await exactResidual(matrix.share, 1, b, x)
  const r = reachablePart(context, exact.r)
  const [norms, terms] = [await matrix.normsOf(r), await matrix.normsOf(exact.terms)]
  const deepest = depth * Number.EPSILON
  const peak = Math.max(enough / Math.abs(matrix.scale), deepest * terms.peak) / norms.peak
  if (!(peak < 1)) return { x }
  const targets = { plain: Math.max(peak, (deepest * terms.plain) / norms.plain), peak }
  const within = after && { iterations: after.iterations, share: norms.plain / after.rhsNorm, target: after.target }
  const reached = await solveFor(context, { b: r, targets, within, quiet: !after })
  const sum = plusMultiple(x, 1, reached.x)
  const single = after && matrix.backends.precision === 'single'
  return { x: single ? { ...sum, values: sum.values.map(Math.fround) } : sum, reached }
}

export function refining<Result>(
  context: Context,
  goal: Goal | (Load & Omit<Goal, 'b'>),
  work: (refinement: Refinement, solution: Solution) => Promise<Result>,
): Promise<Result> {
  const { settings, observers } = context
  const { quiet, within } = goal
  const onProgress = (progress: Progress): void => {
    if (quiet && progress.iteration > 0) context.quietSteps++
    if (quiet || (within && progress.iteration === 0)) return
    const { iterations = 0, share = 1, target = progress.target } = within ?? {}
    const relativeResidual = share * progress.relativeResidual
    observers.onProgress?.({ ...progress, iteration: iterations + progress.iteration, relativeResidual, target })
  }
  return withScope(async (scope) => {
    const solution = await Solution.start(scope, context, goal)
    return work(new Refinement(context, solution, settings, { ...observers, onProgress }, goal.ahead), solution)
  })
}
