import { diagonalBlocks } from '../sparse/blocks.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = diag(A), with 1 in place of a zero. */
export async function jacobi(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  if (context.blocks) return blockJacobi(context.blocks.size, context)
  const { backend, scope, space } = context
  const diagonal = backend.vector(scope, space)
  await context.invertDiagonal(diagonal)
  return { diagonal, apply: (r, z) => backend.pointwise(diagonal, r, z) }
}

/** M = the diagonal blocks of A, which are their own exact factor. */
async function blockJacobi(size: number, context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { backend, scope, space, host, scale, pacer } = context
  const source = { staged: await context.staged(), scale, hermitian: false, blocks: diagonalBlocks(host, size) }
  const factor = await backend.analyse(scope, source, 'ilu0', space.type, pacer)
  const badRow = await backend.factorize(source, 0, factor, pacer)
  return badRow === undefined ? { apply: (r, z) => backend.solveFactor(factor, r, z) } : { badRow, shift: 0 }
}
