import { locate } from '../sparse/search.js'
import { mirrorTriangle, storeDiagonal } from '../sparse/transforms.js'
import { type CsrMatrix, widthOf } from '../sparse/types.js'
import { incompleteFactor } from './incomplete.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = LLᴴ, kept as L·D·Lᴴ to spare the square roots, equal to A on the pattern of A's lower triangle. */
export async function ic0(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const matrix = await storeDiagonal(await lowerMirrored(context), context.analysis.missingDiagonals, context.pacer)
  return incompleteFactor('ic0', matrix, mendableIc0(context), context)
}

/** The exactly Hermitian matrix that A's lower triangle stands for. */
export async function lowerMirrored({ host, analysis, pacer }: PreconditionerContext): Promise<CsrMatrix> {
  return analysis.symmetry.exact ? host : mirrorTriangle(host, 'lower', 'hermitian', pacer)
}

/** A shift can mend a row only if its diagonal is positive. */
export function mendableIc0({ host, scale }: PreconditionerContext): (row: number) => boolean {
  return (row) => {
    const k = locate(host, row, row)
    return k >= 0 && scale * host.values[widthOf(host.field) * k] > 0
  }
}
