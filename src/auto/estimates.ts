// What each method is believed to cost: first by its price and its usual steps, and then by what its runs have shown.
import { DEFAULT_MAX_ITER, type Settings } from '../options/schema.js'
import type { Cost } from '../preconditioners/preconditioner.js'
import { SOLVERS } from '../solvers/index.js'
import { type Method, samePreconditioner } from './choices.js'
import { leastBytes } from './memory.js'
import { familyOf, orderingTime, type Price, priceOf } from './prices.js'
import type { Situation } from './situation.js'
import { expectedSteps, NO_SURPRISES } from './steps.js'

/** A system that has served some solves is expected to serve this many times as many more. */
const FUTURE = 2
/** An ordering shows what a complete factor costs, and is worth having before any method that costs this many times more. */
const ORDERING_SHARE = 7
/** Early forecasts are too kind, so a method that was too slow is believed to need this many times its last. */
const DISTRUST = 2

export interface Estimate extends Price {
  readonly steps: number
  /** Of the set-up and of all the solves that it is expected to serve. */
  readonly total: number
}

export class Estimates {
  /** The solves that a set-up is expected to serve. */
  solves = 1
  /** The counts of a complete factor, once it has been ordered. */
  factor: Cost | undefined
  /** Whether the guess at it has to do, as there will be no ordering. */
  goesByGuess = false
  /** The method whose preconditioner is built. */
  private held: Method | undefined
  /** If that was built for older values: what its further steps have cost since. */
  private overrun: number | undefined
  /** The solves on these values, and on those before them. */
  private served = { now: 0, before: 0 }
  private readonly surprises = { ...NO_SURPRISES }
  /** Those that its solves have taken, and those that a run which was too slow has shown it to need at least. */
  private readonly seenSteps = new Map<Method, number>()
  private readonly leastSteps = new Map<Method, number>()

  constructor(
    public situation: Situation,
    private readonly settings: Settings,
  ) {}

  get stale(): boolean {
    return this.overrun !== undefined
  }

  /** For a stale preconditioner: whether a new one would have cost less than its further steps. */
  get rebuildPays(): boolean | undefined {
    const { held, overrun } = this
    return held && overrun !== undefined ? overrun >= this.of(held).setup : undefined
  }

  /** From nothing. */
  of(method: Method): Estimate {
    const price = priceOf(method, this.situation, this.factor)
    const expected = expectedSteps(method, this.situation, this.settings, this.surprises)
    const steps = this.seenSteps.get(method) ?? Math.max(expected, this.leastSteps.get(method) ?? 0)
    return { ...price, steps, total: price.analysis + price.setup + this.solves * steps * price.step }
  }

  /** From now. A guess at a complete factor counts for no more than makes an ordering worth having: a network's is far too high. */
  cost(method: Method): number {
    const { total, analysis, setup } = this.of(method)
    if (this.isHeld(method)) return total - analysis - setup
    if (familyOf(method) !== 'complete' || this.goesByGuess) return total
    return this.factor ? total - analysis : Math.min(total, analysis + ORDERING_SHARE * orderingTime(this.situation))
  }

  isHeld(method: Method): boolean {
    return !!this.held && samePreconditioner(this.held, method)
  }

  /** Whether its price rests on a guess that an ordering would settle. */
  isGuessed(method: Method): boolean {
    return familyOf(method) === 'complete' && !this.factor
  }

  fits(method: Method): boolean {
    const { factor, situation } = this
    const { capacity, factorRoom, ranks } = situation.machine
    if (familyOf(method) === 'complete') return !factor || (factor.bytes <= factorRoom && Number.isFinite(factor.setup))
    const { bytes } = this.of(method)
    return bytes === 0 || leastBytes(situation) + bytes <= capacity * ranks
  }

  /** Takes the right-hand sides that are known to come. */
  expect(columns: number): void {
    this.solves = Math.max(columns + FUTURE * this.served.now, this.served.before)
  }

  /** Takes none if a set-up has failed. */
  noteBuilt(method: Method | undefined): void {
    if (!method || !this.isHeld(method)) this.overrun = undefined
    this.held = method
  }

  noteNewValues(situation: Situation, preconditionerKept: boolean): void {
    this.situation = situation
    if (preconditionerKept) this.overrun ??= 0
    else {
      this.noteBuilt(undefined)
      this.served = { now: 0, before: this.served.now }
    }
  }

  /** Takes the steps that a run is now judged to need in all. */
  noteCourse(method: Method, steps: number): void {
    if (familyOf(method) === 'diagonal') this.surprises.diagonal = Math.max(1, this.surpriseOf(method, steps))
  }

  noteSolve(method: Method, steps: number): void {
    const seen = this.seenSteps.get(method) ?? steps
    this.served.now++
    this.seenSteps.set(method, this.stale ? Math.min(seen, steps) : (seen + steps) / 2)
    if (this.overrun !== undefined) this.overrun += Math.max(0, steps - seen) * this.of(method).step
  }

  /** Takes the steps that one of these methods was judged to need in all. They count for any solver with its preconditioner. */
  noteTooSlow(slow: Method, needed: number, methods: readonly Method[]): void {
    const steps = Math.min(DISTRUST * needed, DEFAULT_MAX_ITER)
    for (const method of methods.filter((each) => samePreconditioner(each, slow))) {
      const own = (steps * SOLVERS[slow.solver].products) / SOLVERS[method.solver].products
      this.leastSteps.set(method, Math.max(this.leastSteps.get(method) ?? 0, own))
      this.seenSteps.delete(method)
    }
    if (familyOf(slow) !== 'incomplete') return
    this.surprises.incomplete = Math.max(this.surprises.incomplete, this.surpriseOf(slow, steps))
  }

  private surpriseOf(method: Method, steps: number): number {
    return steps / expectedSteps(method, this.situation, this.settings)
  }
}
