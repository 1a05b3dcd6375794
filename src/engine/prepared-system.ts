import { planBlocks, planDevices } from '../auto/devices.js'
import type { Device } from '../backends/device.js'
import { loadNullSpace } from '../inputs/matrix.js'
import { loadNearNullSpace } from '../inputs/null-spaces.js'
import type { RightHandSide } from '../inputs/rhs.js'
import type { Settings } from '../options/schema.js'
import type { NearNullSpace } from '../preconditioners/amg/candidates.js'
import { writeReport } from '../report/build.js'
import type { Report, Warning } from '../report/schema.js'
import { causeOf, KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import { type Share, wholeShare } from '../sparse/distributed/share.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { inField } from '../sparse/values.js'
import { Ladder } from './attempts.js'
import { Hardware } from './backends.js'
import { explainShortage } from './memory.js'
import { Operator } from './normalised-matrix.js'
import type { NullSpaceChoice } from './null-space.js'
import type { Observers } from './refinement.js'
import { pursue } from './solve-rhs.js'

/** A square matrix as it is to be solved with, and its name for the report. */
export interface NamedMatrix {
  readonly matrix: CsrMatrix
  readonly source: string
  /** Under MPI, what `matrix` is the diagonal block of. */
  readonly share?: Share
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
  /** Whether x is better than what it started as. */
  readonly progressed: boolean
}

/** A matrix set up on a backend, with the preconditioner in use, ready for any number of right-hand sides. */
export class System {
  private hardware!: Hardware
  private operator!: Operator
  private readonly ladder: Ladder
  private readonly warnings: Warning[] = []

  private constructor(
    private named: NamedMatrix,
    private readonly settings: Settings,
    private readonly nullSpace: NullSpaceChoice,
    private readonly nearNullSpace: NearNullSpace | undefined,
    private readonly stopwatch: Stopwatch,
  ) {
    this.ladder = new Ladder(settings, nearNullSpace, stopwatch)
  }

  static async open(named: NamedMatrix, settings: Settings, stopwatch: Stopwatch, pacer: Pacer): Promise<System> {
    const share = named.share ?? wholeShare(named.matrix)
    const nullSpace = await loadNullSpace(settings, share)
    const system = new System(named, settings, nullSpace, await loadNearNullSpace(settings, share, pacer), stopwatch)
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
  precondition(pacer: Pacer): Promise<void> {
    return this.ladder.prepare(pacer).catch(this.fail)
  }

  /** Lets the next right-hand side start with the first method again, as it would on a new system. */
  rewind(): void {
    this.ladder.rewind()
  }

  /** Takes a matrix of the same size. If this fails, the system keeps the one it had. */
  async update(matrix: CsrMatrix, keepPreconditioner: boolean, pacer: Pacer): Promise<void> {
    await this.load(matrix, keepPreconditioner, pacer)
    this.named = { ...this.named, matrix }
  }

  async solve(request: Request): Promise<Answer> {
    const { rhs, x0, settings, pacer, onProgress } = request
    const { stopwatch, named, ladder } = this
    stopwatch.enter('setup')
    const field = this.fieldWith(named.matrix, rhs.b, x0)
    if (field !== this.operator.host.field) await this.load(inField(named.matrix, field), false, new Pacer())
    const { operator } = this
    const observers = { pacer, stopwatch, onProgress }
    const context = { operator, ladder, settings, observers, quietSteps: 0 }
    const result = await pursue(context, inField(rhs.b, field), x0 && inField(x0, field)).catch(this.fail)
    const report = writeReport(named, operator, request, result, stopwatch.collect())
    const progressed = result.outcomes.some(({ gained }) => gained)
    return { x: result.x, progressed, report: { ...report, warnings: [...this.warnings, ...report.warnings] } }
  }

  dispose(): void {
    this.ladder.dispose()
    this.operator.dispose()
    this.hardware.close()
  }

  private readonly fail = (error: unknown): never => {
    throw explainShortage(error, this.named.matrix, this.hardware.device, this.settings)
  }

  private fieldWith(...holders: (HostVector | undefined)[]): HostVector['field'] {
    const all = [...holders, ...(typeof this.nullSpace === 'string' ? [] : this.nullSpace)]
    return all.some((each) => each?.field === 'complex') ? 'complex' : 'real'
  }

  private async settleOn(device: Device, pacer: Pacer): Promise<void> {
    this.stopwatch.enter('init')
    this.hardware = await Hardware.open(device, this.settings, this.named.share)
    try {
      await this.load(this.named.matrix, false, pacer)
    } catch (error) {
      this.hardware.close()
      throw explainShortage(error, this.named.matrix, device, this.settings)
    }
  }

  private async load(given: CsrMatrix, keepPreconditioner: boolean, pacer: Pacer): Promise<void> {
    const { hardware, settings, stopwatch } = this
    const old: Operator | undefined = this.operator
    stopwatch.enter('setup')
    const matrix = inField(given, this.fieldWith(given))
    const blocks = await planBlocks(matrix, hardware.device, settings, pacer)
    this.operator = await Operator.load(hardware, matrix, blocks, this.nullSpace, this.nearNullSpace, stopwatch, pacer)
    old?.dispose()

    // A change of normalisation does no harm, as a constant factor in M cancels, but a change of sign or field does.
    const stillFits = old?.sign === this.operator.sign && old.host.field === matrix.field
    this.ladder.lean(this.operator, keepPreconditioner && stillFits)
  }
}
