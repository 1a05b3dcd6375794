import { wantsSymmetry } from '../auto/choices.js'
import { planBlocks } from '../auto/devices.js'
import type { Backend } from '../backends/backend.js'
import { type Matrix, type Vector, valueTypeOf } from '../backends/handles.js'
import { distributedMatrix } from '../operators/distributed.js'
import { matrixOperator } from '../operators/matrix.js'
import type { LinearOperator } from '../operators/operator.js'
import type { Settings } from '../options/schema.js'
import { remember, type SetupMatrix } from '../preconditioners/setup-matrix.js'
import { anywhere } from '../runtime/communicator.js'
import { Pacer } from '../runtime/pacer.js'
import type { Scope } from '../runtime/scope.js'
import type { Stopwatch } from '../runtime/stopwatch.js'
import type { Analysis } from '../sparse/analysis.js'
import { isFull } from '../sparse/blocks.js'
import { analyseWhole } from '../sparse/distributed/analysis.js'
import { exactResidual } from '../sparse/distributed/exact-residual.js'
import { GROUNDED } from '../sparse/distributed/floating-parts.js'
import type { Share } from '../sparse/distributed/share.js'
import { common, wholeLargest, wholeNorm } from '../sparse/distributed/whole.js'
import { decouple } from '../sparse/fixed-rows.js'
import { type Field, type HostVector, widthOf } from '../sparse/types.js'
import { exponentOf, inField, inverses, realParts } from '../sparse/values.js'
import type { Backends } from './backends.js'
import type { Norm } from './norms.js'

export interface Loading {
  readonly backends: Backends
  readonly settings: Settings
  readonly stopwatch: Stopwatch
  readonly pacer: Pacer
}

/**
 * The user's matrix on a backend, as Â = sign·2^−exponent·A. The power of two changes no digit, and brings the entries
 * near 1, where their squares neither overflow nor underflow. The sign makes a negative definite matrix positive.
 */
export class NormalisedMatrix {
  readonly field: Field
  /** Of the whole matrix, and so the same at every rank. */
  analysis!: Analysis
  /** What is iterated on and preconditioned: A, this rank's diagonal block of it, or A with its fixed unknowns cut loose. */
  block: SetupMatrix
  /** `analysis`, unless they were cut loose. */
  iterated!: Analysis
  /** In that case, on the checker: the inverse of Â's diagonal in their rows, and zero in all others. */
  fixedInverses: Vector | undefined
  exponent!: number
  sign!: 1 | -1
  /** For residuals: on the checker, in double precision. */
  exact!: LinearOperator
  /** For the iteration. */
  working!: LinearOperator
  /** D = 1/(the largest magnitude in each row of Â), on the checker. An empty row has 1. */
  rowWeights!: Vector
  private diagonal!: Vector
  /** What `exact` multiplies this rank's block with. */
  private checked!: Matrix

  /** Under MPI, `given` is this rank's diagonal block, and vectors have its rows. */
  private constructor(
    readonly given: SetupMatrix,
    readonly share: Share,
    readonly backends: Backends,
  ) {
    this.field = given.host.field
    this.block = given
  }

  static async load(scope: Scope, given: SetupMatrix, share: Share, loading: Loading): Promise<NormalisedMatrix> {
    const matrix = new NormalisedMatrix(given, share, loading.backends)
    await matrix.loadKernels(1, loading.stopwatch)
    await matrix.inspect(loading.pacer)
    const pivots = await matrix.decouple(scope, loading)
    await matrix.chooseBlocks(loading)
    await matrix.normalise(scope, pivots)
    await matrix.layOut(scope, loading.pacer)
    return matrix
  }

  get scale(): number {
    return this.block.scale
  }

  /** `rowWeights` and their inverses, for the iteration. */
  async workingWeights(scope: Scope): Promise<{ D: Vector; inverseD: Vector }> {
    const { backends, rowWeights } = this
    const [D, inverseD] = [0, 1].map(() => backends.main.vector(scope, this.working.domain))
    await backends.toMain(rowWeights, D)
    await backends.invertToMain(1, rowWeights, 1, inverseD)
    return { D, inverseD }
  }

  /** `rowWeights` on the host. */
  hostWeights(): Promise<Float64Array> {
    return this.realPartsOf(this.rowWeights)
  }

  /** Those of the diagonal's real parts, with 1 for a zero, unless they are all alike. */
  async diagonalSigns(): Promise<Float64Array | undefined> {
    if (this.analysis.diagonalSign !== 0) return undefined
    const signs = await this.realPartsOf(this.diagonal)
    for (let row = 0; row < signs.length; row++) signs[row] = signs[row] < 0 ? -1 : 1
    return signs
  }

  /** Whether the checker can show that no part floats, which spares the host its search. */
  async isSurelyGrounded(): Promise<boolean> {
    if (this.share.communicator.size > 1) return false
    // A little over the share, so that the order of a sum cannot matter.
    return this.backends.checker.allReachGround(await this.block.staged(new Pacer(), 'checker'), 1.001 * GROUNDED)
  }

  /** r = b − Âx as if in twice double precision, and terms = |Â||x|, all on the checker. */
  async exactResidual(b: Vector, x: Vector, r: Vector, terms: Vector): Promise<void> {
    const { share, field } = this
    const { checker } = this.backends
    if (share.communicator.size === 1 && checker.exactResidual(this.checked, b, x, r, terms)) return
    const onHost = async (vector: Vector): Promise<HostVector> => ({ field, values: await checker.download(vector) })
    const exact = await exactResidual(share, this.scale, await onHost(b), await onHost(x))
    await checker.upload(exact.r.values, r)
    await checker.upload(exact.terms.values, terms)
  }

  /** Of a vector on the host. */
  async normsOf({ field, values }: HostVector): Promise<Record<Norm, number>> {
    const { share } = this
    const [weights, shift] = [await this.hostWeights(), widthOf(field) - 1]
    const weighted = new Float64Array(values.length)
    for (let at = 0; at < values.length; at++) weighted[at] = values[at] * weights[at >> shift]
    return { plain: wholeNorm(share, values), scaled: wholeNorm(share, weighted), peak: wholeLargest(share, weighted) }
  }

  private async realPartsOf(vector: Vector): Promise<Float64Array> {
    return realParts({ field: this.field, values: await this.backends.checker.download(vector) })
  }

  private async loadKernels(blockSize: number, stopwatch: Stopwatch): Promise<void> {
    const [{ main, checker }, { type }] = [this.backends, this.block.space]
    stopwatch.enter('init')
    // A single-precision x is rounded by the checker.
    const types = [valueTypeOf(this.field, 'double'), type]
    await Promise.all([...types.map((each) => checker.load(each, blockSize)), main.load(type, blockSize)])
    stopwatch.enter('setup')
  }

  private async inspect(pacer: Pacer): Promise<void> {
    const { given, share, field } = this
    const { checker } = this.backends
    const { analysis, rowMax, diagonal } = await given.inspect(pacer)
    this.analysis = analysis
    if (share.communicator.size > 1) {
      // This raises `rowMax` from the largest magnitudes in the block's rows to those in the whole rows.
      const measures = { rowMax: await this.realPartsOf(rowMax), diagonal: await checker.download(diagonal) }
      this.analysis = await analyseWhole(share, given.host, analysis, measures, pacer)
      checker.write(inField({ field: 'real', values: measures.rowMax }, field).values, rowMax)
    }
    this.iterated = this.analysis
    this.rowWeights = rowMax
    this.diagonal = diagonal
  }

  /** Where only fixed rows break the symmetry, takes the matrix without them, and gives their pivots. */
  private async decouple(scope: Scope, { settings, pacer }: Loading): Promise<HostVector | undefined> {
    const { given, share, analysis } = this
    const found =
      share.communicator.size === 1 && wantsSymmetry(settings) && (await decouple(given.host, analysis, pacer))
    if (!found) return undefined
    const own = scope.inner()
    const block = given.withHost(found.matrix, own)
    const iterated = await block.analysis(pacer)
    if (iterated.symmetry.kind === 'general') return void own.clear()
    this.block = block
    this.iterated = iterated
    return found.pivots
  }

  private async chooseBlocks({ settings, stopwatch, pacer }: Loading): Promise<void> {
    const { block, share, backends } = this
    const choose = () => planBlocks(block.host, backends.device, settings, pacer)
    const plan = await remember(block.ofPattern, 'block plan', choose)
    const found = await block.blocks(pacer, plan.size)
    const size = found && (!plan.onlyIfFull || isFull(found, block.host)) ? found.size : 1
    block.blockSize = common(share.communicator, size) ?? 1
    if (block.blockSize > 1) await this.loadKernels(block.blockSize, stopwatch)
  }

  private async normalise(scope: Scope, pivots: HostVector | undefined): Promise<void> {
    const { given, block, rowWeights } = this
    const { checker } = this.backends
    const [{ rowMaxRange }, { symmetry, diagonalSign }] = [this.analysis, this.iterated]
    this.exponent = Math.round((exponentOf(rowMaxRange[0]) + exponentOf(rowMaxRange[1])) / 2)
    this.sign = !symmetry.asymmetry && diagonalSign < 0 ? -1 : 1
    given.scale = block.scale = this.sign * 2 ** -this.exponent
    await checker.invert(Math.abs(this.scale), rowWeights, 1, rowWeights)
    if (!pivots) return
    this.fixedInverses = checker.vector(scope, rowWeights.space)
    await checker.upload(inverses(pivots, this.scale, 0), this.fixedInverses)
  }

  private async layOut(scope: Scope, pacer: Pacer): Promise<void> {
    const { given, block, share, backends } = this
    const whole = (backend: Backend, stored: Matrix): Promise<LinearOperator> =>
      distributedMatrix(matrixOperator(backend, stored), share, this.scale, { backend, scope, pacer })
    const { main, checker } = backends.local
    const stored = await block.stored(scope, pacer)
    this.working = await whole(main, stored)
    const same = backends.precision === 'double' && block === given
    const checked = same ? stored : await given.layOut(scope, 'double', 'checker', pacer)
    this.checked = checked.exact ?? checked
    const differs = anywhere(share.communicator, this.checked !== stored)
    this.exact = differs ? await whole(checker, this.checked) : this.working
    if (block !== given) given.dropTemporaries()
  }
}
