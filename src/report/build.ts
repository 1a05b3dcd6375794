// From the engine's facts to the report of them.
import { blockSizeOf, isAutomatic, type Method } from '../auto/choices.js'
import type { Attempt } from '../engine/attempts.js'
import type { SolveFacts } from '../engine/prepared-system.js'
import { errorAgainst, type RightHandSide } from '../inputs/rhs.js'
import { flagName } from '../options/command-line.js'
import { DEFAULT_RESTART, rtolOf, type Settings } from '../options/schema.js'
import { PRECONDITIONERS, parametersOf } from '../preconditioners/index.js'
import type { Seconds } from '../runtime/stopwatch.js'
import { SOLVERS } from '../solvers/index.js'
import { combine, type PartReport } from './combine.js'
import { diagnose } from './diagnosis.js'
import { type Findings, findingsOf } from './findings.js'
import { type MethodReport, matrixReportOf, type Report, VERSIONS, type Warning } from './schema.js'
import { warningsFor } from './warnings.js'

/** What the caller knows of a solve, and the engine does not. */
export interface Circumstances {
  readonly source: string
  readonly columns: readonly RightHandSide[]
  readonly seconds: Seconds
  /** Under MPI: how many there were. */
  readonly ranks?: number
  readonly replaced?: string
  /** Those that came up before the solve, and after it. */
  readonly warnings?: { readonly before: readonly Warning[]; readonly after: readonly Warning[] }
}

/** Takes the facts of each column of b. Under MPI, every rank that has rows must call it. */
export function buildReport(facts: readonly SolveFacts[], circumstances: Circumstances): Report {
  const { source, columns, seconds, ranks, replaced, warnings: { before = [], after = [] } = {} } = circumstances
  const [{ matrix, passedOver }] = facts
  const { rows } = matrix.share.partition
  const parts = facts.map((each, at) => partOf(findingsOf(each), columns[at]))
  const { method, warnings, ...rest } = parts.length === 1 ? parts[0] : combine(parts, hasProgressed(facts))
  const gpus = passedOver.map(({ device, error }) => ({
    code: 'gpu-unused',
    message: `${device.name} was passed over. ${error.message}`,
  }))
  return {
    ...VERSIONS,
    ...rest,
    matrix: {
      ...matrixReportOf(source, matrix.share.block, matrix.analysis.symmetry),
      rows,
      cols: rows,
      nonzeros: matrix.share.entries,
    },
    method: { ...method, ...(ranks && { ranks }) },
    seconds,
    ...(replaced && { replaced }),
    warnings: [...before, ...gpus, ...warnings, ...after],
  }
}

/** Whether any column of x is better than what it started as. */
export function hasProgressed(facts: readonly SolveFacts[]): boolean {
  return facts.some(({ tried }) => tried.some(({ gained }) => gained))
}

function partOf(findings: Findings, rhs: RightHandSide): PartReport {
  const { x, tried, best, success, converged, rhsNorm, confirmation, settings, attempt, matrix } = findings
  const { name: backend, device, threads } = matrix.backends.main
  const { entries, single, multigrid, schur } = attempt?.facts ?? {}
  const method = {
    ...methodReportOf(findings.method, attempt),
    ...{ backend, device, threads, precision: findings.precision },
    blockSize: blockSizeOf(findings.method, matrix.block, settings),
    ...(entries !== undefined && { factorEntries: entries }),
    ...(single && { factorPrecision: 'single' as const }),
    transpose: settings.transpose,
  }
  const attempts = (isAutomatic(settings) ? tried : []).map((each) => ({
    ...methodReportOf(each.method, each),
    why: each.method.why,
    reason: (each === attempt && success) || each.ending,
    iterations: each.iterations,
    relativeResidual: each.relativeResidual,
  }))
  return {
    converged,
    ...(success ? { reason: success } : diagnose(findings)),
    iterations: findings.iterations,
    relativeResidual: best.plain,
    scaledResidual: best.scaled,
    backwardError: best.backwardError,
    residualNorm: best.plain * rhsNorm,
    tolerance: success === 'rounding' ? findings.target * rhsNorm : Math.max(rtolOf(settings) * rhsNorm, settings.atol),
    ...(rhs.solution && { solutionError: errorAgainst(rhs.solution, x, matrix.share) }),
    ...(settings.estimateError && { errorEstimate: findings.errorEstimate ?? Number.NaN }),
    ...(confirmation && {
      confirmation: { confirmed: confirmation.verdict === 'confirmed', iterations: findings.confirmingSteps },
    }),
    rhs: { source: rhs.source, norm: rhsNorm, field: x.field },
    method,
    ...(multigrid && { multigrid }),
    ...(schur && { schur }),
    attempts,
    ...(isAutomatic(settings) && converged && attempt && { flags: flagsFor(method, findings) }),
    ...(findings.rebuildPays !== undefined && { rebuildPays: findings.rebuildPays }),
    warnings: warningsFor(findings),
  }
}

function methodReportOf(method: Method, attempt: Attempt | undefined): MethodReport {
  const { solver, precond, scale, parameters, restart } = method
  const { reorder = method.reorder, factor } = attempt?.facts ?? {}
  const outcome = attempt?.facts ?? attempt?.failure
  const shift = (outcome && 'shift' in outcome && outcome.shift) || 0
  return {
    solver,
    precond,
    reorder,
    scale,
    shift,
    ...(SOLVERS[solver].restarts && { restart }),
    ...parameters,
    ...(factor && { factor }),
  }
}

/** What, added to the same command, runs the quickest method at once. */
function flagsFor(winner: Report['method'], findings: Findings): string[] {
  const { quicker, settings, scaledSteps, confirmation } = findings
  const { solver, precond, reorder, scale, parameters, restart } = quicker ?? findings.method
  const { blockSize, shift } = quicker ? { blockSize: 1, shift: 0 } : winner
  const builder = PRECONDITIONERS[precond]
  const usual = parametersOf(builder)
  const tuned = Object.entries(parameters).filter(
    ([name, value]) => value !== usual[name] && settings[name as keyof Settings] === undefined,
  )
  // A method that is named in full is not confirmed, so one that had to correct x is left half named.
  const corrected = confirmation?.misled
  const chosen = {
    solver: settings.solver === 'auto' && !corrected && solver,
    precond: settings.precond === 'auto' && !(corrected && settings.solver !== 'auto') && precond,
    scale: settings.scale === 'auto' && scale !== 'none' && scale,
    reorder: settings.reorder === 'auto' && reorder !== 'none' && reorder,
    restart: settings.restart === undefined && SOLVERS[solver].restarts && restart !== DEFAULT_RESTART && restart,
    blockSize: settings.blockSize === 'auto' && blockSize > 1 && !builder.identity && blockSize,
    shift: settings.shift === 'auto' && shift > 0 && shift,
    ...Object.fromEntries(tuned),
    norm: settings.norm === 'auto' && scaledSteps && 'scaled',
  }
  return Object.entries(chosen).flatMap(([name, value]) =>
    value === false ? [] : [`--${flagName(name)}`, String(value)],
  )
}
