// A small residual r leaves the error A⁻¹r, which a weak grounding or coupling makes as large as x. No solve for b can show
// that, as b hardly loads what is weakly held. So one for a load on every row measures A⁻¹, and x is corrected until
// that bounds its error. With D = 1/(each row's largest magnitude), all of it is in the maximum norm of DA.
import { anywhere, largest } from '../runtime/communicator.js'
import { isLikeLaplacian } from '../sparse/analysis.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { largestOf, magnitudeAt } from '../sparse/values.js'
import { isComplete } from './method.js'
import { reachablePart } from './null-space.js'
import type { Operator } from './operator.js'
import type { Context, Reached } from './reach.js'
import { probe, reach } from './reach.js'
import type { Targets } from './solution.js'

/** x is confirmed once its error is below this, or this many times the tolerance. */
const ERROR = { least: 1e-4, timesTolerance: 100 }
/** If rounding A and b can move x by more than this, double precision does not determine it. */
export const UNDETERMINED = 1e-2
/** The shares of its floor that a correction takes the residual to at most: any matrix allows the first. */
const DEPTH = { anyMatrix: 0.25, regular: 1e-4 }
/** A correction aims this much lower, as the measure of A⁻¹ is rough. */
const MARGIN = 0.2
const MOST_CORRECTIONS = 8
/** How little of a random load of ones may be left, which is also the chance that it hides a weak mode. */
const RANDOM_LEFT = { usual: 1e-3, ifCheap: 1e-5 }
/** A load of 1 leaves at least 1 in some row of a weakly held part, until the method has found that part. */
const LOAD_LEFT = 0.8
/** A b whose scaled entries have one sign, and are at least this share of the largest, is such a load. */
const EVEN = 0.01
/** Entries times steps that take a few hundredths of a second. */
const UNNOTICED = 1e7
/** Past this, A⁻¹ is too large to tell the matrix from a singular one. */
const SUSPECT = 1e14

/** What has been found out about a matrix, for all its right-hand sides. */
export interface Conditioning {
  /** An estimate of ‖(DA)⁻¹‖∞, which is infinite if the method in use could not make one. */
  readonly amplification: number
  readonly singular: boolean
}

export interface Confirmation {
  /** `singular` is beside the null space that is known, and `unconfirmed` is for want of a strong method, or of time. */
  readonly verdict: 'confirmed' | 'singular' | 'undetermined' | 'unconfirmed'
  readonly x: HostVector
  /** The solves that changed x, or were meant to. */
  readonly corrections: readonly Reached[]
  /** Whether they changed it by more than the error allowed. */
  readonly misled: boolean
  /** Those of all the other solves. */
  readonly steps: number
  /** How far rounding A and b moves x, where that had to be measured. */
  readonly sensitivity?: number
}

export function confirm(context: Context, b: HostVector, solved: Reached): Promise<Confirmation> {
  return new Confirmer(context, b, solved).run()
}

function isSound({ finished, atFloor }: Reached): boolean {
  return finished || atFloor
}

class Confirmer {
  private readonly operator: Operator
  private readonly allowed: number
  private readonly corrections: Reached[] = []
  private steps = 0
  private x: HostVector

  constructor(
    private readonly context: Context,
    private readonly b: HostVector,
    private readonly solved: Reached,
  ) {
    this.operator = context.operator
    this.x = solved.x
    this.allowed = Math.max(ERROR.least, ERROR.timesTolerance * solved.target)
  }

  async run(): Promise<Confirmation> {
    if (this.allowed >= 1 || this.solved.rhsNorm === 0) return this.end('confirmed')
    const { amplification, singular } = await this.conditioning()
    if (singular) return this.end('singular')
    if (amplification * (this.solved.best.perUnitOfX + 4 * Number.EPSILON) <= this.allowed) return this.end('confirmed')
    if (!(await this.correct(amplification))) return this.end(this.inconclusive(this.corrections.at(-1)))
    if (4 * Number.EPSILON * amplification <= UNDETERMINED || this.oneSided) return this.end('confirmed')

    const noise = await this.solveForNoise()
    if (!isSound(noise)) return this.end(this.inconclusive(noise))
    const sensitivity = this.sizeOf(noise.x) / this.sizeOf(this.x)
    return { ...this.end(sensitivity <= UNDETERMINED ? 'confirmed' : 'undetermined'), sensitivity }
  }

  /** A solve that fell short is the matrix's fault only if a complete factor in double precision had its turn. */
  private inconclusive(failed: Reached | undefined): Confirmation['verdict'] {
    const { share, hardware } = this.operator
    const factored = failed?.outcomes.some(({ rung, iterations }) => isComplete(rung) && iterations > 0)
    const strongest = factored && share.communicator.size === 1 && hardware.precision === 'double'
    return strongest && !this.context.observers.pacer.halt ? 'undetermined' : 'unconfirmed'
  }

  private async conditioning(): Promise<Conditioning> {
    const { ladder, observers } = this.context
    if (ladder.conditioning) return ladder.conditioning
    const { method } = ladder
    const { built } = this.solved.outcomes.at(-1) ?? {}
    const dependent =
      isComplete(method) && !this.operator.nullSpace && built && 'apply' in built && built.dependentRows?.length
    let amplification = await this.measureInverse()
    const singular = dependent || amplification > SUSPECT ? await this.findNullVector() : false
    // That search may have moved on to a method that can do more.
    if (singular === false && amplification > SUSPECT && ladder.method !== method)
      amplification = await this.measureInverse()
    const conditioning = { amplification, singular: singular ?? false }
    if (singular !== undefined && !observers.pacer.halt) ladder.conditioning = conditioning
    return conditioning
  }

  private end(verdict: Confirmation['verdict']): Confirmation {
    const { x, corrections, steps } = this
    const first = this.solved.x.values
    const change =
      x === this.solved.x ? 0 : this.sizeOf({ ...x, values: x.values.map((value, at) => value - first[at]) })
    return { verdict, x, corrections, misled: change > 0 && change > this.allowed * this.sizeOf(x), steps }
  }

  /** Whether A is singular, and it is not known which right-hand sides it can meet. */
  private get oneSided(): boolean {
    return this.operator.nullSpace?.twoSided === false
  }

  private async measureInverse(): Promise<number> {
    const { operator, solved, context } = this
    if (this.oneSided) return Number.POSITIVE_INFINITY
    const [weights, signOf] = [await operator.hostWeights(), await operator.diagonalSigns()]
    const cheap = this.affordsRandomLoad()
    const thorough = cheap || operator.nullSpace !== undefined
    const least = thorough ? 0 : this.leastLoad(weights, signOf)
    if (least > 0) return this.sizeOf(this.x) / least

    const load = this.vectorOf((row) => (signOf(row) * (thorough ? 1 + this.randomAt(row) : 1)) / weights[row])
    const targets = thorough ? this.randomTargets(cheap) : { plain: LOAD_LEFT, peak: LOAD_LEFT }
    const probed = await probe(context, { b: reachablePart(operator, load), targets }, solved.iterations)
    this.steps += probed.iterations
    return probed.amplification
  }

  /** A uniform load finds every weak mode of a matrix like a Laplacian. For another a random one is surer, but takes twice the steps. */
  private affordsRandomLoad(): boolean {
    const { analysis, share } = this.operator
    const steps = this.solved.outcomes.at(-1)?.iterations ?? 0
    const factored = this.context.ladder.method.dropTol !== undefined
    return (
      (factored || analysis.entries * steps <= UNNOTICED) && anywhere(share.communicator, !isLikeLaplacian(share.block))
    )
  }

  /** The least entry of Db, if b is so even that it has served as a uniform load. Otherwise 0. */
  private leastLoad(weights: Float64Array, signOf: (row: number) => number): number {
    const { operator, b, solved } = this
    const width = widthOf(b.field)
    let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]
    for (let row = 0; row < weights.length && !(least <= 0 && most >= 0); row++) {
      const load = signOf(row) * weights[row] * b.values[width * row]
      least = Math.min(least, load)
      most = Math.max(most, load)
    }
    const [negatedLeast, greatest] = operator.share.communicator.max(Float64Array.of(-least, most))
    const [low, high] = [Math.max(-negatedLeast, -greatest), Math.max(negatedLeast, greatest)]
    return low >= EVEN * high && solved.best.peak <= EVEN / 2 ? (Math.abs(operator.scale) * low) / 2 : 0
  }

  private randomTargets(cheap = false): Targets {
    const target = (cheap ? RANDOM_LEFT.ifCheap : RANDOM_LEFT.usual) / Math.sqrt(this.operator.analysis.rows)
    return { plain: target, scaled: target }
  }

  /** Solves Ax = 0 from a random start, and again from what is left: only a null vector survives that twice. */
  private async findNullVector(): Promise<boolean | undefined> {
    const zero = this.vectorOf(() => 0)
    let v = this.vectorOf((row) => 1 + this.randomAt(row) / 2)
    this.operator.nullSpace?.clear(v.values)
    for (const least of [1e-6, 0.5]) {
      const { x: left, reached } = await this.correction(zero, v, 0, DEPTH.anyMatrix, true)
      this.steps += reached?.iterations ?? 0
      if (reached && !isSound(reached)) return undefined
      if (this.sizeOf(left) <= least * this.sizeOf(v)) return false
      v = left
    }
    return true
  }

  /** Returns whether x is then within the error allowed. */
  private async correct(amplification: number): Promise<boolean> {
    const depth = this.oneSided ? 1 : DEPTH.regular
    for (let round = 0; round < MOST_CORRECTIONS; round++) {
      const size = this.sizeOf(this.x)
      const { x, reached } = await this.correction(
        this.b,
        this.x,
        (MARGIN * this.allowed * size) / amplification,
        depth,
      )
      if (!reached) return true
      const sound = isSound(reached)
      const outcomes = reached.outcomes.map((outcome) => ({ ...outcome, gained: sound && outcome.gained }))
      this.corrections.push({ ...reached, outcomes })
      if (!sound) return false
      this.x = x
      if (reached.finished && this.sizeOf(x) > size / 2) return true
    }
    return false
  }

  /** Solves Ad = b − Ax until ‖D(b − Ax − Ad)‖∞ is `enough`, or `depth` times its floor. As d is kept apart, that can be. */
  private async correction(b: HostVector, x: HostVector, enough: number, depth: number, quiet = false) {
    const { operator, context, solved } = this
    const exact = await exactResidual(operator.share, 1, b, x)
    const r = reachablePart(operator, exact.r)
    const [norms, terms] = [await operator.normsOf(r), await operator.normsOf(exact.terms)]
    const deepest = depth * Number.EPSILON
    const peak = Math.max(enough / Math.abs(operator.scale), deepest * terms.peak) / norms.peak
    if (!(peak < 1)) return { x }
    const targets = { plain: Math.max(peak, (deepest * terms.plain) / norms.plain), peak }
    const before = this.corrections.reduce((sum, { iterations }) => sum + iterations, solved.iterations)
    const within = quiet
      ? undefined
      : { iterations: before, share: norms.plain / solved.rhsNorm, target: solved.target }
    const reached = await reach(context, { b: r, targets, within, quiet })
    return { x: { ...x, values: x.values.map((value, at) => value + reached.x.values[at]) }, reached }
  }

  /** Solves for a residual such as rounding leaves. */
  private async solveForNoise(): Promise<Reached> {
    const { operator, x } = this
    const { terms } = await exactResidual(operator.share, 1, this.b, x)
    const noise = this.vectorOf((row) => 0.5 * Number.EPSILON * this.randomAt(row) * magnitudeAt(terms, row))
    const goal = { b: reachablePart(operator, noise), targets: this.randomTargets(), quiet: true }
    const reached = await reach(this.context, goal)
    this.steps += reached.iterations
    return reached
  }

  private sizeOf({ values }: HostVector): number {
    return largest(this.operator.share.communicator, largestOf(values))
  }

  /** Real values in the matrix's field. */
  private vectorOf(value: (row: number) => number): HostVector {
    const { field, rows } = this.operator.host
    const width = widthOf(field)
    const values = new Float64Array(width * rows)
    for (let row = 0; row < rows; row++) values[width * row] = value(row)
    return { field, values }
  }

  /** Between −1 and 1. It depends only on the row's place in the whole matrix. */
  private randomAt(row: number): number {
    let bits = Math.imul(this.operator.share.firstRow + row + 1, 0x9e3779b1)
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b)
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
    return (bits ^ (bits >>> 16)) / 2 ** 31
  }
}
