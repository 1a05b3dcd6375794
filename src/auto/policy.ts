// Which method goes next, and when it gives way to another.
import { DEFAULT_MAX_ITER, type Settings } from '../options/schema.js'
import type { Ending } from '../solvers/endings.js'
import { type Candidate, listCandidates } from './candidates.js'
import { isComplete, samePreconditioner } from './choices.js'
import { Estimates } from './estimates.js'
import { familyOf, THRESHOLD_MULTIPLICATION } from './prices.js'
import type { Situation } from './situation.js'

/**
 * A run is never judged to need more than this many times the steps that it has taken, as convergence may set in late. So the
 * steps of a method that is hopeless cost about the inverse of this, as a share of the method that follows.
 */
const HOPE = { usual: 12, diagonal: 30 }
/** No run is judged before `least` steps, nor called hopeless before `most`. */
const GRACE = { least: 6, most: 1000 }
/** A method gets no trial if it would lose even with so few steps for each solve. */
const FEWEST_STEPS = 30
/** Nor if its step costs this many times the cheapest, as a sweep's may on a GPU. It seldom saves so many. */
const DEAREST_STEP = 10
/** In nanoseconds: a trial that is always affordable, and a solve that is too short to be worth a risk. */
const UNNOTICED = { trial: 2e7, solve: 1e8 }
/** Where the evidence is weak, it takes this factor to change methods. */
const MARGIN = 2
/** Once attempts have cost as much as the sure method, this share of that may still go to finishing one. */
const LAST_STRETCH = 1 / 4

const SLOW: readonly Ending[] = ['too-slow', 'max-iter', 'unsuited', 'out-of-memory']
const UNBUILT: readonly Ending[] = ['zero-pivot', 'unsuited', 'out-of-memory']

/** A run's steps so far, and those that it still needs if it goes on as it has. */
export interface Course {
  readonly steps: number
  readonly forecast: number
}

export class Policy {
  readonly candidates: readonly Candidate[]
  readonly estimates: Estimates
  /** Whether it may choose the preconditioner. Otherwise the candidates run in turn, each to its end. */
  readonly chooses: boolean
  private readonly failures: { method: Candidate; ending: Ending }[] = []
  /** What those have cost since a solve last succeeded. */
  private lost = 0

  constructor(
    private readonly situation: Situation,
    private readonly settings: Settings,
  ) {
    this.candidates = listCandidates(situation, settings)
    this.estimates = new Estimates(situation, settings)
    this.chooses = settings.precond === 'auto'
  }

  /** The cheapest method beside the current one, or else a quick one that is worth a trial before it. */
  next(current?: Candidate, preconditioned = false): Candidate | undefined {
    const { estimates } = this
    const open = this.open(current)
    const best = this.chooses ? this.cheapest(open) : open[0]
    if (!best || !this.chooses) return best
    const sure = open.find((each) => this.isSure(each) && estimates.cost(each) <= UNNOTICED.solve)
    if (sure && this.failures.length > 0) return sure
    const rival = estimates.cost(best)
    const leastStep = Math.min(...this.candidates.map((each) => estimates.of(each).step))
    const worthTrying = (method: Candidate): boolean => {
      const { setup, step } = estimates.of(method)
      if (estimates.solves * FEWEST_STEPS * step > rival || step > DEAREST_STEP * leastStep) return false
      const [trial, share] = [setup + GRACE.least * step, rival / hopeOf(method)]
      if (familyOf(method) !== 'diagonal') return trial <= Math.max(share, UNNOTICED.trial)
      // Where A all but annuls a constant, a deep graph already tells that the steps are many.
      const { rows, depth } = this.situation.profile()
      const known = rows !== 'other' && depth > FEWEST_STEPS
      return !preconditioned && !known && rival > UNNOTICED.solve && trial <= share
    }
    const weaker = open.slice(0, open.indexOf(best)).filter((each) => each.role === 'quick' && !this.hasFailed(each))
    return weaker.find(worthTrying) ?? best
  }

  /** Between solves: the current method, or a stronger one whose set-up the solves to come would repay. New values may take any. */
  upgrade(current: Candidate): Candidate {
    if (!this.chooses || this.estimates.stale) return current
    const built = this.estimates.isHeld(current)
    const rivals = this.open(current).filter((each) => !(built && this.isWeaker(each, current)))
    return this.cheapest([current, ...rivals]) ?? current
  }

  /** The step before which no run of this method can be too slow. A set-up earns it steps that cost as much. */
  grace(method: Candidate): number {
    const { estimates } = this
    const cost = Math.min(...this.open(method).map((each) => estimates.cost(each)), this.costOfRenewal(method))
    const { setup, step } = estimates.of(method)
    const steps = Math.max(estimates.stale ? 0 : setup, cost / (estimates.solves * (hopeOf(method) + 1))) / step
    return Math.ceil(Math.max(GRACE.least, Math.min(steps, GRACE.most)))
  }

  /** The multiplications after which a set-up that counts could not price is given up for the sure method. */
  mostWork(method: Candidate): number {
    const sure = this.chooses && this.pricedSure(method)
    return sure ? this.estimates.cost(sure) / MARGIN / THRESHOLD_MULTIPLICATION : Number.POSITIVE_INFINITY
  }

  /** Whether another method, with its set-up, costs less than going on with this one. */
  isTooSlow(method: Candidate, { steps, forecast }: Course): boolean {
    const { estimates, settings } = this
    const needed = stepsNeeded(method, { steps, forecast })
    estimates.noteCourse(method, steps + needed)
    if (steps >= GRACE.most && forecast > Math.max(DEFAULT_MAX_ITER, settings.maxIter)) return true
    const { step, setup } = estimates.of(method)
    const [spent, finishing] = [setup + steps * step, (estimates.solves * (steps + needed) - steps) * step]
    if (estimates.stale) return finishing > this.costOfRenewal(method)
    return this.open(method).some((rival) => {
      const cost = estimates.cost(rival)
      if (this.isSure(rival)) return finishing > (this.lost + spent > cost ? LAST_STRETCH * cost : cost)
      // A second turn is the last. And what is hard for this method is seldom easy for a weaker one.
      const premature = this.isWeaker(rival, method) && steps * step < MARGIN * cost
      return finishing > cost && !this.hasFailed(method) && !premature
    })
  }

  noteSuccess(method: Candidate, steps: number): void {
    if (this.chooses) this.estimates.noteCourse(method, steps)
    this.estimates.noteSolve(method, steps)
    this.lost = 0
  }

  noteFailure(method: Candidate, ending: Ending, { steps, forecast }: Course): void {
    this.failures.push({ method, ending })
    if (!this.chooses) return
    const { setup, step } = this.estimates.of(method)
    this.lost += setup + steps * step
    if (!SLOW.includes(ending)) return
    const needed = ending === 'too-slow' && steps > 0 ? stepsNeeded(method, { steps, forecast }) : forecast
    this.estimates.noteTooSlow(method, steps + needed, this.candidates)
  }

  /** Whether what it has learnt holds for new values: they must have the same structure, and the old ones have been regular. */
  holdsFor({ symmetry, diagonal, saddle }: Situation): boolean {
    const { situation } = this
    return (
      symmetry === situation.symmetry &&
      diagonal === situation.diagonal &&
      saddle === situation.saddle &&
      !this.factored
    )
  }

  /** The sure method, if its cost is known, and it would have been much quicker from the start than this one. */
  quickerThan(method: Candidate): Candidate | undefined {
    const { estimates } = this
    const sure = this.pricedSure(method)
    return sure && Math.sqrt(MARGIN) * estimates.of(sure).total < estimates.of(method).total ? sure : undefined
  }

  /** Whether a complete factor has been built, and has failed. */
  private get factored(): boolean {
    return this.failures.some(({ method, ending }) => isComplete(method) && !UNBUILT.includes(ending))
  }

  private hasFailed(method: Candidate): boolean {
    return this.failures.some((each) => each.method === method)
  }

  private isSure(method: Candidate): boolean {
    return isComplete(method) && this.situation.machine.ranks === 1
  }

  /** The sure method beside the current one, once an ordering has shown its cost. */
  private pricedSure(current: Candidate): Candidate | undefined {
    return this.estimates.factor && this.open(current).find((each) => this.isSure(each))
  }

  private isWeaker(method: Candidate, than: Candidate): boolean {
    return this.candidates.indexOf(method) < this.candidates.indexOf(than)
  }

  /** What a preconditioner that the user has kept may cost, before it is built anew. */
  private costOfRenewal(method: Candidate): number {
    return this.estimates.stale ? MARGIN * this.estimates.of(method).total : Number.POSITIVE_INFINITY
  }

  private cheapest(methods: readonly Candidate[]): Candidate | undefined {
    const costs = methods.map((method) => this.estimates.cost(method))
    return methods[costs.indexOf(Math.min(...costs))]
  }

  private open(current?: Candidate): Candidate[] {
    const others = this.candidates.filter((method) => method !== current)
    if (!this.chooses) return others.filter((method) => !this.hasFailed(method))
    return others.filter((method) => this.couldHelp(method) && this.estimates.fits(method))
  }

  /** Going by how the attempts ended. */
  private couldHelp(method: Candidate): boolean {
    const { failures, factored } = this
    const own = failures.filter((each) => each.method === method)
    if (own.length > 1 || own.some(({ ending }) => ending !== 'too-slow' || factored)) return false
    if (failures.some((each) => UNBUILT.includes(each.ending) && samePreconditioner(each.method, method))) return false
    if (method.role === 'singular') return factored
    if (factored && !isComplete(method) && method.role !== 'last') return false
    if (this.candidates[0].solver !== 'cg' || this.settings.solver === 'cg') return true

    // CG gives way once it has shown the matrix not to be definite, and does not while it is merely slow.
    const byCg = failures.filter((each) => each.method.solver === 'cg' && each.method.precond !== 'amg')
    if (method.solver !== 'cg') return byCg.some(({ ending }) => !SLOW.includes(ending))
    return !byCg.some(({ ending }) => ending === 'indefinite' || ending === 'zero-pivot')
  }
}

function stepsNeeded(method: Candidate, { steps, forecast }: Course): number {
  return Math.min(forecast, hopeOf(method) * steps)
}

function hopeOf(method: Candidate): number {
  return familyOf(method) === 'diagonal' ? HOPE.diagonal : HOPE.usual
}

/** Whether another method might get further than one that ended so. A `--max-iter` that was lowered is a wish to stop. */
export function deservesRetry(ending: Ending, { maxIter }: Settings): boolean {
  if (ending === 'max-iter') return maxIter >= DEFAULT_MAX_ITER
  return ending !== 'interrupted' && ending !== 'time-limit'
}
