import { givenFactor, undoing } from '../operators/factor.js'
import { withShift } from './incomplete.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'
import { thresholdCholesky } from './threshold/cholesky.js'
import { thresholdLu } from './threshold/lu.js'

/** M = LU but for the entries that are small or too many. For a solver that needs M definite, M = LLᴴ likewise. */
export function ilut(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  return context.definite ? definite(context) : pivoted(context)
}

async function pivoted(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { host, scale, tuning, mostEntries, pacer } = context
  const shift = context.shift === 'auto' ? 0 : context.shift
  const thresholds = { ...tuning, mostEntries }
  const { factor, rowOrder, columnOrder, dependentRows } = await thresholdLu(host, scale, shift, thresholds, pacer)
  if (dependentRows.length > 0 && context.shift === 0) return { badRow: dependentRows[0], shift }

  const M = { ...(await givenFactor(factor, context)), shift, dependentRows }
  const unmoved = rowOrder.every((row, at) => row === at && columnOrder[at] === at)
  return unmoved ? M : undoing({ rows: { order: rowOrder }, columns: { order: columnOrder } }, M, context)
}

function definite(context: PreconditionerContext): Promise<Preconditioner | BadPivot> {
  const { host, scale, tuning, mostEntries, analysis, pacer } = context
  // A complete factor fails only if the matrix is not definite, which no shift should hide.
  const shiftCanMend = (): boolean => tuning.dropTol > 0 && scale * analysis.diagonalSign > 0
  return withShift(context.shift, shiftCanMend, async (shift) => {
    const result = await thresholdCholesky(host, scale, shift, { ...tuning, mostEntries }, pacer)
    if ('badRow' in result) return result.badRow
    const { factor, dependentRows } = result
    if (dependentRows.length > 0 && context.shift === 0) return dependentRows[0]
    return { ...(await givenFactor(factor, context)), dependentRows }
  })
}
