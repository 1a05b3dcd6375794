import type { BlockPlan } from '../auto/devices.js'
import { type Matrix, type Space, type Staged, VALUE_TYPES, type Vector, valueTypeOf } from '../backends/handles.js'
import type { NearNullSpace } from '../preconditioners/amg/candidates.js'
import type { Pacer } from '../runtime/pacer.js'
import { Scope, withScope } from '../runtime/scope.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import type { Analysis } from '../sparse/analysis.js'
import { csrBytes } from '../sparse/assembly/memory.js'
import { type BlockPattern, isFull } from '../sparse/blocks.js'
import { analyseWhole } from '../sparse/distributed/analysis.js'
import { type FloatingParts, floatingParts } from '../sparse/distributed/floating-parts.js'
import { type Share, wholeShare } from '../sparse/distributed/share.js'
import { common, wholeLargest, wholeNorm } from '../sparse/distributed/whole.js'
import { type CsrMatrix, type HostVector, widthOf } from '../sparse/types.js'
import { exponentOf, inField, realParts } from '../sparse/values.js'
import type { Hardware } from './backends.js'
import { NullSpace, type NullSpaceChoice } from './null-space.js'
import type { Norm } from './true-residual.js'

/** Any solve fills at least this many, beside half of the matrix. */
const VECTORS = 9

/**
 * The user's matrix on a backend, as Â = sign·2^−exponent·A. The power of two changes no digit, and brings the entries
 * near 1, where their squares neither overflow nor underflow. The sign makes a negative definite matrix positive.
 */
export class Operator {
  /** Where residuals are checked: on the checker, in double precision. */
  readonly exactSpace: Space
  /** Where the iteration runs: on the worker. */
  readonly workingSpace: Space
  /** Under MPI, `host` is this rank's diagonal block, and vectors have its rows. */
  readonly share: Share
  blocks: BlockPattern | undefined
  /** Of the whole matrix, and so the same at every rank. */
  analysis!: Analysis
  /** Of `host` on its own, which is what a preconditioner sees. */
  hostAnalysis!: Analysis
  exponent!: number
  sign!: 1 | -1
  exact!: Matrix
  working!: Matrix
  /** Of `host`, in `exactSpace`. */
  diagonal!: Vector
  /** D = 1/(the largest magnitude in each row of Â), in `exactSpace`. An empty row has 1. */
  rowWeights!: Vector
  /** Unless the null space was named. */
  floating: FloatingParts | undefined
  nullSpace: NullSpace | undefined

  private readonly scope = new Scope()
  private holders = 1
  private readonly staging = new Scope()
  private onStage: Staged | undefined

  private constructor(
    readonly hardware: Hardware,
    readonly host: CsrMatrix,
  ) {
    this.share = hardware.share ?? wholeShare(host)
    const precision = hardware.precision === 'double' ? 'double' : 'single'
    this.exactSpace = { length: host.rows, type: valueTypeOf(host.field, 'double') }
    this.workingSpace = { length: host.rows, type: valueTypeOf(host.field, precision) }
  }

  static async load(
    hardware: Hardware,
    host: CsrMatrix,
    plan: BlockPlan | undefined,
    nullSpace: NullSpaceChoice,
    modes: NearNullSpace | undefined,
    stopwatch: Stopwatch,
    pacer: Pacer,
  ): Promise<Operator> {
    const operator = new Operator(hardware, host)
    try {
      await operator.loadKernels(1, stopwatch)
      const blocks = await operator.findBlocks(plan, pacer)
      if (blocks) await operator.loadKernels(blocks.size, stopwatch)
      operator.blocks = blocks
      await operator.build(pacer)
      operator.floating = nullSpace === 'auto' ? floatingParts(operator.share) : undefined
      operator.nullSpace = await NullSpace.load(operator.scope, operator, nullSpace, modes)
    } catch (error) {
      operator.dispose()
      throw error
    }
    return operator
  }

  get scale(): number {
    return this.sign * 2 ** -this.exponent
  }

  /** The matrix within the worker's reach. On a GPU that is a second copy, so it stays only until `unstage`. */
  async staged(pacer: Pacer): Promise<Staged> {
    this.onStage ??= await this.hardware.worker.stage(this.staging, this.host, pacer)
    return this.onStage
  }

  unstage(): void {
    this.onStage = undefined
    this.staging.clear()
  }

  /** `rowWeights` and their inverses, in `workingSpace`. */
  async workingWeights(scope: Scope): Promise<{ D: Vector; inverseD: Vector }> {
    const { hardware, rowWeights } = this
    const [D, inverseD] = [0, 1].map(() => hardware.worker.vector(scope, this.workingSpace))
    await hardware.toWorker(rowWeights, D)
    await hardware.invertToWorker(1, rowWeights, 1, inverseD)
    return { D, inverseD }
  }

  /** `rowWeights` on the host, as real numbers. */
  async hostWeights(): Promise<Float64Array> {
    return realParts({ field: this.host.field, values: await this.hardware.checker.download(this.rowWeights) })
  }

  /** Those of the diagonal's real parts, with 1 for a zero, unless they are all alike. */
  async diagonalSigns(): Promise<Float64Array | undefined> {
    if (this.analysis.diagonalSign !== 0) return undefined
    const signs = realParts({ field: this.host.field, values: await this.hardware.checker.download(this.diagonal) })
    for (let row = 0; row < signs.length; row++) signs[row] = signs[row] < 0 ? -1 : 1
    return signs
  }

  /** Of a vector on the host. */
  async normsOf({ field, values }: HostVector): Promise<Record<Norm, number>> {
    const { share } = this
    const [weights, shift] = [await this.hostWeights(), widthOf(field) - 1]
    const weighted = new Float64Array(values.length)
    for (let at = 0; at < values.length; at++) weighted[at] = values[at] * weights[at >> shift]
    return { plain: wholeNorm(share, values), scaled: wholeNorm(share, weighted), peak: wholeLargest(share, weighted) }
  }

  /** The working matrix, which then outlives this operator for as long as `scope` needs it. */
  lend(scope: Scope): Matrix {
    this.holders++
    scope.defer(() => this.release())
    return this.working.interior ?? this.working
  }

  dispose(): void {
    this.unstage()
    this.release()
  }

  private release(): void {
    if (--this.holders === 0) this.scope.clear()
  }

  private async loadKernels(blockSize: number, stopwatch: Stopwatch): Promise<void> {
    const { checker, worker } = this.hardware
    stopwatch.enter('init')
    await Promise.all([
      checker.load(this.exactSpace.type, blockSize),
      // A single-precision x is rounded by the checker.
      checker.load(this.workingSpace.type, blockSize),
      worker.load(this.workingSpace.type, blockSize),
    ])
    stopwatch.enter('setup')
  }

  private async findBlocks(plan: BlockPlan | undefined, pacer: Pacer): Promise<BlockPattern | undefined> {
    const found = plan && (await this.hardware.worker.findBlocks(await this.staged(pacer), plan.size, pacer))
    const blocks = found && (!plan.onlyIfFull || isFull(found, this.host)) ? found : undefined
    return common(this.share.communicator, blocks?.size) ? blocks : undefined
  }

  private build(pacer: Pacer): Promise<void> {
    const { scope, host, blocks, exactSpace, workingSpace } = this
    const { worker, checker } = this.hardware
    return withScope(async (scratch) => {
      const staged = await this.staged(pacer)
      const exactStaged = await this.hardware.stageForChecker(scratch, staged, pacer)
      checker.memory?.expect(
        csrBytes({ ...host, entries: host.colIdx.length / 2 }) +
          VECTORS * VALUE_TYPES[exactSpace.type].bytes * host.rows,
      )
      const { analysis, rowMax, diagonal } = await this.hardware.inspect(scope, exactStaged, pacer)
      this.hostAnalysis = analysis
      this.diagonal = diagonal
      this.analysis = this.share.communicator.size > 1 ? await this.analyseWithOtherRanks(rowMax, pacer) : analysis
      const { symmetry, diagonalSign, rowMaxRange } = this.analysis
      this.exponent = Math.round((exponentOf(rowMaxRange[0]) + exponentOf(rowMaxRange[1])) / 2)
      this.sign = !symmetry.asymmetry && diagonalSign < 0 ? -1 : 1

      const source = { staged, scale: this.scale, hermitian: this.hostAnalysis.symmetry.exact, blocks }
      this.exact = await checker.matrix(scope, { ...source, staged: exactStaged }, exactSpace.type, pacer)
      const same = workingSpace.type === exactSpace.type
      this.working = same ? this.exact : await worker.matrix(scope, source, workingSpace.type, pacer)
      await checker.invert(Math.abs(this.scale), rowMax, 1, rowMax)
      this.rowWeights = rowMax
    })
  }

  /** Raises `sizes` from the largest magnitudes in the rows of `host` to those in the whole rows. */
  private async analyseWithOtherRanks(sizes: Vector, pacer: Pacer): Promise<Analysis> {
    const {
      share,
      host,
      hardware: { checker },
    } = this
    const rowMax = realParts({ field: host.field, values: await checker.download(sizes) })
    const measures = { rowMax, diagonal: await checker.download(this.diagonal) }
    const analysis = await analyseWhole(share, host, this.hostAnalysis, measures, pacer)
    checker.write(inField({ field: 'real', values: rowMax }, host.field).values, sizes)
    return analysis
  }
}
