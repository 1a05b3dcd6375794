import { diagonalBlocks } from '../sparse/blocks.js'
import { widthOf } from '../sparse/types.js'
import { magnitudeAt } from '../sparse/values.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = diag(A), with 1 in place of a zero. */
export async function jacobi(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  if (context.blocks) return blockJacobi(context.blocks.size, context)
  const { backend, scope, space } = context
  const diagonal = backend.vector(scope, space)
  backend.write(inverseDiagonal(context), diagonal)
  return { diagonal, apply: (r, z) => backend.pointwise(diagonal, r, z) }
}

export function inverseDiagonal({ space, host, scale, analysis }: PreconditionerContext): Float64Array {
  const entries = { field: host.field, values: analysis.diagonal }
  const width = widthOf(entries.field)
  const inverse = new Float64Array(entries.values.length)
  for (let row = 0; row < space.length; row++) {
    // 1/d = (d̄/|d|)/|d|, with no square to overflow.
    const size = magnitudeAt(entries, row)
    const scaledSize = scale * (size || 1)
    inverse[width * row] = (size ? entries.values[width * row] / size : 1) / scaledSize
    if (width === 2 && size) inverse[2 * row + 1] = -entries.values[2 * row + 1] / size / scaledSize
  }
  return inverse
}

/** M = the diagonal blocks of A, which are their own exact factor. */
async function blockJacobi(size: number, context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { backend, scope, space, host, scale, pacer } = context
  const source = { staged: await context.staged(), scale, hermitian: false, blocks: diagonalBlocks(host, size) }
  const factor = await backend.analyse(scope, source, 'ilu0', space.type, pacer)
  const badRow = await backend.factorize(source, 0, factor, pacer)
  return badRow === undefined ? { apply: (r, z) => backend.solveFactor(factor, r, z) } : { badRow, shift: 0 }
}
