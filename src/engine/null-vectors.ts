// Looks for null vectors beside those that are known, by solving Ax = 0 from a random start.
import { isComplete } from '../auto/choices.js'
import { withScope } from '../runtime/scope.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { wholeLargest } from '../sparse/distributed/whole.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { norm2 } from '../sparse/values.js'
import { vectorOf } from './random.js'
import { type Context, correct, isSound } from './runs.js'

/** The share of its floor that a null vector's residual can be taken to, and where a quick round stops. */
const DEPTH = { least: 0.25, quick: 1e4 }
/** The least share of the start that a null vector has, and of what one round has left. */
const SURVIVING = { first: 1e-6, second: 0.5 }
/** What rounding leaves of a null vector's ‖DAv‖/‖v‖ and, as it is of second order in v's error, of vᴴAv/vᴴD⁻¹v. */
const ROUNDING = { residual: 16 * Number.EPSILON, energy: Number.EPSILON / 4 }

/**
 * Only a null vector survives two rounds. It is undefined if the method could not finish them. The second round is spared
 * where it can be: it solves for rounding error, and so may remove even a true null vector.
 */
export async function hasNullVector(context: Context): Promise<boolean | undefined> {
  const first = await survivor(context, startOf(context), DEPTH.least, SURVIVING.first)
  if (first && showsDependentRows(context) && (await isNullToRounding(context, first))) return true
  const second = first && (await survivor(context, first, DEPTH.least, SURVIVING.second))
  return second === undefined ? undefined : second !== false
}

/** A quicker search, for a complete factor. It proves nothing where it gives false. */
export async function provesSingular(context: Context): Promise<boolean> {
  if (await stepLeavesNullVector(context)) return true
  const v = await survivor(context, startOf(context), DEPTH.quick, SURVIVING.first)
  return !!v && isNullToRounding(context, v)
}

/** One plain step is enough unless the rest of A is badly conditioned too. */
function stepLeavesNullVector(context: Context): Promise<boolean> {
  const { matrix, attempts, nullSpace } = context
  const { working, backends } = matrix
  return withScope(async (scope) => {
    const M = attempts.built?.M
    if (M?.domain.type !== working.domain.type) return false
    // v ← v − M⁻¹Av
    const [v, r, z] = [0, 1, 2].map(() => backends.main.vector(scope, working.domain))
    await backends.main.upload(startOf(context).values, v)
    working.apply(v, r)
    M.apply(r, z)
    backends.main.axpby(-1, z, 1, v)
    context.quietSteps++
    const values = await backends.main.download(v)
    nullSpace?.clear(values)
    return (
      wholeLargest(matrix.share, values) > SURVIVING.first && isNullToRounding(context, { field: matrix.field, values })
    )
  })
}

/** Whether the method in use is a complete factor, with more dependent rows than there are known null vectors. */
export function showsDependentRows({ attempts, nullSpace }: Context): boolean {
  const found = isComplete(attempts.method) ? attempts.built?.facts.dependentRows : undefined
  return (found?.length ?? 0) > (nullSpace?.dimension ?? 0)
}

/** A factor takes stiff ties for dependent rows too, but their vectors have a residual, and an energy, above rounding. */
async function isNullToRounding({ matrix }: Context, v: HostVector): Promise<boolean> {
  const { field, share, scale, analysis } = matrix
  const { r } = await exactResidual(share, scale, { field, values: new Float64Array(v.values.length) }, v)
  const { kind } = analysis.symmetry
  if (kind === 'general') return (await matrix.normsOf(r)).scaled <= ROUNDING.residual * norm2(v.values)
  return energyOf(v, r, await matrix.hostWeights(), kind === 'hermitian') <= ROUNDING.energy
}

/** |vᵀr| or |vᴴr|, over the sum of each |v|² divided by its weight. */
function energyOf(
  { field, values: v }: HostVector,
  { values: r }: HostVector,
  weights: Float64Array,
  conjugated: boolean,
): number {
  const [width, sign] = [widthOf(field), conjugated ? 1 : -1]
  let [real, imaginary, size] = [0, 0, 0]
  for (let at = 0; at < v.length; at++) {
    const part = at % width
    real += (part ? sign : 1) * v[at] * r[at]
    if (width === 2) imaginary += (part ? -sign : 1) * v[at] * r[at ^ 1]
    size += (v[at] * v[at]) / weights[(at - part) / width]
  }
  return Math.hypot(real, imaginary) / size
}

function startOf({ matrix, nullSpace }: Context): HostVector {
  const v = vectorOf(matrix, (_, random) => 1 + random / 2)
  nullSpace?.clear(v.values)
  return v
}

/** What a round leaves of v, or false if that is less than this share of it. */
async function survivor(
  context: Context,
  v: HostVector,
  depth: number,
  least: number,
): Promise<HostVector | false | undefined> {
  if (context.observers.pacer.halt) return undefined
  const { share } = context.matrix
  const zero = { field: v.field, values: new Float64Array(v.values.length) }
  const { x, reached } = await correct(context, { b: zero, x: v, enough: 0, depth })
  if (reached && !isSound(reached)) return undefined
  return wholeLargest(share, x.values) > least * wholeLargest(share, v.values) && x
}
