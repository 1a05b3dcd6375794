import type { Backend } from '../backends/backend.js'
import { type Scalar, scalarAt, type Vector } from '../backends/handles.js'
import { mapInBackground } from '../runtime/huge-pages.js'
import { type Scope, withScope } from '../runtime/scope.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { exponentOf } from '../sparse/values.js'
import type { NormalisedMatrix } from './normalised-matrix.js'
import { NORMS, type Norm, type Residual, type Targets } from './norms.js'
import type { NullSpace, System } from './null-space.js'
import { epsilonOf } from './rounding-floor.js'

/** Between this and its inverse, the square of a vector's largest entry is safe to add up. */
const SAFE_SIZE = 1e120
/** Undoing a normalisation by more than this power of two could overflow, or cost x digits. */
const SAFE_EXPONENT = 500

/** A random load seldom has less than its largest entry over this along a given direction. */
const DILUTION = 30
/** A residual this many times what rounding could have made of it is taken as it was computed. */
const ABOVE_ROUNDING = 16

/** All in the matrix's field. */
export interface Aim {
  readonly b: HostVector
  readonly x0?: HostVector
  readonly targets: Targets
  /** A norm of the residual that is small enough too, in the user's units. */
  readonly atol?: number
  /** Whether to count what Ax has along a null space that leaks. */
  readonly whole?: boolean
  /** An earlier x, whose array the new one takes over. */
  readonly replaces?: HostVector
}

/** A load whose x stays on the backend. A `uniform` one is each row's largest magnitude. */
export interface Load extends Omit<Aim, 'b'> {
  readonly b: HostVector | 'uniform'
  readonly probing: true
}

export interface Downloaded {
  readonly x: HostVector
  /** ‖x − y‖∞/‖x‖∞, for the y that it has replaced. */
  readonly moved?: number
}

/** a/b, where nothing out of nothing is 0. */
function ratio(a: number, b: number): number {
  return a === 0 ? 0 : a / b
}

/**
 * One right-hand side and its current x, on the backend, in double precision and in the matrix's normalised units.
 * Every claim about a residual comes from `check`.
 */
export class Solution {
  /** b − Ax as of the start or the last `check`. Anyone may overwrite it. */
  readonly r: Vector
  /** That of the x it started with. */
  initial!: Residual
  targets!: Targets
  private readonly backend: Backend
  private readonly b: Vector
  private readonly x: Vector
  /** Absent for as long as the saved x is zero. */
  private saved: Vector | undefined
  private readonly sums: Scalar
  private readonly result: HostVector
  private readonly mapped: Promise<unknown> | undefined
  private rhs = { exponent: 0, largest: 0, plain: 0, scaled: 0, peak: 0 }

  private constructor(
    private readonly scope: Scope,
    private readonly matrix: NormalisedMatrix,
    private readonly nullSpace: NullSpace | undefined,
    private readonly aim: Aim | Load,
  ) {
    const { backends, field, exact } = matrix
    const backend = backends.checker
    this.backend = backend
    ;[this.b, this.x, this.r] = [0, 1, 2].map(() => backend.vector(scope, exact.domain))
    this.sums = backend.scalars(scope, 4)
    this.result = aim.replaces ?? { field, values: new Float64Array(widthOf(field) * exact.domain.length) }
    // On a GPU, mapping its pages would take longer than copying x into them, and the host has nothing else to do.
    const wanted = backends.device.kind === 'gpu' && !('probing' in aim) && !aim.replaces
    this.mapped = wanted ? mapInBackground(this.result.values) : undefined
  }

  /** Starts with x0 saved, or zero if there is none, b is zero, or x0 is so far off that its residual overflows. */
  static async start(scope: Scope, { matrix, nullSpace }: System, aim: Aim | Load): Promise<Solution> {
    const { b, x0, targets, atol = 0 } = aim
    const solution = new Solution(scope, matrix, nullSpace, aim)
    const { backend, x } = solution
    if (b === 'uniform') await backend.invert(1, matrix.rowWeights, 0, solution.b)
    else await backend.upload(b.values, solution.b)
    const exponent = exponentOf(await solution.largest(solution.b))
    backend.axpby(2 ** -exponent, solution.b, 0, solution.b)
    solution.rhs = { exponent, ...(await solution.norms(solution.b)) }
    const least = atol && atol / solution.rhsNorm
    solution.targets = Object.fromEntries(
      Object.entries(targets).map(([norm, target]) => [norm, Math.max(target, least)]),
    ) as Targets

    if (x0 && solution.rhs.plain > 0) {
      await backend.upload(x0.values, x)
      solution.rescaleX(-1)
      if (!aim.whole) await solution.clearNullSpace(x)
      solution.initial = await solution.check()
      if (Number.isFinite(solution.initial.plain)) {
        solution.save()
        return solution
      }
    }
    backend.zero(x)
    backend.copy(solution.b, solution.r)
    const all = Number(solution.rhs.plain > 0)
    solution.initial = { plain: all, scaled: all, peak: all, backwardError: all, perUnitOfX: all && all / 0 }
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

  async check(): Promise<Residual> {
    const { backend, matrix, rhs, x, r } = this
    if (Math.abs(rhs.exponent - matrix.exponent) > SAFE_EXPONENT) {
      // Judge the x that the user will get.
      this.rescaleX(1)
      this.rescaleX(-1)
    }
    matrix.exact.apply(x, r)
    backend.axpby(1, this.b, -1, r)
    const largestOfX = await this.largest(x)
    const rounded = await this.measureR(largestOfX)
    if (this.isBeyondDoubt(rounded, largestOfX)) return rounded

    const terms = await withScope(async (scope) => {
      const sizes = backend.vector(scope, r.space)
      await matrix.exactResidual(this.b, x, r, sizes)
      return this.norms(sizes)
    })
    const epsilon = epsilonOf(matrix.backends.precision)
    const floor = Object.fromEntries(NORMS.map((norm) => [norm, ratio(epsilon * terms[norm], rhs[norm])]))
    return { ...(await this.measureR(largestOfX)), floor: floor as Record<Norm, number> }
  }

  private async measureR(largestOfX: number): Promise<Residual> {
    const { matrix, rhs, r } = this
    if (this.nullSpace?.leaks && !this.aim.whole) await this.clearNullSpace(r)
    const norms = await this.norms(r)
    const size = Math.abs(matrix.scale) * matrix.analysis.infinityNorm * largestOfX + rhs.largest
    // An unknown whose column is empty could be NaN without the residual showing it.
    const shares = this.relative(norms, Number.isNaN(size) ? size : 0)
    return { ...shares, backwardError: ratio(norms.largest, size), perUnitOfX: ratio(norms.peak, largestOfX) }
  }

  /** Whether each residual meets its target whatever rounding did to it, or is far above what rounding can leave. */
  private isBeyondDoubt(residual: Residual, largestOfX: number): boolean {
    const { analysis, scale, backends } = this.matrix
    const { rows, entries, infinityNorm } = analysis
    // Bounds on the norms of |A||x|, for a largest x of 1.
    const terms = {
      plain: Math.sqrt(rows) * Math.abs(scale) * infinityNorm,
      scaled: entries / Math.sqrt(rows),
      peak: entries / rows,
    }
    return NORMS.every((norm) => {
      const [target, size] = [this.targets[norm], ratio(terms[norm] * largestOfX, this.rhs[norm])]
      if (target === undefined || !Number.isFinite(residual[norm])) return true
      if (residual[norm] <= target && !this.aim.whole) return residual[norm] + Number.EPSILON * size <= target
      return !this.aim.whole && residual[norm] >= ABOVE_ROUNDING * epsilonOf(backends.precision) * size
    })
  }

  private async clearNullSpace(v: Vector): Promise<void> {
    if (!this.nullSpace) return
    const values = await this.backend.download(v)
    this.nullSpace.clear(values)
    await this.backend.upload(values, v)
  }

  /** x += factor·d, for a d of the main backend. It overwrites r. */
  async correct(factor: number, d: Vector): Promise<void> {
    const { backend, x, r } = this
    const { backends } = this.matrix
    if (backends.precision !== 'double') await backends.toChecker(d, r)
    backend.axpby(factor, backends.precision === 'double' ? d : r, 1, x)
    await this.settleX()
  }

  /** Gives fixed unknowns their values, if they have been cut loose, and says whether that changed x. r stays as it was. */
  meetFixedRows(): Promise<boolean> | false {
    const { backend, matrix, x, r } = this
    const { fixedInverses } = matrix
    if (!fixedInverses) return false
    return withScope(async (scope) => {
      const d = backend.vector(scope, r.space)
      backend.pointwise(fixedInverses, r, d)
      if (!((await this.largest(d)) > 0)) return false
      backend.axpby(1, d, 1, x)
      await this.settleX()
      return true
    })
  }

  private async settleX(): Promise<void> {
    const { backend, x } = this
    const { backends, working } = this.matrix
    await this.clearNullSpace(x)
    if (backends.precision !== 'single') return
    await withScope(async (scope) => {
      const rounded = backend.vector(scope, working.domain)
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

  /** The saved x in the user's units. If it replaces another, it says how far it has moved, and overwrites r. */
  async download(): Promise<Downloaded> {
    const { backend, result, aim } = this
    this.restore()
    this.rescaleX(1)
    const moved = aim.replaces && (await this.distanceFrom(aim.replaces))
    await this.mapped
    await backend.read(this.x, result.values)
    this.restore()
    return { x: result, moved }
  }

  private async distanceFrom(earlier: HostVector): Promise<number> {
    const { backend, x, r } = this
    await backend.upload(earlier.values, r)
    backend.axpby(1, x, -1, r)
    return ratio(await this.largest(r), await this.largest(x))
  }

  /** The norms of whatever r holds, relative to those of b. */
  async sharesOfR(): Promise<Record<Norm, number>> {
    return this.relative(await this.norms(this.r))
  }

  private relative({ plain, scaled, peak }: Record<Norm, number>, taint = 0): Record<Norm, number> {
    const share = (norm: number, of: Norm): number => ratio(norm, this.rhs[of]) + taint
    return { plain: share(plain, 'plain'), scaled: share(scaled, 'scaled'), peak: share(peak, 'peak') }
  }

  /**
   * What the saved x shows of ‖(DA)⁻¹‖∞, for a b that loads every row. Where x changes sign, only a part of b was along it,
   * which the Rayleigh quotient makes up for. It overwrites r.
   */
  async amplification(): Promise<number> {
    const { backend, sums, x, r, rhs } = this
    this.restore()
    backend.pointwise(this.matrix.rowWeights, this.b, r)
    const [{ largest, euclidean }] = await this.sizesOf(x, r)
    backend.dot(x, r, sums)
    const along = Math.hypot(...(await backend.readScalars(sums, 1)))
    return Math.max(ratio(largest, rhs.peak), euclidean * Math.min(ratio(euclidean, along), DILUTION / rhs.peak))
  }

  /** ‖d‖₂/‖x‖₂ for a d of the main backend. It overwrites r. */
  async shareOfX(d: Vector): Promise<number> {
    await this.matrix.backends.toChecker(d, this.r)
    const [ofD, ofX] = await this.sizesOf(this.r, this.x)
    return ratio(ofD.euclidean, ofX.euclidean)
  }

  /** Takes x to the user's units (1) or back (−1). The factor may be past a double's range, so it goes in two halves. */
  private rescaleX(direction: 1 | -1): void {
    const exponent = direction * (this.rhs.exponent - this.matrix.exponent)
    const half = Math.trunc(exponent / 2)
    this.backend.axpby(this.matrix.sign * 2 ** half, this.x, 0, this.x)
    this.backend.axpby(2 ** (exponent - half), this.x, 0, this.x)
  }

  private async largest(v: Vector): Promise<number> {
    this.backend.maxAbs(v, this.sums)
    return (await this.backend.readScalars(this.sums, 1))[0]
  }

  private norms(v: Vector): Promise<Record<Norm | 'largest', number>> {
    return withScope(async (scope) => {
      const weighted = this.backend.vector(scope, v.space)
      this.backend.pointwise(this.matrix.rowWeights, v, weighted)
      const [{ largest, euclidean }, scaled] = await this.sizesOf(v, weighted)
      return { largest, plain: euclidean, scaled: scaled.euclidean, peak: scaled.largest }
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
