import type { Device } from '../backends/device.js'
import type { NearNullSpace } from '../preconditioners/amg/candidates.js'
import { PRECONDITIONERS } from '../preconditioners/index.js'
import type { BadPivot, Preconditioner, Unsuited } from '../preconditioners/preconditioner.js'
import { causeOf, KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { Scope, withScope } from '../runtime/scope.js'
import { SOLVERS } from '../solvers/index.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { inField } from '../sparse/values.js'
import { diagnose, type Findings, warningsFor } from './diagnosis.js'
import { Hardware } from './hardware.js'
import { loadNearNullSpace } from './near-null-space.js'
import { Operator } from './operator.js'
import type { Settings } from './options.js'
import {
  deservesRetry,
  isAutomatic,
  type Method,
  planBlocks,
  planDevices,
  planMethods,
  preconditionerBlocks,
} from './plan.js'
import { type Observers, Refinement } from './refinement.js'
import {
  type Attempt,
  describeMatrix,
  type Reason,
  type Report,
  SCHEMA_VERSION,
  VERSION,
  type Warning,
} from './report.js'
import { errorAgainst, type RightHandSide } from './rhs.js'
import { Solution } from './solution.js'
import type { Stopwatch } from './stopwatch.js'

/** A square matrix as it is to be solved with, and its name for the report. */
export interface NamedMatrix {
  readonly matrix: CsrMatrix
  readonly source: string
}

export interface Request extends Omit<Observers, 'stopwatch'> {
  readonly rhs: RightHandSide
  readonly x0?: HostVector
  /** The system's own, but for the stopping options. */
  readonly settings: Settings
}

export interface Answer {
  readonly x: HostVector
  readonly report: Report
}

/** A matrix set up on a backend, with the preconditioner in use, ready for any number of right-hand sides. */
export class System {
  private hardware!: Hardware
  private operator!: Operator
  /** The method in use, and then those left to fall back on. */
  private methods: Method[] = []
  private preconditioner: Preconditioner | BadPivot | Unsuited | undefined
  private readonly preconditionerScope = new Scope()
  private readonly warnings: Warning[] = []

  private constructor(
    private named: NamedMatrix,
    private readonly settings: Settings,
    private readonly stopwatch: Stopwatch,
    private readonly nearNullSpace: NearNullSpace | undefined,
  ) {}

  static async open(named: NamedMatrix, settings: Settings, stopwatch: Stopwatch, pacer: Pacer): Promise<System> {
    const system = new System(named, settings, stopwatch, await loadNearNullSpace(settings, named.matrix, pacer))
    stopwatch.enter('init')
    const devices = await planDevices(named.matrix, settings, pacer)
    for (const device of devices) {
      try {
        await system.settleOn(device, pacer)
        break
      } catch (error) {
        if (device === devices.at(-1) || !(error instanceof KrylovError) || causeOf(error) !== 'machine') throw error
        system.warnings.push({ code: 'gpu-unused', message: `${device.name} was passed over. ${error.message}` })
      }
    }
    return system
  }

  /** Builds the preconditioner of the method in use, unless that has been done. */
  async precondition(pacer: Pacer): Promise<Preconditioner | BadPivot | Unsuited> {
    if (this.preconditioner) return this.preconditioner
    const { operator, settings, preconditionerScope: scope } = this
    const [{ precond }] = this.methods
    const { host, scale, analysis, workingSpace: space } = operator
    this.stopwatch.enter('setup')
    scope.clear()
    try {
      const staged = () => operator.staged(pacer)
      const blocks = preconditionerBlocks(precond, operator.blocks, settings)
      const context = { backend: this.hardware.worker, scope, space, host, scale, staged, blocks, analysis, pacer }
      const { shift, amgThreshold, threads } = settings
      const tuning = { shift, amgThreshold, threads, nearNullSpace: this.nearNullSpace }
      this.preconditioner = await PRECONDITIONERS[precond].build({ ...context, ...tuning })
      return this.preconditioner
    } finally {
      operator.unstage()
    }
  }

  /** Takes a matrix of the same size. If this fails, the system keeps the one it had. */
  async update(matrix: CsrMatrix, keepPreconditioner: boolean, pacer: Pacer): Promise<void> {
    await this.load(matrix, keepPreconditioner, pacer)
    this.named = { ...this.named, matrix }
  }

  solve({ rhs, x0, settings, pacer, onProgress }: Request): Promise<Answer> {
    const { stopwatch } = this
    return withScope(async (scope) => {
      stopwatch.enter('setup')
      const field = [this.named.matrix, rhs.b, x0].some((each) => each?.field === 'complex') ? 'complex' : 'real'
      if (field !== this.operator.host.field) await this.load(inField(this.named.matrix, field), false, new Pacer())
      const solution = await Solution.start(scope, this.operator, inField(rhs.b, field), x0 && inField(x0, field))
      const refinement = await Refinement.start(this.operator, solution, settings, { pacer, stopwatch, onProgress })
      const attempts = await this.attemptAll(refinement, pacer)
      stopwatch.enter('solve')
      const x = await solution.download()
      return { x, report: this.report(attempts, refinement, { rhs, settings }, x, solution.rhsNorm) }
    })
  }

  dispose(): void {
    this.preconditionerScope.clear()
    this.operator.dispose()
    this.hardware.close()
  }

  private async settleOn(device: Device, pacer: Pacer): Promise<void> {
    this.stopwatch.enter('init')
    this.hardware = await Hardware.open(device, this.settings)
    try {
      await this.load(this.named.matrix, false, pacer)
    } catch (error) {
      this.hardware.close()
      throw error
    }
  }

  private async load(matrix: CsrMatrix, keepPreconditioner: boolean, pacer: Pacer): Promise<void> {
    const { hardware, settings, stopwatch, preconditioner } = this
    const old: Operator | undefined = this.operator
    stopwatch.enter('setup')
    const blocks = await planBlocks(matrix, hardware.device, settings, pacer)
    this.operator = await Operator.load(hardware, matrix, blocks, stopwatch, pacer)
    old?.dispose()

    // A change of normalisation does no harm, as a constant factor in M cancels, but a change of sign or field does.
    const stillFits = old?.sign === this.operator.sign && old.host.field === matrix.field
    if (keepPreconditioner && stillFits && preconditioner && 'apply' in preconditioner) {
      this.operator.unstage()
    } else {
      this.preconditioner = undefined
      this.methods = planMethods(this.operator.analysis, settings)
    }
  }

  /** Tries the methods in turn. One that proves unfit is dropped for later right-hand sides too. */
  private async attemptAll(refinement: Refinement, pacer: Pacer): Promise<Attempt[]> {
    const attempts: Attempt[] = []
    while (!refinement.finished) {
      const before = refinement.iterations
      const reason = await this.attempt(refinement, pacer)
      const [method, next] = this.methods
      attempts.push({
        ...method,
        reason,
        iterations: refinement.iterations - before,
        relativeResidual: refinement.best.plain,
      })
      if (!next || !deservesRetry(reason)) break
      if (next.precond !== method.precond) this.preconditioner = undefined
      this.methods.shift()
    }
    return attempts
  }

  private async attempt(refinement: Refinement, pacer: Pacer): Promise<Reason> {
    try {
      const M = await this.precondition(pacer)
      if ('unsuited' in M) return 'breakdown'
      return 'badRow' in M ? 'zero-pivot' : await refinement.run(SOLVERS[this.methods[0].solver].start, M)
    } catch (error) {
      if (error instanceof KrylovError && error.code === 'interrupted') return pacer.halt ?? 'interrupted'
      throw error
    }
  }

  private report(
    attempts: Attempt[],
    { best, converged, success, iterations, target, drifted }: Refinement,
    { rhs, settings }: Pick<Request, 'rhs' | 'settings'>,
    x: HostVector,
    rhsNorm: number,
  ): Report {
    const { preconditioner } = this
    const { worker: backend, precision } = this.hardware
    const { analysis, blocks } = this.operator
    const { matrix, source } = this.named
    const [method] = this.methods
    const badPivot = preconditioner && 'badRow' in preconditioner ? preconditioner : undefined
    const built = preconditioner && 'apply' in preconditioner ? preconditioner : undefined
    const findings: Findings = {
      matrix,
      analysis,
      settings,
      precision,
      method,
      badPivot,
      unsuited: preconditioner && 'unsuited' in preconditioner ? preconditioner.unsuited : undefined,
      drifted,
      b: rhs.b,
      x,
      residual: best,
      rhsNorm,
      target,
    }
    const seconds = this.stopwatch.collect()
    return {
      schemaVersion: SCHEMA_VERSION,
      version: VERSION,
      converged,
      ...(converged ? { reason: success } : diagnose(attempts[attempts.length - 1].reason, findings)),
      iterations,
      relativeResidual: best.plain,
      scaledResidual: best.scaled,
      backwardError: best.backwardError,
      residualNorm: best.plain * rhsNorm,
      tolerance: Math.max(settings.rtol * rhsNorm, settings.atol),
      ...(rhs.solution && { solutionError: errorAgainst(rhs.solution, x) }),
      rhs: { source: rhs.source, norm: rhsNorm },
      matrix: describeMatrix(source, matrix, analysis.symmetry),
      method: {
        solver: method.solver,
        precond: method.precond,
        backend: backend.name,
        device: backend.device,
        threads: backend.threads,
        precision,
        blockSize: preconditionerBlocks(method.precond, blocks, settings)?.size ?? 1,
        reorder: 'none',
        scale: 'none',
        shift: (built ?? badPivot)?.shift ?? 0,
        ...(built?.multigrid && { amgThreshold: settings.amgThreshold }),
        ...(SOLVERS[method.solver].restarts && { restart: settings.restart }),
        transpose: settings.transpose,
      },
      ...(built?.multigrid && { multigrid: built.multigrid }),
      seconds,
      attempts: isAutomatic(settings) ? attempts : [],
      warnings: [...this.warnings, ...warningsFor(findings)],
    }
  }
}
