import { givenFactor } from '../operators/factor.js'
import { withScope } from '../runtime/scope.js'
import { widthOf } from '../sparse/types.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = (D + ωL)·D⁻¹·(D + ωU)/(ω(2 − ω)) for A = L + D + U, which is a factor on the pattern of A. */
export async function ssor(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { backend, space, host, scale, analysis, tuning, pacer } = context
  if (analysis.zeroDiagonals.length > 0) return { badRow: analysis.zeroDiagonals[0], shift: 0 }
  const { rows, rowPtr, colIdx, values } = host
  const { omega } = tuning
  const width = widthOf(host.field)
  const inverse = await withScope(async (scratch) => {
    const vector = backend.vector(scratch, space)
    await context.invertDiagonal(vector)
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
  return givenFactor({ ...host, values: factor }, context)
}
