// How large A⁻¹ is. No solve for b can show that, as b may hardly load what is weakly held, so this solves for a load on
// every row. With D = 1/(each row's largest magnitude), all of it is in the maximum norm of DA.

import { isComplete } from '../auto/choices.js'
import { anywhere } from '../runtime/communicator.js'
import { isLikeLaplacian } from '../sparse/analysis.js'
import { wholeLargest } from '../sparse/distributed/whole.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { magnitudeAt } from '../sparse/values.js'
import type { Operator } from './normalised-matrix.js'
import { reachablePart } from './null-space.js'
import { type Context, correct, isSound, probe, type Reached, reach } from './runs.js'
import type { Targets } from './true-residual.js'

/** A load of 1 leaves at least 1 in some row of a weakly held part, until the method has found that part. */
const UNIFORM_LEFT = 0.8
/** How little of a random load may be left, which is also the chance that it hides a weak mode. */
const RANDOM_LEFT = { usual: 1e-3, ifCheap: 1e-5 }
/** A b whose scaled entries have one sign, and are at least this share of the largest, is a uniform load itself. */
const EVEN = 0.01
/** Entries times steps that take a few hundredths of a second. */
const UNNOTICED = 1e7
/** Past this, A⁻¹ is too large to tell the matrix from a singular one. */
const SUSPECT = 1e14
/** The share of its floor that a null vector's residual can be taken to. */
const NULL_DEPTH = 0.25

/** What holds for all right-hand sides of a matrix. */
export interface Conditioning {
  /** An estimate of ‖(DA)⁻¹‖∞, which is infinite if the method in use could not make one. */
  readonly amplification: number
  /** Whether there are null vectors beside those that are known. It is undefined if no method could tell. */
  readonly singular: boolean | undefined
}

/** Takes a b and its solve, which show what the method in use can do. */
export async function measureConditioning(context: Context, b: HostVector, solved: Reached): Promise<Conditioning> {
  const { operator, ladder } = context
  const { method } = ladder
  const built = solved.outcomes.at(-1)?.built
  const dependent = isComplete(method) && built && 'apply' in built && built.dependentRows?.length
  const amplification = await measureInverse(context, b, solved)
  if (amplification <= SUSPECT && !(dependent && !operator.nullSpace)) return { amplification, singular: false }

  const singular = await hasNullVector(context)
  // That search may have moved on to a method that can do more.
  const again = singular === false && amplification > SUSPECT && ladder.method !== method
  return { amplification: again ? await measureInverse(context, b, solved) : amplification, singular }
}

/** Solves for a residual such as rounding leaves of terms of these sizes. */
export function solveForNoise(context: Context, terms: HostVector): Promise<Reached> {
  const { operator } = context
  const noise = vectorOf(operator, (row, random) => 0.5 * Number.EPSILON * random * magnitudeAt(terms, row))
  return reach(context, { b: reachablePart(operator, noise), targets: randomTargets(operator, false), quiet: true })
}

/**
 * A uniform load finds every weak mode of a matrix like a Laplacian. A random one finds those of any other too, but takes
 * twice the steps. Beside a null space, where no load can be uniform, it is the only kind.
 */
async function measureInverse(context: Context, b: HostVector, solved: Reached): Promise<number> {
  const { operator, ladder } = context
  const { analysis, share, nullSpace } = operator
  // Without Aᴴ's null space, it is not known which loads can be met.
  if (nullSpace?.twoSided === false) return Number.POSITIVE_INFINITY
  const work = analysis.entries * (solved.outcomes.at(-1)?.iterations ?? 0)
  const cheap = ladder.method.dropTol !== undefined || work <= UNNOTICED
  const random = cheap && anywhere(share.communicator, !isLikeLaplacian(share.block))

  const [weights, signs] = [await operator.hostWeights(), await operator.diagonalSigns()]
  const solveFor = (load: HostVector, targets: Targets): Promise<number> =>
    probe(context, { b: reachablePart(operator, load), targets }, solved.iterations)
  if (random || nullSpace) {
    const load = vectorOf(operator, (row, chance) => ((signs?.[row] ?? 1) * (1 + chance)) / weights[row])
    return solveFor(load, randomTargets(operator, random))
  }
  const least = solved.best.peak <= EVEN / 2 ? leastIfEven(operator, b, weights, signs) : 0
  if (least > 0) return (2 * wholeLargest(share, solved.x.values)) / (Math.abs(operator.scale) * least)
  const load = vectorOf(operator, (row) => (signs?.[row] ?? 1) / weights[row])
  return solveFor(load, { plain: UNIFORM_LEFT, peak: UNIFORM_LEFT })
}

/** The least magnitude in Db, if that is even. Otherwise 0. */
function leastIfEven({ share }: Operator, b: HostVector, weights: Float64Array, signs?: Float64Array): number {
  const width = widthOf(b.field)
  let least = Number.POSITIVE_INFINITY
  let most = Number.NEGATIVE_INFINITY
  for (let row = 0; row < weights.length && !(least <= 0 && most >= 0); row++) {
    const load = (signs?.[row] ?? 1) * weights[row] * b.values[width * row]
    least = Math.min(least, load)
    most = Math.max(most, load)
  }
  const [negatedLeast, greatest] = share.communicator.max(Float64Array.of(-least, most))
  const low = Math.max(-negatedLeast, -greatest)
  return low >= EVEN * Math.max(negatedLeast, greatest) ? low : 0
}

/** Solves Ax = 0 from a random start, and again from what is left: only a null vector survives that twice. */
async function hasNullVector(context: Context): Promise<boolean | undefined> {
  const { operator } = context
  const zero = vectorOf(operator, () => 0)
  let v = vectorOf(operator, (_, random) => 1 + random / 2)
  operator.nullSpace?.clear(v.values)
  for (const least of [1e-6, 0.5]) {
    const { x, reached } = await correct(context, { b: zero, x: v, enough: 0, depth: NULL_DEPTH })
    if (reached && !isSound(reached)) return undefined
    if (wholeLargest(operator.share, x.values) <= least * wholeLargest(operator.share, v.values)) return false
    v = x
  }
  return true
}

function randomTargets({ analysis }: Operator, cheap: boolean): Targets {
  const target = (cheap ? RANDOM_LEFT.ifCheap : RANDOM_LEFT.usual) / Math.sqrt(analysis.rows)
  return { plain: target, scaled: target }
}

/** Real values in the matrix's field. `random` is between −1 and 1, and depends only on the row in the whole matrix. */
function vectorOf({ host, share }: Operator, value: (row: number, random: number) => number): HostVector {
  const width = widthOf(host.field)
  const values = new Float64Array(width * host.rows)
  for (let row = 0; row < host.rows; row++) {
    let bits = Math.imul(share.firstRow + row + 1, 0x9e3779b1)
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b)
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
    values[width * row] = value(row, (bits ^ (bits >>> 16)) / 2 ** 31)
  }
  return { field: host.field, values }
}
