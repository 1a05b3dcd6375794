// A small residual r leaves the error A⁻¹r, which a weak grounding or coupling makes as large as x. So x is corrected
// until ‖A⁻¹‖·‖r‖ bounds its error.
import { isComplete } from '../auto/choices.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { wholeLargest } from '../sparse/distributed/whole.js'
import type { HostVector } from '../sparse/types.js'
import type { Attempt } from './attempts.js'
import { measureConditioning, solveForNoise } from './conditioning.js'
import { epsilonOf } from './rounding-floor.js'
import { type Context, correct, isSound, judge, type Solved, solveFor } from './runs.js'
import type { Aim } from './true-residual.js'

/** x is confirmed once its error is below this, or this many times the tolerance. */
const ERROR = { least: 1e-4, timesTolerance: 100 }
/** If rounding A and b can move x by more than this, double precision does not determine it. */
const UNDETERMINED = 1e-2
/** What rounding leaves of ‖Dr‖∞/‖x‖∞, in units of ε. */
const ROUNDING = 4
/** A correction aims this much lower, as the measure of A⁻¹ is rough. */
const MARGIN = 0.2
/** The share of its floor that a correction takes the residual to at most. */
const DEPTH = 1e-4
const MOST_CORRECTIONS = 8

export interface Confirmation {
  /** `singular` is beside the null space that is known, and `unconfirmed` is for want of a strong method, or of time. */
  readonly verdict: 'confirmed' | 'singular' | 'undetermined' | 'unconfirmed'
  /** Whether x had to change by more than the error allowed. */
  readonly misled?: boolean
  /** How far rounding A and b moves x, where that had to be measured. */
  readonly sensitivity?: number
}

export type Confirmed = Solved & { readonly confirmation: Confirmation }

export async function confirm(context: Context, aim: Aim, solved: Solved): Promise<Confirmed> {
  const { matrix, nullSpace, known, observers } = context
  const sizeOf = ({ values }: HostVector): number => wholeLargest(matrix.share, values)
  const allowed = Math.max(ERROR.least, ERROR.timesTolerance * solved.target)
  if (allowed >= 1 || solved.rhsNorm === 0) return { ...solved, confirmation: { verdict: 'confirmed' } }

  const conditioning = known.conditioning ?? (await measureConditioning(context, aim.b, solved))
  const { amplification, singular } = conditioning
  if (singular !== undefined && !observers.pacer.halt) known.conditioning = conditioning
  if (singular) return { ...solved, confirmation: { verdict: 'singular' } }
  const bound = amplification * (solved.best.perUnitOfX + ROUNDING * Number.EPSILON)
  if (bound <= allowed) return { ...solved, confirmation: { verdict: 'confirmed' } }
  if (observers.pacer.halt) return { ...solved, confirmation: { verdict: 'unconfirmed' } }

  const enough = (MARGIN * allowed) / amplification
  const farAboveRounding = enough > 100 * ROUNDING * epsilonOf(matrix.backends.precision)
  const { corrected, failed } = await (farAboveRounding ? goOn : correctApart)(context, aim, solved, enough)
  const misled = (corrected.moved ?? 0) > allowed
  if (failed) return { ...corrected, confirmation: { verdict: inconclusive(context, failed), misled } }
  if (ROUNDING * Number.EPSILON * amplification <= UNDETERMINED || nullSpace?.twoSided === false) {
    return { ...corrected, confirmation: { verdict: 'confirmed', misled } }
  }

  const noise = await solveForNoise(context, (await exactResidual(matrix.share, 1, aim.b, corrected.x)).terms)
  if (!isSound(noise)) return { ...corrected, confirmation: { verdict: inconclusive(context, noise), misled } }
  const sensitivity = sizeOf(noise.x) / sizeOf(corrected.x)
  const verdict = sensitivity <= UNDETERMINED ? 'confirmed' : 'undetermined'
  return { ...corrected, confirmation: { verdict, misled, sensitivity } }
}

/** The solve with its corrections, and the one of those that fell short, if any did. */
interface Corrected {
  readonly corrected: Solved
  readonly failed?: Solved
}

/** Takes the residual of x itself down to where ‖Dr‖∞/‖x‖∞ is `enough`. */
async function goOn(context: Context, { b }: Aim, solved: Solved, enough: number): Promise<Corrected> {
  const { x, best, target, iterations } = solved
  const targets = { plain: target, peak: (best.peak * enough) / best.perUnitOfX }
  const within = { iterations, share: 1, target }
  const reached = await solveFor(context, { b, x0: x, replaces: x, targets, within })
  return { corrected: { ...reached, ...together(solved, reached) }, failed: isSound(reached) ? undefined : reached }
}

/** The same where rounding x would leave more than that, so that only the residual of a correction can show it. */
async function correctApart(context: Context, aim: Aim, solved: Solved, enough: number): Promise<Corrected> {
  const { share } = context.matrix
  // Rounding puts a part of r outside a singular matrix's range, and only Aᴴ's null space could take that out.
  const depth = context.nullSpace?.twoSided === false ? 1 : DEPTH
  let [all, failed]: [Solved, Solved?] = [solved]
  for (let round = 0, done = false; !done && round < MOST_CORRECTIONS; round++) {
    const size = wholeLargest(share, all.x.values)
    const { x, reached } = await correct(context, { b: aim.b, x: all.x, enough: enough * size, depth, after: all })
    if (!reached) {
      failed = undefined
      break
    }
    const sound = isSound(reached)
    const tried = reached.tried.map((attempt) => ({ ...attempt, gained: sound && attempt.gained }))
    all = { ...all, ...together(all, { ...reached, tried }), x: sound ? x : all.x }
    const enoughGained = reached.finished && wholeLargest(share, x.values) > size / 2
    failed = enoughGained ? undefined : reached
    done = enoughGained || !sound
  }
  if (all.x === solved.x) return { corrected: all, failed }
  const { best, finished, atFloor, x, moved } = await judge(context, { ...aim, x0: all.x, replaces: solved.x })
  return { corrected: { ...all, best, finished, atFloor, x, moved }, failed }
}

/** The steps and attempts of two solves, as those of one. A method that went on counts once. */
function together(first: Solved, second: Solved): Pick<Solved, 'iterations' | 'tried' | 'scaledSteps'> {
  const [last, next] = [first.tried.at(-1), second.tried.at(0)]
  const tried: Attempt[] = [...first.tried, ...second.tried]
  if (last && last.method === next?.method) {
    const joined = { ...next, iterations: last.iterations + next.iterations, gained: last.gained || next.gained }
    tried.splice(first.tried.length - 1, 2, joined)
  }
  return { iterations: first.iterations + second.iterations, tried, scaledSteps: first.scaledSteps }
}

/** A solve that fell short is the matrix's fault only if a complete factor in double precision had its turn. */
function inconclusive({ matrix, observers }: Context, failed: Solved): Confirmation['verdict'] {
  const factored = failed.tried.some(({ method, iterations }) => isComplete(method) && iterations > 0)
  const strongest = factored && matrix.share.communicator.size === 1 && matrix.backends.precision === 'double'
  return strongest && !observers.pacer.halt ? 'undetermined' : 'unconfirmed'
}
