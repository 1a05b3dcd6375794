import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { Inspection, RowMeasures } from '../../sparse/inspection.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { Backend, type DiagonalStep, OPERATORS, type Operator } from '../backend.js'
import {
  type Coefficient,
  type FactorKind,
  type Replay,
  type Scalar,
  type Source,
  type Space,
  splitCoefficient,
  VALUE_TYPES,
  type ValueType,
} from '../handles.js'
import type { HostTasks } from '../host-tasks.js'
import type { SetupKernels, SetupRequest } from '../setup.js'
import { addBasis, allocateBasis, dotBasis, type GpuMultiVector } from './basis.js'
import { GpuDirect } from './direct/index.js'
import { type Argument, type DeviceFacts, double } from './driver.js'
import { analyseFactor, factorize, type GpuFactor } from './factor.js'
import { allReachGround } from './grounding.js'
import { inspectOnDevice } from './inspection.js'
import type { Kernels } from './kernels.js'
import { isSymmetric } from './levels.js'
import { buildMatrix } from './matrix.js'
import { bytesOf, type GpuVector } from './operands.js'
import { exactResidual, type GpuMatrix, multiply, multiplyDot, relax } from './products.js'
import { groupsFor, Queue } from './queue.js'
import { gpuSetup } from './setup/index.js'
import { OP } from './source.js'
import { findBlocks, type GpuCsr, sparsityOf, stage } from './staged.js'
import { solveFactor } from './sweeps.js'
import { GpuViews } from './views.js'

/** The kernels of kernels/, on a CUDA or OpenCL device. */
export class GpuBackend extends Backend {
  readonly name: string
  readonly device: string
  readonly threads = 1
  override readonly views: GpuViews
  override readonly direct: GpuDirect
  override readonly hostTasks: HostTasks = {
    run: (task) => this.queue.interject(task),
    read: (first, parts) => parts.set(this.queue.readScalarsNow(first, parts.length / 2)),
    write: (parts, first) => this.queue.writeScalars(parts, first),
  }
  private readonly queue: Queue
  /** The matrices that are staged now, which multigrid's set-up need not send again. */
  private readonly staged = new Map<CsrMatrix, GpuCsr>()

  constructor(
    private readonly kernels: Kernels,
    facts: DeviceFacts,
  ) {
    super()
    this.name = kernels.driver.name
    this.device = kernels.driver.device
    this.queue = new Queue(kernels)
    this.views = new GpuViews(this.queue)
    this.direct = new GpuDirect(kernels, this.queue, facts)
  }

  async load(type: ValueType, blockSize = 1): Promise<void> {
    await Promise.all([this.kernels.load(type, 1), this.kernels.load(type, blockSize)])
  }

  close(): void {
    this.queue.close()
  }

  vector(scope: Scope, space: Space): GpuVector {
    return { space, buffer: this.queue.borrow(scope, bytesOf(space)) }
  }

  multiVector(scope: Scope, space: Space, count: number): GpuMultiVector {
    return allocateBasis(this.queue, scope, space, count)
  }

  write(values: Float64Array, y: GpuVector): void {
    this.queue.write(VALUE_TYPES[y.space.type].single ? new Float32Array(values) : values, y.buffer)
  }

  override async upload(values: Float64Array, y: GpuVector): Promise<void> {
    await this.queue.send(VALUE_TYPES[y.space.type].single ? new Float32Array(values) : values, y.buffer)
  }

  async read({ space, buffer }: GpuVector, values: Float64Array): Promise<void> {
    if (VALUE_TYPES[space.type].single) values.set(await this.queue.read(buffer, new Float32Array(values.length)))
    else await this.queue.read(buffer, values)
  }

  zero(y: GpuVector): void {
    this.queue.fill(0, bytesOf(y.space) / 4, y.buffer)
  }

  copy(x: GpuVector, y: GpuVector): void {
    if (x === y) return
    if (x.space.type === y.space.type) this.axpby(1, x, 0, y)
    else if (VALUE_TYPES[y.space.type].single) this.elementwise('from_wide', y.space, [double(1), x.buffer, y.buffer])
    else this.elementwise('to_wide', x.space, [x.buffer, y.buffer])
  }

  axpby(alpha: Coefficient, x: GpuVector, beta: Coefficient, y: GpuVector): void {
    this.elementwise('axpby', y.space, [...coefficientArgs(alpha), x.buffer, ...coefficientArgs(beta), y.buffer])
  }

  pointwise(d: GpuVector, x: GpuVector, y: GpuVector): void {
    this.elementwise('pointwise', y.space, [d.buffer, x.buffer, y.buffer])
  }

  override async invert(scale: number, x: GpuVector, forZero: number, y: GpuVector): Promise<void> {
    this.elementwise('invert_values', y.space, [double(scale), x.buffer, double(forZero), y.buffer])
  }

  dot(x: GpuVector, y: GpuVector, out: Scalar): void {
    this.summing('dot_product', x.space, [x.buffer, y.buffer], [out])
  }

  maxAbs(x: GpuVector, out: Scalar): void {
    this.summing('max_abs', x.space, [x.buffer], [out], OP.LARGEST)
  }

  override async stage(scope: Scope, host: CsrMatrix, pacer: Pacer): Promise<GpuCsr> {
    const staged = await stage(this.queue, scope, host, pacer)
    this.staged.set(host, staged)
    scope.defer(() => this.staged.delete(host))
    return staged
  }

  override setup(scope: Scope, request: SetupRequest): Promise<SetupKernels> {
    return gpuSetup(this.kernels, this.queue, scope, request, this.staged)
  }

  override inspect(staged: GpuCsr, measures: RowMeasures<GpuVector>): Promise<Inspection> {
    return inspectOnDevice(this.queue, staged, measures)
  }

  override allReachGround(staged: GpuCsr, share: number): Promise<boolean> {
    return allReachGround(this.queue, staged, share)
  }

  override findBlocks(staged: GpuCsr, size: number): Promise<BlockPattern> {
    return findBlocks(this.queue, staged, size)
  }

  matrix(scope: Scope, source: Source<GpuCsr>, type: ValueType): Promise<GpuMatrix> {
    return buildMatrix(this.queue, scope, source, type)
  }

  multiply(A: GpuMatrix, x: GpuVector, y: GpuVector): void {
    multiply(this.queue, A, x.buffer, y.buffer)
  }

  override exactResidual(A: GpuMatrix, b: GpuVector, x: GpuVector, r: GpuVector, terms: GpuVector): boolean {
    return exactResidual(this.queue, A, b.buffer, x.buffer, r.buffer, terms.buffer)
  }

  override canColor(staged: GpuCsr): Promise<boolean> {
    return isSymmetric(this.queue, sparsityOf(staged))
  }

  analyse(scope: Scope, source: Source<GpuCsr>, kind: FactorKind, type: ValueType, pacer: Pacer): Promise<GpuFactor> {
    return analyseFactor(this.queue, scope, source, kind, type, pacer)
  }

  factorize(source: Source<GpuCsr>, shift: number, factor: GpuFactor, pacer: Pacer): Promise<number | undefined> {
    return factorize(this.queue, source, shift, factor, pacer)
  }

  solveFactor(factor: GpuFactor, r: GpuVector, z: GpuVector): void {
    solveFactor(this.queue, factor, r.buffer, z.buffer)
  }

  scalars(scope: Scope, count = 1): Scalar {
    return this.queue.newScalars(scope, count)
  }

  writeScalar(value: number, out: Scalar): void {
    this.queue.writeScalars(Float64Array.of(value, 0), out)
  }

  readScalars(first: Scalar, count: number): Promise<Float64Array> {
    return this.queue.readScalars(first, count)
  }

  binary(a: Scalar, operator: Operator, b: Scalar, out: Scalar): void {
    this.queue.instruct(OP.ADD + OPERATORS.indexOf(operator), a, b, out)
  }

  solvePacked(form: 'plain' | 'adjoint', order: number, U: Scalar, x: Scalar): void {
    this.queue.launch('any', 'solve_packed', 1, [Number(form === 'adjoint'), order, U.slot, x.slot])
  }

  givens(j: number, column: Scalar, below: Scalar, rotations: Scalar, g: Scalar, residual: Scalar): void {
    this.queue.launch('any', 'givens', 1, [j, column.slot, below.slot, rotations.slot, g.slot, residual.slot])
  }

  record(scope: Scope, stop: Scalar, body: () => void): Replay {
    return this.queue.record(scope, stop, body)
  }

  stopUnlessLess(a: Scalar, b: Scalar, code: number, stop: Scalar): void {
    this.queue.instruct(OP.STOP | (code << 8), a, b, stop)
  }

  append(value: Scalar, capacity: number, log: Scalar): void {
    this.queue.instruct(OP.APPEND | (capacity << 8), value, value, log)
  }

  override multiplyDot(A: GpuMatrix, x: GpuVector, y: GpuVector, out: Scalar): void {
    if (!multiplyDot(this.queue, A, x.buffer, y.buffer, out)) super.multiplyDot(A, x, y, out)
  }

  override residual(A: GpuMatrix, b: GpuVector, x: GpuVector, r: GpuVector): void {
    if (!relax(this.queue, A, 1, null, b.buffer, x.buffer, r.buffer)) super.residual(A, b, x, r)
  }

  override relax(A: GpuMatrix, omega: number, d: GpuVector, b: GpuVector, x: GpuVector, y: GpuVector): void {
    if (!relax(this.queue, A, omega, d.buffer, b.buffer, x.buffer, y.buffer)) super.relax(A, omega, d, b, x, y)
  }

  override advance(
    alpha: Scalar,
    p: GpuVector,
    q: GpuVector,
    x: GpuVector,
    r: GpuVector,
    squares: Scalar,
    next?: DiagonalStep<GpuVector>,
  ): void {
    const vectors = [p, q, x, r, next?.diagonal, next?.z].map((vector) => vector?.buffer ?? null)
    this.summing('advance', r.space, [alpha.slot, ...vectors], next ? [squares, next.rho] : [squares])
  }

  override multiDot(V: GpuMultiVector, count: number, w: GpuVector, h: Scalar, gram: Scalar): void {
    dotBasis(this.queue, V, count, w, h, gram)
  }

  override multiAxpy(sign: 1 | -1, V: GpuMultiVector, count: number, h: Scalar, w: GpuVector, squares: Scalar): void {
    addBasis(this.queue, sign, V, count, h, w, squares)
  }

  private elementwise(name: string, { length, type }: Space, args: readonly Argument[]): void {
    this.queue.launch(type, name, groupsFor(length), [length, ...args])
  }

  private summing(name: string, space: Space, args: readonly Argument[], outputs: Scalar[], op: number = OP.SUM): void {
    const groups = groupsFor(space.length)
    this.queue.launch(space.type, name, groups, [this.queue.shares, space.length, ...args])
    this.queue.finishSums(op, groups, outputs)
  }
}

function coefficientArgs(coefficient: Coefficient): Argument[] {
  const [factor, scalar] = splitCoefficient(coefficient)
  return [double(factor), scalar?.slot ?? 0]
}
