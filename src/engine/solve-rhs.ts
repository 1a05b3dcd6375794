// The work on one right-hand side: what of it can be reached, the attempts, and how far off x may still be.

import type { Candidate } from '../auto/candidates.js'
import { isAutomatic } from '../auto/choices.js'
import { rtolOf } from '../options/schema.js'
import { KrylovError } from '../runtime/errors.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { wholeNorm } from '../sparse/distributed/whole.js'
import type { HostVector } from '../sparse/types.js'
import { plusMultiple } from '../sparse/values.js'
import type { Advice } from './attempts.js'
import { type Confirmation, confirm } from './confirmation.js'
import type { Targets } from './norms.js'
import { reachablePart } from './null-space.js'
import { HIGHEST_FLOOR, isAtFloor } from './rounding-floor.js'
import { type Context, judge, refining, type Solved, solveFor } from './runs.js'
import type { Ahead } from './solved-ahead.js'
import type { Aim } from './true-residual.js'

/** A part of b that is out of reach, and below this share of the tolerance, does not disturb the iteration. */
const NEGLIGIBLE = 0.01
/** With less than this share of b within reach, that share is rounding error. */
const NOTHING = 16 * Number.EPSILON
/** What the solve of Ad = r must gain for d to show the size of the error. */
const LOOSE = 1e-4

export interface Result extends Solved, Advice {
  /** The tolerance that x meets, if any. */
  readonly success?: 'rtol' | 'atol' | 'rounding'
  /** The method that the first attempt had, or would have had. */
  readonly first: Candidate
  /** The share of b's norm that no x can reach. */
  readonly outside: number
  readonly confirmation?: Confirmation
  readonly confirmingSteps: number
  readonly errorEstimate?: number
}

/** b and x0 are in the matrix's field. */
export async function solveRhs(context: Context, b: HostVector, x0?: HostVector, ahead?: Ahead): Promise<Result> {
  const { nullSpace, attempts, settings, observers } = context
  const first = attempts.method
  const scaled = settings.norm === 'scaled' || (settings.norm === 'auto' && isAutomatic(settings))
  const targetsOf = (target: number): Targets => ({ plain: target, ...(scaled && { scaled: target }) })
  const asked = { b, targets: targetsOf(rtolOf(settings)), atol: settings.atol }
  const { aim, outside, judged } = withinReach(context, asked, targetsOf)

  const solved = await solveFor(context, { ...aim, x0, ahead, hint: !isAutomatic(settings) })
  const advice = attempts.noteSolve(solved)
  const reached = worthConfirming(context, solved) ? await confirm(context, aim, solved) : solved
  const confirmingSteps = context.quietSteps
  const errorEstimate =
    settings.estimateError && !observers.pacer.halt ? await estimateError(context, aim.b, reached) : undefined

  const result = { ...reached, ...advice, first, outside, confirmingSteps, errorEstimate }
  if (!judged) return withSuccess(context, result)
  // The x that fits the rest of b is the best there is, but it is judged by the b that was given.
  const { best, target, rhsNorm } = await judge(context, { ...asked, x0: reached.x, whole: true })
  const unreached = Math.sqrt(Math.max(0, best.plain ** 2 - ((reached.best.plain * reached.rhsNorm) / rhsNorm) ** 2))
  return withSuccess(context, { ...result, best, target, rhsNorm, outside: nullSpace?.leaks ? unreached : outside })
}

/** What to iterate on, the share of b that is left out of it, and whether x must then be judged apart. */
function withinReach(context: Context, asked: Aim, targetsOf: (target: number) => Targets) {
  const { nullSpace, settings } = context
  const { share } = context.matrix
  if (settings.projectRhs && nullSpace?.twoSided === false) {
    const cause = 'only then does its null space tell which b have a solution'
    throw new KrylovError('bad-option', `--project-rhs needs a symmetric or Hermitian matrix: ${cause}.`)
  }
  const b = reachablePart(context, asked.b)
  if (b === asked.b) return { aim: asked, outside: 0, judged: false }
  const size = wholeNorm(share, asked.b.values)
  const outside = wholeNorm(share, plusMultiple(asked.b, -1, b).values)
  const tolerance = Math.max(rtolOf(settings) * size, settings.atol)
  if (outside <= NEGLIGIBLE * tolerance && !nullSpace?.leaks) return { aim: asked, outside: 0, judged: false }

  if (wholeNorm(share, b.values) <= NOTHING * size) b.values.fill(0)
  if (settings.projectRhs) return { aim: { ...asked, b }, outside: size && outside / size, judged: false }
  const left = nullSpace?.leaks ? 0.25 : outside < tolerance ? Math.sqrt(1 - (outside / tolerance) ** 2) : 1
  return { aim: { b, targets: targetsOf(0), atol: left * tolerance }, outside: size && outside / size, judged: true }
}

/** A method that is named in full needs it only to end at a floor: that of x, or of a printed matrix. */
function worthConfirming(context: Context, solved: Solved): boolean {
  const met = solved.best.plain <= solved.target
  if (isAutomatic(context.settings)) return met || isAtFloor(solved.best, 'plain')
  return met ? context.nullSpace?.leaks === true : roundsOff(context, solved)
}

/** Whether the default tolerance is out of rounding's reach, and the residual near enough to stand in for it. */
function roundsOff({ settings }: Context, { best, target }: Solved): boolean {
  const scaledToo = settings.norm !== 'scaled' || best.scaled <= target || isAtFloor(best, 'scaled')
  return settings.rtol === undefined && best.plain < HIGHEST_FLOOR && isAtFloor(best, 'plain') && scaledToo
}

function withSuccess(context: Context, result: Result): Result {
  const { floating, settings } = context
  const { best, target, confirmation, finished } = result
  if (best.plain <= target && (settings.norm !== 'scaled' || best.scaled <= target)) {
    return { ...result, success: best.plain <= rtolOf(settings) ? 'rtol' : 'atol' }
  }
  if (confirmation?.verdict !== 'confirmed') return result
  // The entries of a printed matrix are rounded far above double precision, and its floor with them.
  const digits = Math.min(...new Set(floating?.parts.flatMap(({ digits }) => digits ?? [])))
  const printed =
    finished && settings.rtol === undefined ? (5 * 10 ** -digits * (best.floor?.plain ?? 0)) / Number.EPSILON : 0
  const floor = roundsOff(context, result) ? Math.max(best.plain, best.floor?.plain ?? 0) : printed
  const tolerance = Math.min(floor, HIGHEST_FLOOR)
  return best.plain <= tolerance ? { ...result, success: 'rounding', target: tolerance } : result
}

/** ‖d‖₂/‖x‖₂ for the d of Ad = r, if a loose solve gets there. */
async function estimateError(context: Context, b: HostVector, { x, tried }: Solved): Promise<number | undefined> {
  const { matrix, attempts, observers } = context
  const method = tried.findLast(({ gained }) => gained)?.method ?? attempts.method
  const r = reachablePart(context, (await exactResidual(matrix.share, 1, b, x)).r)
  const goal = { b: r, targets: { plain: LOOSE, scaled: LOOSE }, quiet: true }
  return refining(context, goal, async (refinement, solution) => {
    if (!refinement.finished) await attempts.repeat(method, refinement, observers.pacer)
    observers.stopwatch.enter('solve')
    if (Math.min(refinement.best.plain, refinement.best.scaled) > Math.sqrt(LOOSE)) return undefined
    const size = wholeNorm(matrix.share, (await solution.download()).x.values)
    return size && size / wholeNorm(matrix.share, x.values)
  })
}
