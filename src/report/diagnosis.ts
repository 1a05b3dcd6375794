// Why a solve fell short, and what to try.

import { isComplete, type Method } from '../auto/choices.js'
import type { NullSpace } from '../engine/null-space.js'
import type { Built } from '../engine/preconditioner-cache.js'
import { isAtFloor, SOUND } from '../engine/rounding-floor.js'
import type { Result } from '../engine/solve-rhs.js'
import type { Settings, SolvePrecision } from '../options/schema.js'
import { PRECONDITIONERS } from '../preconditioners/index.js'
import type { BadPivot } from '../preconditioners/preconditioner.js'
import { SOLVERS } from '../solvers/index.js'
import type { Analysis } from '../sparse/analysis.js'
import type { FloatingParts, Part } from '../sparse/distributed/floating-parts.js'
import type { Share } from '../sparse/distributed/share.js'
import { ownRows, wholeNorm, wholeRows } from '../sparse/distributed/whole.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { inField, largestOf, magnitudeAt } from '../sparse/values.js'
import type { Reason } from './schema.js'

/** Below this, doubles lose digits. */
const UNDERFLOW = 2 ** -1022

/** How a solve ended. */
export interface Findings extends Result {
  readonly converged: boolean
  readonly floating: FloatingParts | undefined
  readonly matrix: CsrMatrix
  readonly share: Share
  readonly analysis: Analysis
  readonly nullSpace: NullSpace | undefined
  readonly settings: Settings
  readonly precision: SolvePrecision
  /** The one that the report is about, and its preconditioner. */
  readonly method: Method
  readonly built: Built | undefined
  readonly b: HostVector
}

export function brief(value: number): string {
  return value.toExponential(1)
}

/** Such as `rows 17, 41, 67 and 2 more`. */
export function nameRows(rows: readonly number[]): string {
  const shown = rows.slice(0, 3).map((row) => row + 1)
  const more = rows.length > shown.length ? ` and ${rows.length - shown.length} more` : ''
  return `${rows.length === 1 ? 'row' : 'rows'} ${shown.join(', ')}${more}`
}

/** Such as `the parts that start at rows 1, 121, 193`, or `the part of 12 rows that starts at row 169`. */
export function nameParts(parts: readonly Part[]): string {
  const rows = nameRows(parts.map(({ firstRow }) => firstRow))
  return parts.length === 1
    ? `the part of ${parts[0].rows} rows that starts at ${rows}`
    : `the parts that start at ${rows}`
}

/** Whether the matrix is one floating part, empty rows aside. */
export function floatsWhole({ floating, analysis }: Findings): boolean {
  return floating?.parts.length === 1 && floating.parts[0].rows + analysis.emptyRows.length >= analysis.rows
}

function describeAsymmetry({ matrix, analysis }: Findings): string | undefined {
  if (!analysis.symmetry.asymmetry) return undefined
  const [i, j] = [analysis.symmetry.asymmetry.row + 1, analysis.symmetry.asymmetry.column + 1]
  return matrix.field === 'real'
    ? `this one is not symmetric: entry (${i}, ${j}) differs from (${j}, ${i})`
    : `this one is not Hermitian: entry (${i}, ${j}) is not the conjugate of (${j}, ${i})`
}

/** A real matrix is analysed as a complex one when b is complex. */
function isRealSymmetric({ matrix, analysis }: Findings): boolean {
  return matrix.field === 'real' && !analysis.symmetry.asymmetry
}

/** Whether M is A, so that what it cannot solve has no solution. */
function factoredWhole({ method, share }: Findings): boolean {
  return isComplete(method) && share.communicator.size === 1
}

/** The rows that a complete factor has shown to be combinations of the others, empty ones aside. */
export function dependentRows({ method, built, analysis }: Findings): number[] {
  if (!built || !('apply' in built) || !isComplete(method)) return []
  const empty = new Set(analysis.emptyRows)
  return (built.dependentRows ?? []).filter((row) => !empty.has(row)).sort((a, b) => a - b)
}

/** A sentence on the method being meant for a symmetry that this matrix lacks. */
export function wrongMethod(findings: Findings): string | undefined {
  const { solver, precond } = findings.method
  if (SOLVERS[solver].symmetric && findings.analysis.symmetry.kind !== 'symmetric' && !isRealSymmetric(findings)) {
    return `${solver.toUpperCase()} needs a matrix that equals its transpose, and this one does not. Use --solver gmres.`
  }
  const asymmetry = describeAsymmetry(findings)
  const name = SOLVERS[solver].hermitian ? solver : PRECONDITIONERS[precond].hermitian && precond
  if (!asymmetry || !name) return undefined
  const needs = `${name.toUpperCase()} needs a symmetric or Hermitian ${name === 'minres' ? '' : 'positive definite '}matrix`
  return `${needs}, and ${asymmetry}. Use --solver gmres --precond ilu0.`
}

/** Why a solve did not converge, and what to try. It may know a better reason than the one that stopped the method. */
export function diagnose(reason: Reason, findings: Findings): { reason: Reason; message: string } {
  const resume = findings.outcomes.some(({ gained }) => gained) ? ' Give the best x as --x0 to go on.' : ''
  if (reason === 'interrupted') return { reason, message: `Interrupted.${resume}` }
  if (reason === 'time-limit') return { reason, message: `The time limit was reached.${resume}` }

  const { analysis, rhsNorm } = findings
  const outside = explainOutside(findings)
  if (outside) return { reason: 'inconsistent', message: outside }
  if (Math.max(wholeNorm(findings.share, findings.x.values), rhsNorm / analysis.infinityNorm) < UNDERFLOW) {
    return { reason, message: 'x is so small that it does not fit double precision. Rescale the system.' }
  }
  const { built } = findings
  if (built && 'unsuited' in built) return { reason, message: `${built.unsuited} Try --precond auto.` }
  if (built && 'badRow' in built) return { reason, message: explainPivot(built, findings) }
  const verdict = findings.confirmation?.verdict
  if (verdict === 'singular' && findings.best.plain > findings.target) {
    return { reason: 'inconsistent', message: outsideRange(findings) }
  }
  const floor = roundingFloor(reason, findings)
  const stuck =
    (reason === 'stagnation' || reason === 'breakdown') &&
    !(floor && (verdict === 'confirmed' || findings.best.plain < SOUND))
  if (stuck && provesSingular(findings)) return { reason: 'inconsistent', message: outsideRange(findings) }
  return { reason, message: floor ?? wrongMethod(findings) ?? explainStop(reason, findings) }
}

/** Says so if a part of b is known to be out of reach. */
function explainOutside(findings: Findings): string | undefined {
  const { analysis, share, b, rhsNorm, target, outside, settings, nullSpace, floating } = findings
  if (settings.projectRhs || !(outside > target)) return undefined
  const loaded = ownRows(share, analysis.emptyRows).filter((row) => magnitudeAt(b, row) > 0)
  if (
    !nullSpace?.twoSided ||
    wholeNorm(
      share,
      Float64Array.from(loaded, (row) => magnitudeAt(b, row)),
    ) >
      target * rhsNorm
  ) {
    return `There is no solution: A is empty in ${nameRows(wholeRows(share, loaded))}, but b is not. Constrain those unknowns, or take the load off them.`
  }
  const advice = `but ${brief(outside)} of it is left over. Balance b, or give --project-rhs to solve for the rest.`
  const rigid = nullSpace.dimension > (floating?.parts.length ?? Number.POSITIVE_INFINITY)
  const balanced =
    nullSpace.origin === 'given'
      ? 'be orthogonal to its null space'
      : rigid
        ? 'have no net force or moment'
        : 'sum to zero'
  if (!floating || floatsWhole(findings)) return `There is no solution: A is singular, so b must ${balanced}, ${advice}`
  const sizes = nullSpace.sizesIn(inField(b, findings.x.field).values)
  const least = Math.min(target * rhsNorm, largestOf(Float64Array.from(sizes)) / 2)
  const unbalanced = floating.parts.filter((_, at) => sizes[at] >= least)
  return `There is no solution: A falls into unconnected parts, and nothing holds ${nameParts(unbalanced)}. b must ${balanced} ${unbalanced.length > 1 ? 'in each' : 'there'}, ${advice}`
}

/** Whether even a complete factor could not solve a matrix that is known to be singular. */
function provesSingular(findings: Findings): boolean {
  const { nullSpace, best, target } = findings
  return factoredWhole(findings) && best.plain > target && (dependentRows(findings).length > 0 || !!nullSpace)
}

function outsideRange(findings: Findings): string {
  const dependent = dependentRows(findings)
  const seen = dependent.length > 0 ? `the other rows leave nothing of ${nameRows(dependent)}` : 'it has a null space'
  const method = factoredWhole(findings) ? 'even a complete factor' : 'the best x'
  return (
    `A is singular (${seen}), and b seems to be outside its range, as ${method} leaves a ` +
    `residual of ${brief(findings.best.plain)}. Look for a missing constraint or a repeated equation.`
  )
}

function explainPivot({ badRow, shift }: BadPivot, findings: Findings): string {
  const { method, analysis, settings } = findings
  if (method.precond === 'jacobi') {
    return `The diagonal block of row ${badRow + 1} is singular, so block Jacobi cannot invert it. Try --block-size 1.`
  }
  const definite =
    PRECONDITIONERS[method.precond].hermitian ||
    (SOLVERS[method.solver].hermitian && ['iluk', 'ilut'].includes(method.precond))
  const kind = definite ? 'a pivot that is not positive' : 'a zero pivot'
  const met = `${method.precond.toUpperCase()} met ${kind} in row ${badRow + 1}`
  if (method.scale !== 'matching' && analysis.zeroDiagonals.includes(badRow)) {
    const advice = 'Try --solver gmres with --scale matching, which fills the diagonal, or with --precond ilut.'
    return `${met}, whose diagonal entry is zero, so no shift can mend it. ${advice}`
  }
  if (settings.shift !== 'auto' && method.precond !== 'fsai') return `${met} with --shift ${shift}. Try --shift auto.`
  if (!definite) return `${met}, whatever the shift. Try --precond ilut, which pivots.`
  return `${met}, so the matrix is not positive definite. Use --solver gmres --precond ilu0.`
}

/** Says so if the residual is as small as the rounding of x, or of the inner solves, lets it be. */
function roundingFloor(reason: Reason, findings: Findings): string | undefined {
  const { best, target } = findings
  if (reason === 'non-finite' || best.plain <= target) return undefined
  const precision = findings.precision === 'single' ? 'single' : 'double'
  if (!isAtFloor(best, 'plain')) {
    const stalled = findings.precision === 'mixed' && reason !== 'max-iter' && findings.drifted
    return stalled
      ? `The residual stopped at ${brief(best.plain)}: the matrix is too ill-conditioned for inner solves in ` +
          'single precision. Use --precision double.'
      : undefined
  }
  const reachable = `--rtol 1e${Math.ceil(Math.log10(best.plain))}`
  const advice = precision === 'single' ? `--precision double, or ${reachable}` : reachable
  return (
    `The residual stopped at ${brief(best.plain)}, and ${precision} precision allows no better: rounding x alone ` +
    `can leave up to ${brief(best.floor?.plain ?? 0)}. ` +
    (best.plain < 0.01 ? `Use ${advice}.` : 'The matrix is singular to that precision, or nearly so.')
  )
}

function strongerFlags({ solver, precond, dropTol }: Method): string {
  const { hermitian } = SOLVERS[solver]
  if (dropTol !== undefined) return '--drop-tol 0 for a complete factor, which may take long'
  if (!PRECONDITIONERS[precond].sweeps) return `--precond ${hermitian ? 'ic0' : 'ilu0'}`
  return `--precond ilut --reorder amd${hermitian ? '' : ' --scale matching'}`
}

function explainStop(reason: Reason, findings: Findings): string {
  const { method, settings, precision, best, target, outcomes } = findings
  const { solver } = method
  const name = solver.toUpperCase()
  const stronger = [
    SOLVERS[solver].restarts && 'a larger --restart',
    !isComplete(method) && strongerFlags(method),
    precision !== 'double' && '--precision double',
    findings.share.communicator.size > 1 &&
      PRECONDITIONERS[method.precond].sweeps &&
      'fewer ranks, as each factors only its own block',
  ].filter(Boolean)
  const suggest = (...first: string[]): string => `Try ${[...first, ...stronger].join(', or ') || 'a larger --rtol'}.`
  const reached =
    best.plain <= target ? `a scaled residual of ${brief(best.scaled)}` : `a residual of ${brief(best.plain)}`

  if (reason === 'stagnation' && outcomes.length > 1) {
    const memory = outcomes.findLast(({ refusal }) => refusal)?.refusal?.message
    const cause = factoredWhole(findings)
      ? 'Even a complete factor did no better, so the matrix is singular to this precision, or nearly so.'
      : `${memory ? `One ran out of memory: ${memory} ` : ''}${suggest()}`
    return `No method got past ${reached}. ${cause}`
  }
  switch (reason) {
    case 'max-iter':
      return `${name} reached ${reached} in ${settings.maxIter} steps. ${suggest('a larger --max-iter')}`
    case 'indefinite':
      if (solver === 'minres')
        return 'MINRES needs a positive definite preconditioner. Use --precond none --scale ruiz, or --solver gmres.'
      return `${name} needs a positive definite matrix and preconditioner, and found that one is not. Use --solver gmres.`
    case 'breakdown':
      if (solver === 'bicgstab' || solver === 'cocg') return `${name} broke down at ${reached}. Try --solver gmres.`
      return `${name} broke down at ${reached}: the matrix is singular, and b may be outside its range.`
    case 'non-finite':
      return `The numbers outgrew ${precision === 'double' ? precision : 'single'} precision: either x does not fit it, or the preconditioner is unstable. Rescale the system, or try another --precond.`
    case 'divergence':
      return `${name} diverged: the matrix may be singular, and b outside its range. ${suggest('--solver gmres')}`
    default:
      return `${name} stopped gaining at ${reached}. ${suggest('another --precond')}`
  }
}
