// From a matrix as it is stored to the one that is meant: checked for shape, mirrored and transposed.
import { errorAt, inputPlace } from '../formats/index.js'
import type { Settings } from '../options/schema.js'
import { ALONE, anywhere, type Communicator } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { onlySide, sidesOf } from '../sparse/analysis.js'
import { deliver, entriesOf, transposed } from '../sparse/distributed/delivery.js'
import type { Ranks } from '../sparse/distributed/partition.js'
import type { Slab } from '../sparse/distributed/slab.js'
import { triangleOn } from '../sparse/distributed/triangles.js'
import { sameArrays } from '../sparse/equality.js'
import { findHalf, type Half } from '../sparse/halves.js'
import { mirrorTriangle, transpose } from '../sparse/transforms.js'
import type { CsrMatrix } from '../sparse/types.js'

/** A matrix, or one rank's rows of it. */
export type Rows = CsrMatrix & Partial<Slab>

const ONE_RANK: Ranks = { communicator: ALONE, blockSize: 1 }

export function isSlab(rows: Rows): rows is Slab {
  return rows.partition !== undefined
}

export async function orient(
  given: Rows,
  name: string,
  settings: Settings,
  pacer: Pacer,
  ranks = ONE_RANK,
): Promise<Rows> {
  requireSquare(shapeOf(given), name)
  const matrix = await mirrorAsAsked(given, name, settings, pacer, ranks)
  if (settings.transpose === 'none') return matrix
  const conjugate = settings.transpose === 'conjugate'
  if (!isSlab(matrix)) return transpose(matrix, conjugate, pacer)
  const result = await deliver([transposed(entriesOf(matrix))], ranks, pacer)
  if (conjugate && result.field === 'complex')
    for (let at = 1; at < result.values.length; at += 2) result.values[at] *= -1
  return result
}

export function requireSquare({ rows, cols }: Pick<CsrMatrix, 'rows' | 'cols'>, name: string): void {
  if (rows !== cols) {
    const hint = rows === 1 || cols === 1 ? ' It looks like a vector: the matrix comes first, then b.' : ''
    throw new KrylovError('not-square', `${name} is ${rows} × ${cols}, which is not square.${hint}`)
  }
  if (rows === 0) throw new KrylovError('bad-matrix', `${name} has no rows.`)
}

/** Fills in the other triangle, if the settings name a symmetry. A matrix that has it already is left as it is. */
export async function mirrorAsAsked(
  matrix: Rows,
  name: string,
  { symmetry }: Settings,
  pacer: Pacer,
  ranks = ONE_RANK,
): Promise<Rows> {
  if (symmetry === 'auto' || symmetry === 'general') return matrix
  const { communicator } = ranks
  const refusal = (fault: string) => new KrylovError('bad-option', `${name} ${fault}, so it cannot be mirrored.`)
  const { rows, cols } = shapeOf(matrix)
  if (rows !== cols) throw refusal(`is ${rows} × ${cols}`)
  const half = await findHalf(matrix, [symmetry], pacer, communicator)
  const side = half?.side ?? onlySide(sidesOf(matrix, matrix.firstRow).map((has) => anywhere(communicator, has)))
  const delivery = { mirror: symmetry, partition: side ? undefined : matrix.partition }
  const mirrored = isSlab(matrix)
    ? await deliver([triangleOn(side ?? 'lower', entriesOf(matrix))], ranks, pacer, delivery)
    : await mirrorTriangle(matrix, side ?? 'lower', symmetry, pacer)
  if (side || !anywhere(communicator, !sameArrays(mirrored, matrix, ['rowPtr', 'colIdx', 'values']))) return mirrored
  throw refusal(`has entries on both sides of its diagonal and is not ${symmetry}`)
}

/** The half that a matrix may be, if neither its file nor the settings say. */
export async function doubtfulHalf(
  matrix: Rows,
  mayBeHalf: boolean | undefined,
  { symmetry }: Settings,
  pacer: Pacer,
  communicator: Communicator = ALONE,
): Promise<Half | undefined> {
  const inDoubt =
    anywhere(communicator, mayBeHalf === true) && symmetry === 'auto' && shapeOf(matrix).rows === matrix.cols
  return inDoubt ? findHalf(matrix, ['symmetric', 'hermitian'], pacer, communicator) : undefined
}

/** Refuses a matrix that has a `doubtfulHalf`. */
export async function refuseHalf(
  matrix: Rows,
  mayBeHalf: boolean | undefined,
  source: string,
  settings: Settings,
  pacer: Pacer,
  communicator?: Communicator,
): Promise<void> {
  const half = await doubtfulHalf(matrix, mayBeHalf, settings, pacer, communicator)
  if (!half) return
  const { side, blockSize } = half
  const shape = blockSize === 1 ? 'triangular' : `block triangular, in ${blockSize} × ${blockSize} blocks`
  const mirrors = matrix.field === 'real' ? 'symmetric' : 'symmetric or --symmetry hermitian'
  throw errorAt(
    inputPlace(source),
    `the matrix is ${side} ${shape}, and this format cannot say whether that is half of a symmetric one. ` +
      `If it is, give --symmetry ${mirrors}; if it is the whole matrix, --symmetry general.`,
  )
}

function shapeOf({ partition, rows, cols }: Rows): Pick<CsrMatrix, 'rows' | 'cols'> {
  return { rows: partition?.rows ?? rows, cols }
}
