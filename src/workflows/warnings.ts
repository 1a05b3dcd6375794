// What deserves a warning, whether or not the solve converged.
import { DIRECT_ROWS } from '../preconditioners/amg/hierarchy.js'
import { triangleOf } from '../sparse/analysis.js'
import { brief, dependentRows, type Findings, nameRows, wrongMethod } from './diagnosis.js'
import type { Warning } from './report.js'

/** A scaled residual this many times the tolerance means that some rows are far from solved. */
const BADLY_SCALED = 1000
/** An error deserves a warning if it is above both: a size that could matter, and this many times the tolerance. */
const FAR_OFF = { hint: 1e-4, estimate: 1e-3, timesTolerance: 100 }

export function warningsFor(findings: Findings): Warning[] {
  const { analysis, settings, method, outside } = findings
  const { emptyRows, zeroDiagonals } = analysis
  const dependent = dependentRows(findings)
  const multigrid = findings.built && 'apply' in findings.built ? findings.built.multigrid : undefined
  const messages = {
    triangular:
      triangleOf(findings.matrix) &&
      settings.symmetry === 'auto' &&
      `The matrix is triangular, and was solved as stored. If it is half of a symmetric one, give --symmetry symmetric.`,
    'empty-rows': emptyRows.length > 0 && `The matrix is empty in ${nameRows(emptyRows)}, so it is singular.`,
    'null-space':
      findings.nullSpace?.origin === 'detected' &&
      'Every row sums to zero, so the matrix is singular, with the constants in its null space. x has a mean of zero.',
    singular:
      dependent.length > 0 &&
      !findings.nullSpace &&
      findings.converged &&
      `The matrix is singular to double precision: the others leave nothing of ${nameRows(dependent)}. x is one of many solutions.`,
    'rhs-projected':
      settings.projectRhs && outside > 0 && `${brief(outside)} of b was outside the range of A, and was taken out.`,
    'zero-diagonal':
      method.precond === 'jacobi' &&
      method.scale !== 'matching' &&
      (settings.blockSize === 'auto' || settings.blockSize === 1) &&
      zeroDiagonals.length > 0 &&
      `The diagonal is zero in ${nameRows(zeroDiagonals)}; Jacobi takes 1 there.`,
    'not-coarsened':
      multigrid?.levels.length === 1 &&
      multigrid.levels[0].rows > DIRECT_ROWS &&
      'This matrix does not coarsen, as its diagonal dominates every row. AMG only smooths it; --precond jacobi is cheaper.',
    'not-symmetric': wrongMethod(findings),
    'badly-scaled': badlyScaled(findings),
    'ill-conditioned': !badlyScaled(findings) && farOff(findings),
  }
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []))
}

function badlyScaled({ best, target, settings }: Findings): string | undefined {
  if (!(best.scaled > BADLY_SCALED * target)) return undefined
  const seen = `With rows scaled alike the residual is ${brief(best.scaled)}`
  const advice = settings.norm === 'scaled' ? '' : ' Try --norm scaled.'
  return best.plain <= target
    ? `${seen}: a few large rows hide the rest, and x may be far off there.${advice}`
    : `${seen}.`
}

function farOff({ converged, errorHint = 0, errorEstimate, target, settings }: Findings): string | undefined {
  const [error, least] = errorEstimate === undefined ? [errorHint, FAR_OFF.hint] : [errorEstimate, FAR_OFF.estimate]
  if (!converged || !(error > Math.max(least, FAR_OFF.timesTolerance * target))) return undefined
  const size = errorEstimate === undefined ? `may be off by ${brief(error)} or more` : `is off by about ${brief(error)}`
  const advice = settings.estimateError ? '' : ' --estimate-error measures it.'
  return `The residual is small, but x ${size} of its norm: the matrix is ill-conditioned. A smaller --rtol may help.${advice}`
}
