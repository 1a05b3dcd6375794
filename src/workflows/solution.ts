import type { Backend } from '../backends/backend.js'
import { type Scalar, scalarAt, type Vector } from '../backends/handles.js'
import { mapInBackground } from '../runtime/huge-pages.js'
import { type Scope, withScope } from '../runtime/scope.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { exponentOf } from '../sparse/values.js'
import type { Operator } from './operator.js'

/** Between this and its inverse, the square of a vector's largest entry is safe to add up. */
const SAFE_SIZE = 1e120
/** Undoing a normalisation by more than this power of two could overflow, or cost x digits. */
const SAFE_EXPONENT = 500

export type Norm = 'plain' | 'scaled'

/** The true residual of some x. */
export interface Residual extends Readonly<Record<Norm, number>> {
  readonly backwardError: number
}

/** a/b, where nothing out of nothing is 0. */
function ratio(a: number, b: number): number {
  return a === 0 ? 0 : a / b
}

/**
 * One right-hand side and its current x, on the backend, in double precision and in the operator's normalised units.
 * Every claim about a residual comes from `check`.
 */
export class Solution {
  /** b − Ax as of the start or the last `check`. Anyone may overwrite it. */
  readonly r: Vector
  /** That of the x it started with. */
  initial!: Residual
  private readonly backend: Backend
  private readonly b: Vector
  private readonly x: Vector
  /** Absent for as long as the saved x is zero. */
  private saved: Vector | undefined
  private readonly sums: Scalar
  private readonly result: HostVector
  private readonly mapped: Promise<unknown> | undefined
  private rhs = { exponent: 0, largest: 0, plain: 0, scaled: 0 }

  private constructor(
    private readonly scope: Scope,
    private readonly operator: Operator,
  ) {
    const { hardware, exactSpace } = operator
    const backend = hardware.checker
    this.backend = backend
    ;[this.b, this.x, this.r] = [0, 1, 2].map(() => backend.vector(scope, exactSpace))
    this.sums = backend.scalars(scope, 4)
    const { field, rows } = operator.host
    this.result = { field, values: new Float64Array(widthOf(field) * rows) }
    // On a GPU, mapping its pages would take longer than copying x into them, and the host has nothing else to do.
    this.mapped = hardware.device.kind === 'gpu' ? mapInBackground(this.result.values) : undefined
  }

  /** Starts with x0 saved, or zero if there is none, b is zero, or x0 is so far off that its residual overflows. */
  static async start(scope: Scope, operator: Operator, b: HostVector, x0?: HostVector): Promise<Solution> {
    const solution = new Solution(scope, operator)
    const { backend, x } = solution
    await backend.upload(b.values, solution.b)
    const exponent = exponentOf(await solution.largest(solution.b))
    backend.axpby(2 ** -exponent, solution.b, 0, solution.b)
    solution.rhs = { exponent, ...(await solution.norms(solution.b)) }

    if (x0 && solution.rhs.plain > 0) {
      await backend.upload(x0.values, x)
      solution.rescaleX(-1)
      operator.nullSpace?.clear(x)
      solution.initial = await solution.check()
      if (Number.isFinite(solution.initial.plain)) {
        solution.save()
        return solution
      }
    }
    backend.zero(x)
    backend.copy(solution.b, solution.r)
    const { plain, scaled, largest } = solution.rhs
    solution.initial = {
      plain: ratio(plain, plain),
      scaled: ratio(scaled, scaled),
      backwardError: ratio(largest, largest),
    }
    return solution
  }

  /** ‖b‖₂ in the user's units. */
  get rhsNorm(): number {
    return this.rhs.plain * 2 ** this.rhs.exponent
  }

  /** The norm of b in normalised units, by which a relative residual becomes the norm of `r`. */
  unit(norm: Norm): number {
    return this.rhs[norm]
  }

  /** The same in the user's units, where D is 1/(each row's largest magnitude). */
  userUnit(norm: Norm): number {
    return this.rhs[norm] * 2 ** (this.rhs.exponent - (norm === 'scaled' ? this.operator.exponent : 0))
  }

  async check(): Promise<Residual> {
    const { backend, operator, rhs, x, r } = this
    if (Math.abs(rhs.exponent - operator.exponent) > SAFE_EXPONENT) {
      // Judge the x that the user will get.
      this.rescaleX(1)
      this.rescaleX(-1)
    }
    backend.residual(operator.exact, this.b, x, r)
    const { largest, plain, scaled } = await this.norms(r)
    const matrixNorm = Math.abs(operator.scale) * operator.analysis.infinityNorm
    const size = matrixNorm * (await this.largest(x)) + rhs.largest
    // An unknown whose column is empty could be NaN without the residual showing it.
    const taint = Number.isNaN(size) ? size : 0
    return {
      plain: ratio(plain, rhs.plain) + taint,
      scaled: ratio(scaled, rhs.scaled) + taint,
      backwardError: ratio(largest, size),
    }
  }

  /** x += factor·d, for a d of the worker. It overwrites r. */
  async correct(factor: number, d: Vector): Promise<void> {
    const { backend, x, r } = this
    const { hardware, workingSpace } = this.operator
    if (hardware.precision !== 'double') await hardware.toChecker(d, r)
    backend.axpby(factor, hardware.precision === 'double' ? d : r, 1, x)
    this.operator.nullSpace?.clear(x)
    if (hardware.precision !== 'single') return
    await withScope(async (scope) => {
      const rounded = backend.vector(scope, workingSpace)
      backend.copy(x, rounded)
      backend.copy(rounded, x)
    })
  }

  save(): void {
    this.saved ??= this.backend.vector(this.scope, this.x.space)
    this.backend.copy(this.x, this.saved)
  }

  restore(): void {
    if (this.saved) this.backend.copy(this.saved, this.x)
    else this.backend.zero(this.x)
  }

  /** The saved x in the user's units. */
  async download(): Promise<HostVector> {
    this.restore()
    this.rescaleX(1)
    await this.mapped
    await this.backend.read(this.x, this.result.values)
    this.restore()
    return this.result
  }

  /** b − Ax for the saved x, in the user's units. */
  async residual(): Promise<HostVector> {
    this.restore()
    await this.check()
    this.backend.axpby(2 ** this.rhs.exponent, this.r, 0, this.r)
    return { field: this.result.field, values: await this.backend.download(this.r) }
  }

  /** ‖Dr‖₂/‖Db‖₂ for whatever r holds. */
  async scaledShareOfR(): Promise<number> {
    return ratio((await this.norms(this.r)).scaled, this.rhs.scaled)
  }

  /** ‖d‖₂/‖x‖₂ for a d of the worker. It overwrites r. */
  async shareOfX(d: Vector): Promise<number> {
    await this.operator.hardware.toChecker(d, this.r)
    const [ofD, ofX] = await this.sizesOf(this.r, this.x)
    return ratio(ofD.euclidean, ofX.euclidean)
  }

  /** Takes x to the user's units (1) or back (−1). The factor may be past a double's range, so it goes in two halves. */
  private rescaleX(direction: 1 | -1): void {
    const exponent = direction * (this.rhs.exponent - this.operator.exponent)
    const half = Math.trunc(exponent / 2)
    this.backend.axpby(this.operator.sign * 2 ** half, this.x, 0, this.x)
    this.backend.axpby(2 ** (exponent - half), this.x, 0, this.x)
  }

  private async largest(v: Vector): Promise<number> {
    this.backend.maxAbs(v, this.sums)
    return (await this.backend.readScalars(this.sums, 1))[0]
  }

  private norms(v: Vector): Promise<{ largest: number; plain: number; scaled: number }> {
    return withScope(async (scope) => {
      const weighted = this.backend.vector(scope, v.space)
      this.backend.pointwise(this.operator.rowWeights, v, weighted)
      const [{ largest, euclidean }, scaled] = await this.sizesOf(v, weighted)
      return { largest, plain: euclidean, scaled: scaled.euclidean }
    })
  }

  /** Of two vectors, in one trip to the backend unless their squares are unsafe. */
  private async sizesOf(...vectors: [Vector, Vector]): Promise<{ largest: number; euclidean: number }[]> {
    const { backend, sums } = this
    vectors.forEach((v, at) => {
      backend.maxAbs(v, scalarAt(sums, 2 * at))
      backend.dot(v, v, scalarAt(sums, 2 * at + 1))
    })
    const parts = await backend.readScalars(sums, 4)
    const sizes = []
    for (const [at, v] of vectors.entries()) {
      const [largest, , squares] = parts.subarray(4 * at)
      const unsafe = largest > SAFE_SIZE || (largest > 0 && largest < 1 / SAFE_SIZE)
      sizes.push({ largest, euclidean: unsafe ? await this.rescaledNorm(v, largest) : Math.sqrt(squares) })
    }
    return sizes
  }

  private rescaledNorm(v: Vector, largest: number): Promise<number> {
    const { backend, sums } = this
    const scale = 2 ** exponentOf(largest)
    return withScope(async (scope) => {
      const scaled = backend.vector(scope, v.space)
      backend.axpby(1 / scale, v, 0, scaled)
      backend.dot(scaled, scaled, sums)
      return scale * Math.sqrt((await backend.readScalars(sums, 1))[0])
    })
  }
}
