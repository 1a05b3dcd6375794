// Computes a complete factor that refinement can make exact: in single precision where that is enough, and with its poor
// pivots delayed where raising them is not.
import { type DirectFactor, type DirectKernels, type DirectSource, PIVOT, sidesOf } from '../../backends/direct.js'
import { VALUE_TYPES } from '../../backends/handles.js'
import { KrylovError } from '../../runtime/errors.js'
import { formatBytes } from '../../runtime/units.js'
import type { Fronts } from '../../sparse/symbolic/fronts.js'
import { widthOf } from '../../sparse/types.js'
import type { BuildContext } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { type Analysed, delay } from './analysis.js'
import { contractionOf } from './contraction.js'

/** A factor is good enough if a step of refinement leaves at most this share of an error. */
const CONTRACTION = 1e-3
const MOST_DELAYS = 3
/**
 * Single precision pays for its test and its extra refinement from this many real multiplications: in all, and for each
 * entry.
 */
const SINGLE_FROM = { work: 5e9, perEntry: 400 }

export interface Request {
  readonly shift: number
  /** Whether single precision is ruled out. */
  readonly double: boolean
}

export interface Computed {
  /** The analysis, with any pivots that had to be delayed. */
  readonly analysed: Analysed
  readonly factor: DirectFactor
  readonly single?: boolean
}

export async function compute(
  A: SetupMatrix,
  first: Analysed,
  request: Request,
  kernels: DirectKernels,
  context: BuildContext,
): Promise<Computed> {
  const { pacer } = context
  const { type } = A.space
  const scope = context.scope.inner()
  const sourceOf = async ({ structure: { pivots, tree }, scaled, form }: Analysed): Promise<DirectSource> => {
    const [{ order }, { columnOf }] = [tree, pivots]
    const rows = { order, scale: scaled.rowScale }
    const columns = { order: columnOf ? order.map((row) => columnOf[row]) : order, scale: scaled.columnScale }
    return { staged: await A.staged(pacer), scale: A.scale, shift: request.shift, form, rows, columns }
  }
  const contracts = async (factor: DirectFactor): Promise<boolean> =>
    (await contractionOf(factor, A, first.scaled.columnScale, context)) <= CONTRACTION

  const fronts = requireRoom(A, first, kernels)
  if (kernels.factorInSingle && (await suitsSingle(A, first, request, context))) {
    const factor = await kernels.factorInSingle(scope, fronts, await sourceOf(first), type, pacer)
    if (factor && (await contracts(factor))) return { analysed: first, factor, single: true }
    scope.clear()
  }
  for (let analysed = first, round = 0; ; round++) {
    const factor = await kernels.factor(scope, requireRoom(A, analysed, kernels), await sourceOf(analysed), type, pacer)
    const raised = rowsWith(PIVOT.RAISED, { analysed, factor })
    const final = raised.length === 0 || round === MOST_DELAYS || request.shift > 0 || (await contracts(factor))
    const structure = final ? undefined : await delay(A, analysed, raised, kernels, pacer)
    if (!structure) return { analysed, factor }
    analysed = { ...analysed, structure }
    scope.clear()
  }
}

/** The rows whose pivots are `RAISED`, or `DEPENDENT`. */
export function rowsWith(bit: number, { analysed, factor: { pivots } }: Computed): number[] {
  const { order } = analysed.structure.tree
  const rows: number[] = []
  for (const bits of [bit, bit | PIVOT.NEGATIVE]) {
    for (let at = pivots.indexOf(bits); at >= 0; at = pivots.indexOf(bits, at + 1)) rows.push(order[at])
  }
  return rows
}

function requireRoom(A: SetupMatrix, { structure: { tree, fronts }, form }: Analysed, kernels: DirectKernels): Fronts {
  const [{ room }, bytes] = [kernels, kernels.bytes(tree, form, A.space.type)]
  if (fronts && bytes <= room.bytes) return fronts
  const sizes = `needs ${formatBytes(bytes)}, and ${room.owner} has room for ${formatBytes(room.bytes)}`
  throw new KrylovError('out-of-memory', `A complete factor ${sizes}. Use an iterative --precond, such as amg or ilut.`)
}

/**
 * Whether to try single precision. Not for a definite matrix: one that needs a complete factor is most often a slender
 * structure, whose ill-conditioning shows only in the last pivots.
 */
async function suitsSingle(
  A: SetupMatrix,
  { structure: { tree }, form }: Analysed,
  request: Request,
  { pacer }: BuildContext,
): Promise<boolean> {
  const width = widthOf(A.host.field)
  const definite = form === 'hermitian' && (await A.analysis(pacer)).diagonalSign !== 0
  const large =
    sidesOf(form) * width * width * tree.work >= SINGLE_FROM.work &&
    width * tree.work >= SINGLE_FROM.perEntry * tree.entries
  return large && !definite && !request.double && request.shift === 0 && !VALUE_TYPES[A.space.type].single
}
