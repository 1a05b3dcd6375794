// How large A⁻¹ is. No solve for b can show that, as b may hardly load what is weakly held, so this solves for a load on
// every row. With D = 1/(each row's largest magnitude), all of it is in the maximum norm of DA.
import { isThreshold } from '../auto/choices.js'
import { anywhere } from '../runtime/communicator.js'
import { isLikeLaplacian, largestIn } from '../sparse/analysis.js'
import { wholeLargest } from '../sparse/distributed/whole.js'
import { sampleOf } from '../sparse/sampling.js'
import { type CsrMatrix, type HostVector, widthOf } from '../sparse/types.js'
import { magnitudeAt } from '../sparse/values.js'
import type { NormalisedMatrix } from './normalised-matrix.js'
import type { Targets } from './norms.js'
import { reachablePart } from './null-space.js'
import { hasNullVector, provesSingular, showsDependentRows } from './null-vectors.js'
import { vectorOf } from './random.js'
import { type Conditioning, type Context, probe, type Solved, solveFor } from './runs.js'

/** A load of 1 leaves at least 1 in some row of a weakly held part, until the method has found that part. */
const UNIFORM_LEFT = 0.8
/** How little of a random load may be left, which is also the chance that it hides a weak mode. */
const RANDOM_LEFT = { usual: 1e-3, ifCheap: 1e-5 }
/** A b whose scaled entries have one sign, and are at least this share of the largest, is a uniform load itself. */
const EVEN = 0.01
const SAMPLED_ROWS = 50
/** Entries times steps that take a few hundredths of a second. */
const UNNOTICED = 1e7
/** Past this, A⁻¹ is too large to tell the matrix from a singular one. */
const SUSPECT = 1e14

/** Takes a b and its solve, which show what the method in use can do. */
export async function measureConditioning(context: Context, b: HostVector, solved: Solved): Promise<Conditioning> {
  const { attempts } = context
  const { method } = attempts
  const dependent = showsDependentRows(context)
  if (dependent && (await provesSingular(context))) return { amplification: Number.POSITIVE_INFINITY, singular: true }
  const amplification = await measureInverse(context, b, solved)
  if (amplification <= SUSPECT && !dependent) return { amplification, singular: false }

  const singular = await hasNullVector(context)
  // That search may have moved on to a method that can do more.
  const again = singular === false && amplification > SUSPECT && attempts.method !== method
  return { amplification: again ? await measureInverse(context, b, solved) : amplification, singular }
}

/** Solves for a residual such as rounding leaves of terms of these sizes. */
export function solveForNoise(context: Context, terms: HostVector): Promise<Solved> {
  const { matrix } = context
  const noise = vectorOf(matrix, (row, random) => 0.5 * Number.EPSILON * random * magnitudeAt(terms, row))
  return solveFor(context, { b: reachablePart(context, noise), targets: randomTargets(matrix, false), quiet: true })
}

/**
 * A uniform load finds every weak mode of a matrix like a Laplacian. A random one finds those of any other too, but takes
 * twice the steps. Beside a null space, where no load can be uniform, it is the only kind.
 */
async function measureInverse(context: Context, b: HostVector, solved: Solved): Promise<number> {
  const { matrix, nullSpace, attempts } = context
  const { analysis, share } = matrix
  // Without Aᴴ's null space, it is not known which loads can be met.
  if (nullSpace?.twoSided === false) return Number.POSITIVE_INFINITY
  const work = analysis.entries * (solved.tried.at(-1)?.iterations ?? 0)
  const cheap = isThreshold(attempts.method) || work <= UNNOTICED
  const random = cheap && anywhere(share.communicator, !isLikeLaplacian(share.block))

  const uniform = { plain: UNIFORM_LEFT, peak: UNIFORM_LEFT }
  const mayBeEven = solved.best.peak <= EVEN / 2 && !anywhere(share.communicator, isUneven(share.block, b))
  const plain = !random && !nullSpace && !mayBeEven && analysis.diagonalSign !== 0 && analysis.emptyRows.length === 0
  if (plain) return probe(context, { b: 'uniform', targets: uniform }, solved.iterations)

  const [weights, signs] = [await matrix.hostWeights(), await matrix.diagonalSigns()]
  const probeWith = (load: HostVector, targets: Targets): Promise<number> =>
    probe(context, { b: reachablePart(context, load), targets }, solved.iterations)
  if (random || nullSpace) {
    const load = vectorOf(matrix, (row, chance) => ((signs?.[row] ?? 1) * (1 + chance)) / weights[row])
    return probeWith(load, randomTargets(matrix, random))
  }
  const least = mayBeEven ? leastIfEven(matrix, b, weights, signs) : 0
  if (least > 0) return (2 * wholeLargest(share, solved.x.values)) / (Math.abs(matrix.scale) * least)
  return probeWith(
    vectorOf(matrix, (row) => (signs?.[row] ?? 1) / weights[row]),
    uniform,
  )
}

/** Whether a few rows already show that Db is not even. */
function isUneven(A: CsrMatrix, b: HostVector): boolean {
  const loads = sampleOf(A.rows, SAMPLED_ROWS).map((row) => magnitudeAt(b, row) / largestIn(A, row))
  return Math.min(...loads) < EVEN * Math.max(...loads) || loads.includes(0)
}

/** The least magnitude in Db, if that is even. Otherwise 0. */
function leastIfEven({ share }: NormalisedMatrix, b: HostVector, weights: Float64Array, signs?: Float64Array): number {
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

function randomTargets({ analysis }: NormalisedMatrix, cheap: boolean): Targets {
  const target = (cheap ? RANDOM_LEFT.ifCheap : RANDOM_LEFT.usual) / Math.sqrt(analysis.rows)
  return { plain: target, scaled: target }
}
