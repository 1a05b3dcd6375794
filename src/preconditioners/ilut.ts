import * as z from 'zod'
import { uploadFactor } from '../operators/factor.js'
import { undoing } from '../operators/permutation.js'
import { withShift } from './incomplete.js'
import { type BuildContext, type Builder, costOf, type Factored, type Needs } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'
import { thresholdCholesky } from './threshold/cholesky.js'
import { thresholdLu } from './threshold/lu.js'
import type { Thresholds } from './threshold/thresholds.js'

const DEFAULTS = { dropTol: 1e-3, fillFactor: 10 }

type Request = Thresholds & Pick<Needs, 'shift'>

/** M = LU but for the entries that are small or too many. For a solver that needs M definite, M = LLᴴ likewise. */
export const ilut = {
  sweeps: true,
  definiteForm: true,
  parameters: {
    dropTol: {
      schema: z.number().min(0).max(1).optional(),
      placeholder: 'TOL',
      summary: `ilut drops entries below TOL times their row. With 0 it is the same as direct. [default: ${DEFAULTS.dropTol}]`,
    },
    fillFactor: {
      schema: z.number().min(1).optional(),
      placeholder: 'F',
      summary: `ilut keeps at most F times the entries of A. [default: ${DEFAULTS.fillFactor}, or all with --drop-tol 0]`,
    },
  },
  settle(given, suggested) {
    const dropTol = given.dropTol ?? suggested.dropTol ?? DEFAULTS.dropTol
    const fillFactor = given.fillFactor ?? (dropTol > 0 ? (suggested.fillFactor ?? DEFAULTS.fillFactor) : undefined)
    return { dropTol, ...(fillFactor !== undefined && { fillFactor }) }
  },
  async analyse(A, { dropTol, fillFactor = Number.POSITIVE_INFINITY, definite, shift }, context) {
    const request = { dropTol, fillFactor, mostEntries: context.budget, shift }
    return {
      cost: costOf(A.host, Math.min(context.budget, fillFactor * A.host.colIdx.length)),
      factor: (B, context) => (definite ? cholesky : pivoted)(B, { ...request, mostWork: context.mostWork }, context),
    }
  },
} satisfies Builder<{ dropTol: number; fillFactor?: number }>

async function pivoted(A: SetupMatrix, request: Request, context: BuildContext): Promise<Factored> {
  const shift = request.shift === 'auto' ? 0 : request.shift
  const [{ host, scale }, { pacer }] = [A, context]
  const { factor, rowOrder, columnOrder, dependentRows } = await thresholdLu(host, scale, shift, request, pacer)
  if (dependentRows.length > 0 && request.shift === 0)
    return { ok: false, why: { badRow: dependentRows[0], needs: 'nonzero', shift } }

  const sweeps = await uploadFactor(factor, A.space.type, context)
  const unmoved = rowOrder.every((row, at) => row === at && columnOrder[at] === at)
  const M = unmoved
    ? sweeps
    : await undoing({ rows: { order: rowOrder }, columns: { order: columnOrder } }, sweeps, context)
  return { ok: true, M, facts: { entries: factor.colIdx.length, shift, dependentRows } }
}

async function cholesky(A: SetupMatrix, request: Request, context: BuildContext): Promise<Factored> {
  // A complete factor fails only if the matrix is not definite, which no shift should hide.
  const mendable = request.dropTol > 0 && A.scale * (await A.analysis(context.pacer)).diagonalSign > 0
  const attempt = async (shift: number): Promise<Factored | number> => {
    const result = await thresholdCholesky(A.host, A.scale, shift, request, context.pacer)
    if ('badRow' in result) return result.badRow
    const { factor, dependentRows } = result
    if (dependentRows.length > 0 && request.shift === 0) return dependentRows[0]
    const M = await uploadFactor(factor, A.space.type, context)
    return { ok: true, M, facts: { entries: factor.colIdx.length, shift, dependentRows } }
  }
  return withShift(request.shift, 'positive', () => mendable, attempt)
}
