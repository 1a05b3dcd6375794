import { storeDiagonal } from '../sparse/transforms.js'
import { incompleteFactor } from './incomplete.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = LU, equal to A on A's pattern and its diagonal, and with no entries elsewhere in L or U. */
export async function ilu0(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { host, analysis, pacer } = context
  const matrix = await storeDiagonal(host, analysis.missingDiagonals, pacer)
  return incompleteFactor('ilu0', matrix, (row) => !analysis.zeroDiagonals.includes(row), context)
}
