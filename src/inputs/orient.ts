import { errorAt, inputPlace } from '../formats/index.js'
import type { Settings } from '../options/schema.js'
import type { Communicator } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { triangleOf } from '../sparse/analysis.js'
import { findHalf, type Half } from '../sparse/halves.js'
import { mirrorTriangle, transpose } from '../sparse/transforms.js'
import type { CsrMatrix, Mirror } from '../sparse/types.js'

/** The matrix to solve with: the one given, checked for shape, then mirrored and transposed as the settings ask. */
export async function orient(given: CsrMatrix, name: string, settings: Settings, pacer: Pacer): Promise<CsrMatrix> {
  requireSquare(given, name)
  const matrix = await mirrorAsAsked(given, name, settings, pacer)
  return settings.transpose === 'none' ? matrix : transpose(matrix, settings.transpose === 'conjugate', pacer)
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
  matrix: CsrMatrix,
  name: string,
  { symmetry }: Settings,
  pacer: Pacer,
): Promise<CsrMatrix> {
  if (symmetry === 'auto' || symmetry === 'general') return matrix
  if (matrix.rows !== matrix.cols) throw notMirrored(name, symmetry, `is ${matrix.rows} × ${matrix.cols}`)
  const triangle = (await findHalf(matrix, [symmetry], pacer))?.side ?? triangleOf(matrix)
  const mirrored = await mirrorTriangle(matrix, triangle ?? 'lower', symmetry, pacer)
  if (triangle || sameEntries(mirrored, matrix)) return mirrored
  throw notMirrored(name, symmetry)
}

/** The half that a matrix may be, if neither its file nor the settings say. */
export async function doubtfulHalf(
  matrix: CsrMatrix,
  { symmetry }: Settings,
  pacer: Pacer,
  communicator?: Communicator,
): Promise<Half | undefined> {
  return symmetry === 'auto' ? findHalf(matrix, ['symmetric', 'hermitian'], pacer, communicator) : undefined
}

export function halfOrWhole(source: string, { field }: CsrMatrix, { side, blockSize }: Half): KrylovError {
  const shape = blockSize === 1 ? 'triangular' : `block triangular, in ${blockSize} × ${blockSize} blocks`
  const mirrors = field === 'real' ? 'symmetric' : 'symmetric or --symmetry hermitian'
  return errorAt(
    inputPlace(source),
    `the matrix is ${side} ${shape}, and this format cannot say whether that is half of a symmetric one. ` +
      `If it is, give --symmetry ${mirrors}; if it is the whole matrix, --symmetry general.`,
  )
}

export function notMirrored(
  name: string,
  symmetry: Mirror,
  fault = `has entries on both sides of its diagonal and is not ${symmetry}`,
): KrylovError {
  return new KrylovError('bad-option', `${name} ${fault}, so it cannot be mirrored.`)
}

export function sameEntries(a: CsrMatrix, b: CsrMatrix): boolean {
  return (['rowPtr', 'colIdx', 'values'] as const).every(
    (array) =>
      a[array].length === b[array].length && a[array].every((entry: number, k: number) => entry === b[array][k]),
  )
}
