// What the report tells people: why a solve fell short and what to try, and what deserves a warning.
import { PRECONDITIONERS } from '../preconditioners/index.js'
import type { BadPivot } from '../preconditioners/preconditioner.js'
import { SOLVERS } from '../solvers/index.js'
import { type Analysis, triangleOf } from '../sparse/analysis.js'
import { multiplyMagnitudes } from '../sparse/product.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { magnitudeAt, norm2 } from '../sparse/values.js'
import type { Settings, SolvePrecision } from './options.js'
import type { Method } from './plan.js'
import type { Reason, Warning } from './report.js'
import type { Residual } from './solution.js'

/** A scaled residual this many times the tolerance means that some rows are far from solved. */
const BADLY_SCALED = 1000
/** A residual within this many times ε·‖|A||x|‖ is as small as rounding lets it be. */
const NEAR_FLOOR = 4
const EPSILON = { single: 2 ** -23, double: 2 ** -52 }
/** Below this, doubles lose digits. */
const UNDERFLOW = 2 ** -1022

/** How a solve ended. */
export interface Findings {
  readonly matrix: CsrMatrix
  readonly analysis: Analysis
  readonly settings: Settings
  readonly precision: SolvePrecision
  readonly method: Method
  readonly badPivot: BadPivot | undefined
  /** Why the preconditioner could not be built, if not for a pivot. */
  readonly unsuited?: string
  readonly b: HostVector
  readonly x: HostVector
  readonly residual: Residual
  /** Whether the method's own residual ended far below the true one. */
  readonly drifted: boolean
  readonly rhsNorm: number
  /** The relative tolerance in force. */
  readonly target: number
}

function brief(value: number): string {
  return value.toExponential(1)
}

/** Such as `rows 17, 41, 67 and 2 more`. */
function nameRows(rows: readonly number[]): string {
  const shown = rows.slice(0, 3).map((row) => row + 1)
  const more = rows.length > shown.length ? ` and ${rows.length - shown.length} more` : ''
  return `${rows.length === 1 ? 'row' : 'rows'} ${shown.join(', ')}${more}`
}

function describeAsymmetry({ matrix, analysis }: Findings): string | undefined {
  if (!analysis.symmetry.asymmetry) return undefined
  const [i, j] = [analysis.symmetry.asymmetry.row + 1, analysis.symmetry.asymmetry.column + 1]
  return matrix.field === 'real'
    ? `this one is not symmetric: entry (${i}, ${j}) differs from (${j}, ${i})`
    : `this one is not Hermitian: entry (${i}, ${j}) is not the conjugate of (${j}, ${i})`
}

/** A sentence on the method being meant for Hermitian matrices when this is none. */
function wrongMethod(findings: Findings): string | undefined {
  const { solver, precond } = findings.method
  const asymmetry = describeAsymmetry(findings)
  const name = SOLVERS[solver].hermitian ? solver : PRECONDITIONERS[precond].hermitian && precond
  if (!asymmetry || !name) return undefined
  const needs = `${name.toUpperCase()} needs a symmetric or Hermitian positive definite matrix`
  return `${needs}, and ${asymmetry}. Use --solver gmres --precond ilu0.`
}

/** Why a solve did not converge, and what to try. It may know a better reason than the one that stopped the method. */
export function diagnose(reason: Reason, findings: Findings): { reason: Reason; message: string } {
  const resume = 'Give the best x as --x0 to go on.'
  if (reason === 'interrupted') return { reason, message: `Interrupted. ${resume}` }
  if (reason === 'time-limit') return { reason, message: `The time limit was reached. ${resume}` }

  const { analysis, b, rhsNorm, target } = findings
  const loaded = analysis.emptyRows.filter((row) => magnitudeAt(b, row) > 0)
  if (norm2(Float64Array.from(loaded, (row) => magnitudeAt(b, row))) > target * rhsNorm) {
    return { reason: 'inconsistent', message: `There is no solution: A is empty in ${nameRows(loaded)}, but b is not.` }
  }
  if (Math.max(norm2(findings.x.values), rhsNorm / analysis.infinityNorm) < UNDERFLOW) {
    return { reason, message: 'x is so small that it does not fit double precision. Rescale the system.' }
  }
  if (findings.unsuited) return { reason, message: `${findings.unsuited} Try --precond auto.` }
  if (findings.badPivot) return { reason, message: explainPivot(findings.badPivot, findings) }
  return { reason, message: roundingFloor(reason, findings) ?? wrongMethod(findings) ?? explainStop(reason, findings) }
}

function explainPivot({ badRow, shift }: BadPivot, findings: Findings): string {
  const { method, analysis, settings } = findings
  if (method.precond === 'jacobi') {
    return `The diagonal block of row ${badRow + 1} is singular, so block Jacobi cannot invert it. Try --block-size 1.`
  }
  const kind = PRECONDITIONERS[method.precond].hermitian ? 'a pivot that is not positive' : 'a zero pivot'
  const met = `${method.precond.toUpperCase()} met ${kind} in row ${badRow + 1}`
  if (analysis.zeroDiagonals.includes(badRow)) {
    const advice = 'Reorder the rows so that the diagonal is not zero, or try --solver gmres --precond jacobi.'
    return `${met}, whose diagonal entry is zero, so no shift can mend it. ${advice}`
  }
  if (settings.shift !== 'auto') return `${met} with --shift ${shift}. Try --shift auto.`
  if (!PRECONDITIONERS[method.precond].hermitian) return `${met}, whatever the shift. Try --precond jacobi.`
  return `${met}, so the matrix is not positive definite. Use --solver gmres --precond ilu0.`
}

/** Says so if the residual is as small as the rounding of x, or of the inner solves, lets it be. */
function roundingFloor(reason: Reason, findings: Findings): string | undefined {
  const { matrix, x, residual, rhsNorm, target } = findings
  if (reason === 'non-finite' || residual.plain <= target) return undefined
  const precision = findings.precision === 'single' ? 'single' : 'double'
  // ‖|A||x|‖₂ ≤ √n·‖A‖∞‖x‖∞, so most solves that fall short are spared a pass over the matrix.
  const farAbove = residual.backwardError > NEAR_FLOOR * EPSILON[precision] * Math.sqrt(matrix.rows)
  const floor = farAbove ? 0 : (EPSILON[precision] * norm2(multiplyMagnitudes(matrix, x))) / rhsNorm
  if (!(residual.plain <= NEAR_FLOOR * floor)) {
    const stalled = findings.precision === 'mixed' && reason !== 'max-iter' && findings.drifted
    return stalled
      ? `The residual stopped at ${brief(residual.plain)}: the matrix is too ill-conditioned for inner solves in ` +
          'single precision. Use --precision double.'
      : undefined
  }
  const reachable = `--rtol 1e${Math.ceil(Math.log10(residual.plain))}`
  const advice = precision === 'single' ? `--precision double, or ${reachable}` : reachable
  return (
    `The residual stopped at ${brief(residual.plain)}, and ${precision} precision allows no better: rounding x alone ` +
    `can leave up to ${brief(floor)}. ` +
    (residual.plain < 0.01 ? `Use ${advice}.` : 'The matrix is singular to that precision, or nearly so.')
  )
}

function explainStop(reason: Reason, { method, settings, precision, residual, target }: Findings): string {
  const { solver, precond } = method
  const name = solver.toUpperCase()
  const stronger = [
    SOLVERS[solver].restarts && 'a larger --restart',
    !PRECONDITIONERS[precond].sweeps && `--precond ${SOLVERS[solver].hermitian ? 'ic0' : 'ilu0'}`,
    precision !== 'double' && '--precision double',
  ].filter(Boolean)
  const suggest = (...first: string[]): string => `Try ${[...first, ...stronger].join(', or ') || 'a larger --shift'}.`
  const reached =
    residual.plain <= target
      ? `a scaled residual of ${brief(residual.scaled)}`
      : `a residual of ${brief(residual.plain)}`

  switch (reason) {
    case 'max-iter':
      return `${name} reached ${reached} in ${settings.maxIter} steps. ${suggest('a larger --max-iter')}`
    case 'indefinite':
      return `${name} needs a positive definite matrix and preconditioner, and found that one is not. Use --solver gmres.`
    case 'breakdown':
      return `${name} broke down at ${reached}: the matrix is singular, and b may be outside its range.`
    case 'non-finite':
      return `The numbers outgrew ${precision === 'double' ? precision : 'single'} precision: either x does not fit it, or the preconditioner is unstable. Rescale the system, or try another --precond.`
    case 'divergence':
      return `${name} diverged: the matrix may be singular, and b outside its range. ${suggest('--solver gmres')}`
    default:
      return `${name} stopped gaining at ${reached}. ${suggest('another --precond')}`
  }
}

export function warningsFor(findings: Findings): Warning[] {
  const { analysis, settings, method, residual, target } = findings
  const { emptyRows, zeroDiagonals } = analysis
  const messages = {
    triangular:
      triangleOf(findings.matrix) &&
      settings.symmetry === 'auto' &&
      `The matrix is triangular, and was solved as stored. If it is half of a symmetric one, give --symmetry symmetric.`,
    'empty-rows': emptyRows.length > 0 && `The matrix is empty in ${nameRows(emptyRows)}, so it is singular.`,
    'zero-diagonal':
      method.precond === 'jacobi' &&
      (settings.blockSize === 'auto' || settings.blockSize === 1) &&
      zeroDiagonals.length > 0 &&
      `The diagonal is zero in ${nameRows(zeroDiagonals)}; Jacobi takes 1 there.`,
    'not-symmetric': wrongMethod(findings),
    'badly-scaled':
      residual.scaled > BADLY_SCALED * target &&
      (residual.plain <= target
        ? `With rows scaled alike the residual is ${brief(residual.scaled)}: a few large rows hide the rest, and x may be far off there.${settings.norm === 'scaled' ? '' : ' Try --norm scaled.'}`
        : `With rows scaled alike the residual is ${brief(residual.scaled)}.`),
  }
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []))
}
