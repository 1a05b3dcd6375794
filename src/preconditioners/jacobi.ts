import { factorOperator } from '../operators/factor.js'
import { operatorOn } from '../operators/operator.js'
import type { Pacer } from '../runtime/pacer.js'
import { diagonalBlocks } from '../sparse/blocks.js'
import { type BuildContext, type Builder, costOf, type Factored, type Plan } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'

/** M = diag(A), with 1 in place of a zero, or the diagonal blocks of A. Those are another method, so they must be asked for. */
export const jacobi: Builder = {
  diagonal: true,
  blocks: 'asked',
  async analyse(A, { inBlocks }, context) {
    return inBlocks ? analyseBlocks(A, context) : { cost: costOf(A.host, A.host.rows), factor: invertDiagonal }
  },
}

async function invertDiagonal(A: SetupMatrix, { backend, scope, pacer }: BuildContext): Promise<Factored> {
  const diagonal = backend.vector(scope, A.space)
  await A.invertDiagonal(diagonal, pacer)
  const M = { ...operatorOn(A.space, (r, z) => backend.pointwise(diagonal, r, z)), diagonal }
  return { ok: true, M, facts: { oneForZero: true } }
}

/** The diagonal blocks are their own exact factor. */
async function analyseBlocks(analysed: SetupMatrix, { backend, scope, pacer }: BuildContext): Promise<Plan> {
  const { host, blockSize } = analysed
  const blocks = diagonalBlocks(host, blockSize)
  const sourceOf = (A: SetupMatrix, pacer: Pacer) =>
    A.staged(pacer).then((staged) => ({ staged, scale: A.scale, hermitian: false, blocks }))
  const factor = await backend.analyse(scope, await sourceOf(analysed, pacer), 'ilu0', analysed.space.type, pacer)
  return {
    cost: costOf(host, blockSize * host.rows),
    async factor(A, { pacer }) {
      const badRow = await backend.factorize(await sourceOf(A, pacer), 0, factor, pacer)
      if (badRow !== undefined) return { ok: false, why: { badRow, needs: 'regular block' } }
      return { ok: true, M: factorOperator(backend, factor), facts: {} }
    },
  }
}
