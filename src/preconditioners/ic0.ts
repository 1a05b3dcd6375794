import { mirrorTriangle, storeDiagonal } from '../sparse/transforms.js'
import { widthOf } from '../sparse/types.js'
import { incompleteFactor } from './incomplete.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = LLᴴ, kept as L·D·Lᴴ to spare the square roots, equal to A on the pattern of A's lower triangle. */
export async function ic0(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { host, scale, analysis, pacer } = context
  const mirrored = analysis.symmetry.exact ? host : await mirrorTriangle(host, 'lower', 'hermitian', pacer)
  const matrix = await storeDiagonal(mirrored, analysis.missingDiagonals, pacer)
  const hasPositiveDiagonal = (row: number): boolean => scale * analysis.diagonal[widthOf(host.field) * row] > 0
  return incompleteFactor('ic0', matrix, hasPositiveDiagonal, context)
}
