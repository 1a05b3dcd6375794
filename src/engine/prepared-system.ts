// The engine's front: it takes a matrix and right-hand sides as data, and returns x and the facts about it.
import { planDevices, planKernels } from '../auto/devices.js'
import { profileOf } from '../auto/profile.js'
import type { Device } from '../backends/device.js'
import { valueTypeOf } from '../backends/handles.js'
import type { Settings } from '../options/schema.js'
import type { NearNullSpace } from '../preconditioners/amg/near-null-space.js'
import { SetupMatrix } from '../preconditioners/setup-matrix.js'
import { causeOf, KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { Scope } from '../runtime/scope.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import { type Share, wholeShare } from '../sparse/distributed/share.js'
import { sameArrays } from '../sparse/equality.js'
import type { Symmetry } from '../sparse/symmetry.js'
import type { CsrMatrix, Field, HostVector } from '../sparse/types.js'
import { inField } from '../sparse/values.js'
import { Attempts } from './attempts.js'
import { Backends } from './backends.js'
import { explainShortage, requireRoom } from './memory.js'
import { NormalisedMatrix } from './normalised-matrix.js'
import { loadNullSpace, type NullSpaceChoice, type System } from './null-space.js'
import type { Progress } from './refinement.js'
import type { Known } from './runs.js'
import { type Result, solveRhs } from './solve-rhs.js'
import { SolvedAhead } from './solved-ahead.js'

/** A square matrix, or this rank's share of it, and what the user knows of its null vectors and its fields. */
export interface SystemData {
  readonly share: Share
  readonly nullSpace: NullSpaceChoice
  readonly nearNullSpace?: NearNullSpace
  readonly fields?: Uint8Array
  /** How many right-hand sides are to come, if that is known. */
  readonly solves?: number
  /** The orderings and symbolic factors of earlier systems with this very pattern. This one adds its own. */
  readonly symbolic?: SetupMatrix['symbolic']
}

export interface Column {
  readonly b: HostVector
  readonly x0?: HostVector
}

export interface Run {
  /** The system's own, but for the stopping options. */
  readonly settings: Settings
  readonly pacer: Pacer
  readonly onProgress?: (progress: Progress) => void
}

/** All that is known of one right-hand side's solve. `matrix` is in A's own field. */
export interface SolveFacts extends Result, System {
  readonly b: HostVector
  readonly settings: Settings
  /** The GPUs that failed or had no room, and so were passed over. */
  readonly passedOver: readonly { device: Device; error: KrylovError }[]
}

/** The system in one field, with its methods and what they have found out. */
interface Loaded extends System {
  readonly scope: Scope
  readonly attempts: Attempts
  known: Known
}

/** A matrix set up on a backend, with the preconditioner in use, ready for any number of right-hand sides. */
export class PreparedSystem {
  private backends!: Backends
  private own!: Loaded
  /** A real matrix once more, for a complex b. */
  private complex: Loaded | undefined
  private readonly passedOver: SolveFacts['passedOver'][number][] = []

  private constructor(
    private data: SystemData,
    private readonly settings: Settings,
    private readonly stopwatch: Stopwatch,
  ) {}

  static async open(data: SystemData, settings: Settings, stopwatch: Stopwatch, pacer: Pacer): Promise<PreparedSystem> {
    const system = new PreparedSystem(data, settings, stopwatch)
    stopwatch.enter('init')
    const devices = await planDevices(data.share.block, settings, data.solves)
    for (const device of devices) {
      try {
        await system.settleOn(device, pacer)
        break
      } catch (error) {
        if (device === devices.at(-1) || !(error instanceof KrylovError) || causeOf(error) !== 'machine') throw error
        system.passedOver.push({ device, error })
      }
    }
    return system
  }

  /** Builds the preconditioner of the method in use, unless that has been done. */
  precondition(pacer: Pacer): Promise<void> {
    return this.own.attempts.prepare(pacer).catch(this.fail)
  }

  /** Lets the next right-hand side start with the first method again, as it would on a new system. */
  rewind(): void {
    for (const loaded of this.complex ? [this.own, this.complex] : [this.own]) {
      loaded.attempts.rewind()
      loaded.known = {}
    }
  }

  /** Takes new values, and keeps what was worked out from the pattern. If this fails, the system keeps the ones it had. */
  async update(host: CsrMatrix, keepPreconditioner: boolean, pacer: Pacer): Promise<void> {
    const old = this.own.matrix
    const data = { ...this.data, share: wholeShare(host), symbolic: undefined }
    const samePattern = host.field === old.field && sameArrays(host, old.share.block, ['rowPtr', 'colIdx'])
    const loaded = await this.load(data, host.field, this.own.attempts, pacer, samePattern ? old.given : undefined)
    this.unload()
    this.own = loaded
    this.data = data

    const { matrix } = loaded
    // Empty rows, and entries without mirror images, change the pattern that is factored.
    const structureOf = ({ iterated }: NormalisedMatrix): string =>
      [iterated.symmetry.paired, iterated.emptyRows].join()
    const sameBlock =
      samePattern &&
      (!(matrix.fixedInverses || old.fixedInverses) ||
        sameArrays(matrix.block.host, old.block.host, ['rowPtr', 'colIdx']))
    const plan = sameBlock && structureOf(matrix) === structureOf(old)
    if (!plan) matrix.block.ofPattern = new Map()
    // A change of normalisation does no harm, as a constant factor in M cancels, but a change of sign or field does.
    const preconditioner = keepPreconditioner && matrix.sign === old.sign && matrix.field === old.field
    loaded.attempts.setSystem(loaded, { plan, preconditioner })
  }

  /** In turn. After an interruption, each column that is left gets its x0 back. */
  async solve(columns: readonly Column[], { settings, pacer, onProgress }: Run): Promise<SolveFacts[]> {
    const { stopwatch, passedOver } = this
    const all: SolveFacts[] = []
    const plain = columns.filter(({ b, x0 }) => !x0 && b.field === this.own.matrix.field).map(({ b }) => b)
    const solvedAhead = new SolvedAhead(plain)
    try {
      for (const [at, { b, x0 }] of columns.entries()) {
        await pacer.breathe()
        stopwatch.enter('setup')
        const loaded = await this.loadedFor(b, x0)
        const { matrix, nullSpace, floating, attempts } = loaded
        attempts.expect(columns.length - at)
        stopwatch.enter('solve')
        const ahead = pacer.halt ? undefined : await solvedAhead.take(loaded, attempts.built?.M, b)
        stopwatch.enter('setup')
        const context = { ...loaded, settings, observers: { pacer, stopwatch, onProgress }, quietSteps: 0 }
        const result = await solveRhs(context, inField(b, matrix.field), x0 && inField(x0, matrix.field), ahead)
        all.push({ ...result, matrix: this.own.matrix, nullSpace, floating, b, settings, passedOver })
      }
    } catch (error) {
      this.fail(error)
    } finally {
      solvedAhead.clear()
    }
    return all
  }

  dispose(): void {
    this.own.attempts.dispose()
    this.unload()
    this.backends.close()
  }

  private readonly fail = (error: unknown): never => {
    throw explainShortage(error, this.data.share.block, this.backends.device, this.settings)
  }

  private async settleOn(device: Device, pacer: Pacer): Promise<void> {
    const { data, settings, stopwatch } = this
    stopwatch.enter('init')
    const { block } = data.share
    const needs = () => planKernels(block, device, settings, pacer)
    const starting = device.warmUp?.(valueTypeOf(block.field, 'double'), needs)
    // `auto` will ask for the profile, whose search is kept, and the host has nothing else to do while a GPU starts.
    if (starting && settings.precond === 'auto') profileOf(block)
    await starting
    this.backends = await Backends.open(device, settings, data.share.communicator)
    try {
      requireRoom(block, device)
      this.own = await this.load(data, block.field, new Attempts(settings, stopwatch), pacer)
      this.own.attempts.setSystem(this.own)
    } catch (error) {
      this.backends.close()
      this.fail(error)
    }
  }

  /** A complex b is solved for with the real matrix's own preconditioner, wherever a backend can part a vector in two. */
  private async loadedFor(...vectors: (HostVector | undefined)[]): Promise<Loaded> {
    const { data, own, settings, stopwatch } = this
    const all = [...vectors, ...(typeof data.nullSpace === 'string' ? [] : data.nullSpace)]
    if (own.matrix.field === 'complex' || all.every((each) => each?.field !== 'complex')) return own
    if (!this.complex) {
      const attempts = this.backends.main.views ? own.attempts : new Attempts(settings, stopwatch)
      this.complex = await this.load(data, 'complex', attempts, new Pacer())
      if (attempts === own.attempts) this.complex.matrix.block.dropTemporaries()
      else {
        attempts.setSystem(this.complex)
        this.complex.scope.defer(() => attempts.dispose())
      }
    }
    return this.complex
  }

  private async load(
    data: SystemData,
    field: Field,
    attempts: Attempts,
    pacer: Pacer,
    before?: SetupMatrix,
  ): Promise<Loaded> {
    const { backends, settings, stopwatch } = this
    const { share, nearNullSpace, fields } = data
    const scope = new Scope()
    stopwatch.enter('setup')
    try {
      const symmetry = (): Symmetry => matrix.analysis.symmetry
      const whole = share.communicator.size > 1 ? { share, symmetry } : undefined
      const definition = { host: inField(share.block, field), nearNullSpace, fields, firstRow: share.firstRow, whole }
      const precision = backends.precision === 'double' ? 'double' : 'single'
      const block = new SetupMatrix(definition, backends.local, precision, scope)
      block.ofPattern = new Map(before?.ofPattern)
      block.symbolic = before?.symbolic ?? data.symbolic ?? block.symbolic
      const matrix = await NormalisedMatrix.load(scope, block, share, { backends, settings, stopwatch, pacer })
      return { ...(await loadNullSpace(scope, matrix, data.nullSpace, nearNullSpace)), scope, attempts, known: {} }
    } catch (error) {
      scope.clear()
      throw error
    }
  }

  private unload(): void {
    this.complex?.scope.clear()
    this.complex = undefined
    this.own.scope.clear()
  }
}
