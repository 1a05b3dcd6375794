import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { triangleOf } from '../sparse/analysis.js'
import { mirrorTriangle, transpose } from '../sparse/transforms.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { Settings } from './options.js'

/** The matrix to solve with: the one given, checked for shape, then mirrored and transposed as the settings ask. */
export async function orient(given: CsrMatrix, name: string, settings: Settings, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, cols } = given
  if (rows !== cols) {
    const hint = rows === 1 || cols === 1 ? ' It looks like a vector: the matrix comes first, then b.' : ''
    throw new KrylovError('not-square', `${name} is ${rows} × ${cols}, which is not square.${hint}`)
  }
  if (rows === 0) throw new KrylovError('bad-matrix', `${name} has no rows.`)

  const matrix = await mirrorAsAsked(given, name, settings, pacer)
  return settings.transpose === 'none' ? matrix : transpose(matrix, settings.transpose === 'conjugate', pacer)
}

/** Fills in the other triangle, if the settings name a symmetry. A matrix that has it already is left as it is. */
export async function mirrorAsAsked(
  matrix: CsrMatrix,
  name: string,
  { symmetry }: Settings,
  pacer: Pacer,
): Promise<CsrMatrix> {
  if (symmetry === 'auto' || symmetry === 'general') return matrix
  const refusal = (fault: string) => new KrylovError('bad-option', `${name} ${fault}, so it cannot be mirrored.`)
  if (matrix.rows !== matrix.cols) throw refusal(`is ${matrix.rows} × ${matrix.cols}`)
  const triangle = triangleOf(matrix)
  const mirrored = await mirrorTriangle(matrix, triangle ?? 'lower', symmetry, pacer)
  if (triangle || sameEntries(mirrored, matrix)) return mirrored
  throw refusal(`has entries on both sides of its diagonal and is not ${symmetry}`)
}

function sameEntries(a: CsrMatrix, b: CsrMatrix): boolean {
  return (['rowPtr', 'colIdx', 'values'] as const).every(
    (array) =>
      a[array].length === b[array].length && a[array].every((entry: number, k: number) => entry === b[array][k]),
  )
}
