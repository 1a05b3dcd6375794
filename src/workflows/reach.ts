// One solve with the methods of a matrix: for the user's right-hand side, or for one that a check of x needs.
import { withScope } from '../runtime/scope.js'
import type { HostVector } from '../sparse/types.js'
import type { Ladder, Outcome } from './ladder.js'
import type { Operator } from './operator.js'
import type { Settings } from './options.js'
import { type Observers, Refinement, type Verdict } from './refinement.js'
import type { Progress } from './report.js'
import { type Aim, Solution } from './solution.js'

export interface Context {
  readonly operator: Operator
  readonly ladder: Ladder
  readonly settings: Settings
  readonly observers: Observers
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

/** Solves with the method in use alone, as A may be singular and b out of every method's reach. */
export function probe(context: Context, goal: Goal, usualSteps: number) {
  const { ladder, observers } = context
  return refining(context, { ...goal, quiet: true }, async (refinement, solution) => {
    await ladder.probe(refinement, usualSteps, observers.pacer)
    observers.stopwatch.enter('solve')
    const amplification =
      refinement.finished || refinement.atFloor ? await solution.amplification() : Number.POSITIVE_INFINITY
    return { amplification, iterations: refinement.iterations }
  })
}

export function refining<Result>(
  { operator, settings, observers }: Context,
  goal: Goal,
  work: (refinement: Refinement, solution: Solution) => Promise<Result>,
): Promise<Result> {
  const { quiet, within } = goal
  const onProgress = (progress: Progress): void => {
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
