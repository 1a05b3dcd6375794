// From what happened to the report of it.

import { isAutomatic, isComplete, type Method } from '../auto/choices.js'
import { preconditionerBlocks } from '../auto/devices.js'
import { deservesRetry } from '../auto/methods.js'
import type { Outcome } from '../engine/attempts.js'
import type { Operator } from '../engine/normalised-matrix.js'
import type { Built } from '../engine/preconditioner-cache.js'
import type { NamedMatrix, Request } from '../engine/prepared-system.js'
import type { Result } from '../engine/solve-rhs.js'
import { errorAgainst } from '../inputs/rhs.js'
import { DEFAULTS, rtolOf, type Settings } from '../options/schema.js'
import { SOLVERS } from '../solvers/index.js'
import { diagnose, type Findings } from './diagnosis.js'
import { type Attempt, describeMatrix, type Reason, type Report, SCHEMA_VERSION, VERSION } from './schema.js'
import { warningsFor } from './warnings.js'

export function writeReport(
  { matrix, source }: NamedMatrix,
  operator: Operator,
  { rhs, settings }: Request,
  result: Result,
  seconds: Report['seconds'],
): Report {
  const { analysis, share, nullSpace, hardware } = operator
  const { rows } = share.partition
  const { worker: backend, precision } = hardware
  const { x, outcomes, best, success, rhsNorm, confirmation, errorEstimate } = result
  const converged = success !== undefined
  const telling = tellingOutcome(result, settings)
  const [method, built] = [telling?.rung ?? result.first, telling?.built]
  const findings: Findings = {
    ...result,
    converged,
    floating: operator.floating,
    matrix,
    share,
    analysis,
    nullSpace,
    settings,
    precision,
    method,
    built,
    b: rhs.b,
  }
  const described: Report['method'] = {
    solver: method.solver,
    precond: method.precond,
    backend: backend.name,
    device: backend.device,
    threads: backend.threads,
    precision,
    blockSize: preconditionerBlocks(method, operator, settings)?.size ?? 1,
    reorder: method.reorder,
    scale: method.scale,
    shift: shiftOf(built),
    ...tuningOf(method, settings),
    ...(built && 'entries' in built && { factorEntries: built.entries }),
    transpose: settings.transpose,
  }
  return {
    schemaVersion: SCHEMA_VERSION,
    version: VERSION,
    converged,
    ...(success ? { reason: success } : diagnose(reasonOf(telling), findings)),
    iterations: result.iterations,
    relativeResidual: best.plain,
    scaledResidual: best.scaled,
    backwardError: best.backwardError,
    residualNorm: best.plain * rhsNorm,
    tolerance: success === 'rounding' ? result.target * rhsNorm : Math.max(rtolOf(settings) * rhsNorm, settings.atol),
    ...(rhs.solution && { solutionError: errorAgainst(rhs.solution, x, share) }),
    ...(settings.estimateError && { errorEstimate: errorEstimate ?? Number.NaN }),
    ...(confirmation && {
      confirmation: { confirmed: confirmation.verdict === 'confirmed', iterations: result.confirmingSteps },
    }),
    rhs: { source: rhs.source, norm: rhsNorm, field: x.field },
    matrix: { ...describeMatrix(source, matrix, analysis.symmetry), rows, cols: rows, nonzeros: share.entries },
    method: described,
    ...(built && 'multigrid' in built && { multigrid: built.multigrid }),
    seconds,
    attempts: isAutomatic(settings)
      ? outcomes.map((outcome) =>
          attemptOf(outcome === telling && success ? { ...outcome, ending: success } : outcome, settings),
        )
      : [],
    ...(isAutomatic(settings) && converged && telling && { flags: flagsFor(described, result, settings) }),
    warnings: warningsFor(findings),
  }
}

/** The attempt that the report is about: the one that x came from or, after a failure, the one that says most. */
function tellingOutcome({ outcomes, success }: Result, settings: Settings): Outcome | undefined {
  const last = outcomes.at(-1)
  const gainer = outcomes.findLast(({ gained }) => gained)
  if (success) return gainer ?? last
  if (!last || !deservesRetry(last.ending, settings)) return last
  const ran = outcomes.filter(({ built }) => built && 'apply' in built)
  return ran.findLast(({ rung }) => isComplete(rung)) ?? gainer ?? outcomes.findLast(({ refusal }) => !refusal)
}

function shiftOf(built: Built | undefined): number {
  return (built && 'shift' in built && built.shift) || 0
}

function reasonOf(outcome: Outcome | undefined): Reason {
  const ending = outcome?.ending ?? 'stagnation'
  if (ending === 'unsuited') return 'breakdown'
  // Without an attempt that failed, only a part of b that is out of reach can have kept the residual up.
  return ending === 'too-slow' || ending === 'out-of-memory' || ending === 'rtol' || ending === 'atol'
    ? 'stagnation'
    : ending
}

/** The numbers that bear on this method. */
function tuningOf(
  { solver, precond, dropTol, fillFactor }: Method,
  { restart, omega, fillLevel, amgThreshold }: Settings,
) {
  return {
    ...(SOLVERS[solver].restarts && { restart }),
    ...(precond === 'ssor' && { omega }),
    ...(precond === 'iluk' && { fillLevel }),
    ...(precond === 'amg' && { amgThreshold }),
    ...(dropTol !== undefined && { dropTol }),
    ...(fillFactor !== undefined && { fillFactor }),
  }
}

function attemptOf({ rung, ending, iterations, relativeResidual, built }: Outcome, settings: Settings): Attempt {
  const { solver, precond, reorder, scale, why } = rung
  const method = { solver, precond, reorder, scale, shift: shiftOf(built), ...tuningOf(rung, settings) }
  return { ...method, why, reason: ending, iterations, relativeResidual }
}

/** What, added to the same command, runs the winning method at once. */
function flagsFor(method: Report['method'], { scaledSteps, confirmation }: Result, settings: Settings): string[] {
  const { solver, precond, reorder, scale, blockSize, shift, dropTol, fillFactor } = method
  // A method that is named in full is not confirmed, so one that had to correct x is left half named.
  const corrected = confirmation?.misled
  const chosen = {
    solver: settings.solver === 'auto' && !corrected && solver,
    precond: settings.precond === 'auto' && !(corrected && settings.solver !== 'auto') && precond,
    scale: settings.scale === 'auto' && scale !== 'none' && scale,
    reorder: settings.reorder === 'auto' && reorder !== 'none' && reorder,
    'block-size': settings.blockSize === 'auto' && blockSize > 1 && precond !== 'none' && blockSize,
    shift: settings.shift === 'auto' && shift > 0 && shift,
    'drop-tol': settings.dropTol === undefined && dropTol !== DEFAULTS.dropTol && dropTol,
    'fill-factor': settings.fillFactor === undefined && fillFactor !== DEFAULTS.fillFactor && fillFactor,
    norm: settings.norm === 'auto' && scaledSteps && 'scaled',
  }
  return Object.entries(chosen).flatMap(([flag, value]) =>
    value === false || value === undefined ? [] : [`--${flag}`, String(value)],
  )
}
