import type { Pacer } from '../runtime/pacer.js'
import type { Scope } from '../runtime/scope.js'
import { type BlockPattern, blockPattern } from '../sparse/blocks.js'
import { type Inspection, inspect, type RowMeasures } from '../sparse/inspection.js'
import { type CsrMatrix, widthOf } from '../sparse/types.js'
import { inField, inverses } from '../sparse/values.js'
import type { DirectKernels } from './direct.js'
import {
  type Coefficient,
  type Factor,
  type FactorKind,
  type Matrix,
  type MultiVector,
  type Replay,
  type Scalar,
  type Source,
  type Space,
  type Staged,
  scalarAt,
  VALUE_TYPES,
  type ValueType,
  type Vector,
} from './handles.js'
import type { HostSetupKernels } from './host-setup.js'
import type { HostTasks } from './host-tasks.js'
import type { FillOrderings, OrderingRequest } from './orderings.js'
import type { SetupKernels, SetupRequest } from './setup.js'
import type { ViewKernels } from './views.js'

/** In the order that every backend's kernels number them. The last three ignore b, and `sqrt` is of the real part. */
export const OPERATORS = ['+', '-', '*', '/', 'copy', 'conjugate', 'sqrt'] as const
export type Operator = (typeof OPERATORS)[number]

/** Asks `advance` to apply a diagonal preconditioner in the same pass: z = diagonal∘r and rho = rᴴz. */
export interface DiagonalStep<V extends Vector = Vector> {
  readonly diagonal: V
  readonly z: V
  readonly rho: Scalar
}

/**
 * All that solvers and preconditioners know of hardware.
 *
 * Calls enqueue work in order, and only what returns a promise waits for it. Outputs come last. Sums are accumulated in
 * a fixed order, and in double precision where the device has it. Nothing is checked here: handles must be live, of this
 * backend, and fit.
 */
export abstract class Backend {
  abstract readonly name: string
  abstract readonly device: string
  abstract readonly threads: number
  /** The kernels that only `openBackend` offers, if this backend has them. */
  readonly views?: ViewKernels
  /** Without these, a complete factor is built as a threshold one that drops nothing. */
  readonly direct?: DirectKernels
  /** With these and `views`, it can be one rank of many. */
  readonly hostTasks?: HostTasks

  /** Readies the kernels of a value type and block size. It must come before any other use of them, or of scalars. */
  abstract load(type: ValueType, blockSize?: number): Promise<void>
  /** Gives the hardware back. Every scope must have been cleared. */
  abstract close(): void

  // Vectors. A new one holds arbitrary values.

  abstract vector(scope: Scope, space: Space): Vector
  abstract multiVector(scope: Scope, space: Space, count: number): MultiVector
  abstract write(values: Float64Array, y: Vector): void
  abstract read(x: Vector, values: Float64Array): Promise<void>
  /** `write`, which may be quicker for being waited for. */
  async upload(values: Float64Array, y: Vector): Promise<void> {
    this.write(values, y)
  }

  /** `read` into a new array. */
  async download(x: Vector): Promise<Float64Array> {
    const values = new Float64Array(widthOf(VALUE_TYPES[x.space.type].field) * x.space.length)
    await this.read(x, values)
    return values
  }

  abstract zero(y: Vector): void
  /** y = x, which may differ from y in precision. */
  abstract copy(x: Vector, y: Vector): void
  /** y = αx + βy. With the number 0 for β, y is not read. */
  abstract axpby(alpha: Coefficient, x: Vector, beta: Coefficient, y: Vector): void
  /** y = d∘x */
  abstract pointwise(d: Vector, x: Vector, y: Vector): void
  /** y = 1/(scale·x) value by value, and `forZero` where that divides by zero. It cannot be recorded. */
  async invert(scale: number, x: Vector, forZero: number, y: Vector): Promise<void> {
    this.write(inverses({ field: VALUE_TYPES[x.space.type].field, values: await this.download(x) }, scale, forZero), y)
  }

  /** out = xᴴy */
  abstract dot(x: Vector, y: Vector, out: Scalar): void
  /** out = ‖x‖∞, which is not finite if any entry is not. */
  abstract maxAbs(x: Vector, out: Scalar): void

  // Matrices and factors.

  /** Brings a matrix within reach of set-up. What is built from the result outlives it. */
  async stage(_scope: Scope, host: CsrMatrix, _pacer: Pacer): Promise<Staged> {
    return { host }
  }

  /** For a square matrix. It fills in the `measures`, which are of its field in double precision. */
  async inspect({ host }: Staged, measures: RowMeasures<Vector>, pacer: Pacer): Promise<Inspection> {
    const { rowMax, diagonal, ...inspection } = await inspect(host, pacer)
    this.write(inField({ field: 'real', values: rowMax }, host.field).values, measures.rowMax)
    this.write(diagonal, measures.diagonal)
    return inspection
  }

  /**
   * Whether it can show, more quickly than the host, that every row of an inspected matrix is connected with one whose sum is
   * over `share` of its magnitudes.
   */
  async allReachGround(_staged: Staged, _share: number): Promise<boolean> {
    return false
  }

  /** The blocks of a square matrix: those that hold a stored entry, and all the diagonal ones. */
  findBlocks({ host }: Staged, size: number, pacer: Pacer): Promise<BlockPattern> {
    return blockPattern(host, size, pacer)
  }

  abstract matrix(scope: Scope, source: Source, type: ValueType, pacer: Pacer): Promise<Matrix>
  /** y = Ax */
  abstract multiply(A: Matrix, x: Vector, y: Vector): void
  /**
   * For a square A in double precision: r = b − Ax as if in twice that, and terms = |A||x|. Returns false, having done
   * nothing, where that is left to the host.
   */
  exactResidual(_A: Matrix, _b: Vector, _x: Vector, _r: Vector, _terms: Vector): boolean {
    return false
  }
  /** Whether it takes a `colored` source of this square matrix, or of the same with more of its diagonal. */
  async canColor(_staged: Staged): Promise<boolean> {
    return false
  }

  /** Lays out a factor for a square pattern that holds its whole diagonal and, for `ic0`, is symmetric. */
  abstract analyse(scope: Scope, source: Source, kind: FactorKind, type: ValueType, pacer: Pacer): Promise<Factor>
  /**
   * Factors A + shift·diag(A), on the pattern analysed, and resolves to the first row with a bad pivot, if there is one.
   * A `given` factor only takes the source's values.
   */
  abstract factorize(source: Source, shift: number, factor: Factor, pacer: Pacer): Promise<number | undefined>
  /** z = (LDU)⁻¹r */
  abstract solveFactor(factor: Factor, r: Vector, z: Vector): void

  /** The kernels that build multigrid, for as long as `scope`. A backend that has none borrows the CPU's. */
  setup(scope: Scope, request: SetupRequest): Promise<SetupKernels> {
    return this.hostSetup(scope, request)
  }

  /**
   * Whether the prolongators and restrictions that its set-up makes serve as matrices of this type too, so that keeping
   * them takes no more memory.
   */
  sharesTransfers(_type: ValueType): boolean {
    return false
  }

  /** The CPU's set-up kernels, even if the backend has its own. Ranks build multigrid together with these. */
  async hostSetup(scope: Scope, request: SetupRequest): Promise<HostSetupKernels> {
    return (await import('./cpu/setup/index.js')).borrowedSetup(this, scope, request)
  }

  /** The fill-reducing orderings of a graph, for as long as `scope`. They always run on the CPU. */
  async orderings(scope: Scope, request: OrderingRequest): Promise<FillOrderings> {
    return (await import('./cpu/orderings/index.js')).borrowedOrderings(scope, request)
  }

  // Scalars. New ones are zero.

  abstract scalars(scope: Scope, count?: number): Scalar
  abstract writeScalar(value: number, out: Scalar): void
  /** Real and imaginary parts, interleaved. */
  abstract readScalars(first: Scalar, count: number): Promise<Float64Array>
  abstract binary(a: Scalar, operator: Operator, b: Scalar, out: Scalar): void
  unary(operator: 'copy' | 'conjugate' | 'sqrt', a: Scalar, out: Scalar): void {
    this.binary(a, operator, a, out)
  }

  /** Overwrites x with U⁻¹x or U⁻ᴴx, for an upper triangle packed by columns. */
  abstract solvePacked(form: 'plain' | 'adjoint', order: number, U: Scalar, x: Scalar): void
  /**
   * Brings column j of a Hessenberg matrix into triangular form. `column` has its first j + 1 entries and `below` the
   * real one under them. Applies the earlier `rotations` (two scalars each), appends the one that removes `below` and
   * leaves a real diagonal, applies that to g, and sets `residual` to |g[j + 1]|.
   */
  abstract givens(j: number, column: Scalar, below: Scalar, rotations: Scalar, g: Scalar, residual: Scalar): void

  // Replay.

  /** Records the calls that `body` makes, without running them. Replayed, each is skipped once `stop` is not zero. */
  abstract record(scope: Scope, stop: Scalar, body: () => void): Replay
  /** Sets `stop` to `code` unless Re a < Re b. A NaN therefore stops. */
  abstract stopUnlessLess(a: Scalar, b: Scalar, code: number, stop: Scalar): void
  /** `log` is a count and then a ring of `capacity` scalars. Puts `value` in the ring at the count, and adds 1 to that. */
  abstract append(value: Scalar, capacity: number, log: Scalar): void

  // Fused operations. These definitions say what they mean; a tuned backend does each in one pass over memory.

  /** y = Ax and out = xᴴy */
  multiplyDot(A: Matrix, x: Vector, y: Vector, out: Scalar): void {
    this.multiply(A, x, y)
    this.dot(x, y, out)
  }

  /** r = b − Ax, where r is neither b nor x. */
  residual(A: Matrix, b: Vector, x: Vector, r: Vector): void {
    this.multiply(A, x, r)
    this.axpby(1, b, -1, r)
  }

  /** y = x + ω·d∘(b − Ax), where y is neither b nor x. */
  relax(A: Matrix, omega: number, d: Vector, b: Vector, x: Vector, y: Vector): void {
    this.residual(A, b, x, y)
    this.pointwise(d, y, y)
    this.axpby(1, x, omega, y)
  }

  /** x += αp, r −= αq and squares = ‖r‖² */
  advance(alpha: Scalar, p: Vector, q: Vector, x: Vector, r: Vector, squares: Scalar, next?: DiagonalStep): void {
    this.axpby(alpha, p, 1, x)
    this.axpby({ minus: alpha }, q, 1, r)
    this.dot(r, r, squares)
    if (!next) return
    this.pointwise(next.diagonal, r, next.z)
    this.dot(r, next.z, next.rho)
  }

  /** h = Vᴴw and gram = Vᴴv, over the first `count` columns of V, where v is the last of those. */
  multiDot(V: MultiVector, count: number, w: Vector, h: Scalar, gram: Scalar): void {
    for (let i = 0; i < count; i++) {
      this.dot(V.columns[i], w, scalarAt(h, i))
      this.dot(V.columns[i], V.columns[count - 1], scalarAt(gram, i))
    }
  }

  /** w += sign·Vh over the first `count` columns of V, and squares = ‖w‖² */
  multiAxpy(sign: 1 | -1, V: MultiVector, count: number, h: Scalar, w: Vector, squares: Scalar): void {
    for (let i = 0; i < count; i++) {
      this.axpby(sign < 0 ? { minus: scalarAt(h, i) } : scalarAt(h, i), V.columns[i], 1, w)
    }
    this.dot(w, w, squares)
  }
}
