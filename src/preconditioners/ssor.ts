import * as z from 'zod'
import { uploadFactor } from '../operators/factor.js'
import { withScope } from '../runtime/scope.js'
import { widthOf } from '../sparse/types.js'
import { type BuildContext, type Builder, costOf, type Factored } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'

/** M = (D + ωL)·D⁻¹·(D + ωU)/(ω(2 − ω)) for A = L + D + U, which is a factor on the pattern of A. */
export const ssor = {
  sweeps: true,
  parameters: {
    omega: { schema: z.number().gt(0).lt(2).default(1), placeholder: 'W', summary: 'The relaxation of ssor.' },
  },
  analyse: async ({ host }, { omega }) => ({
    cost: costOf(host, host.colIdx.length, host.colIdx.length),
    factor: (A, context) => relaxedFactor(A, omega, context),
  }),
} satisfies Builder<{ omega: number }>

async function relaxedFactor(A: SetupMatrix, omega: number, context: BuildContext): Promise<Factored> {
  const { backend, pacer } = context
  const { space, host, scale } = A
  const [badRow] = (await A.analysis(pacer)).zeroDiagonals
  if (badRow !== undefined) return { ok: false, why: { badRow, needs: 'nonzero', shift: 0 } }
  const { rows, rowPtr, colIdx, values } = host
  const width = widthOf(host.field)
  const inverse = await withScope(async (scratch) => {
    const vector = backend.vector(scratch, space)
    await A.invertDiagonal(vector, pacer)
    return backend.download(vector)
  })
  const factor = new Float64Array(values.length)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        // An entry of L goes over the diagonal of its column, and one of U over that of its row.
        const at = width * Math.min(row, colIdx[k])
        const re = colIdx[k] === row ? omega * (2 - omega) : omega * scale * values[width * k]
        const im = colIdx[k] === row || width === 1 ? 0 : omega * scale * values[2 * k + 1]
        factor[width * k] = re * inverse[at] - (width === 1 ? 0 : im * inverse[at + 1])
        if (width === 2) factor[2 * k + 1] = re * inverse[at + 1] + im * inverse[at]
      }
    }
  })
  const M = await uploadFactor({ ...host, values: factor }, space.type, context)
  return { ok: true, M, facts: { entries: colIdx.length } }
}
