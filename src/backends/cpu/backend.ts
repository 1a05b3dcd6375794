import { copyBytes, copyOnThreads } from '../../runtime/bytes.js'
import type { Pacer } from '../../runtime/pacer.js'
import { Scope } from '../../runtime/scope.js'
import type { Inspection, RowMeasures } from '../../sparse/inspection.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { Backend, type DiagonalStep, OPERATORS, type Operator } from '../backend.js'
import {
  type Coefficient,
  type FactorKind,
  type MultiVector,
  type Replay,
  SCALAR_BYTES,
  type Scalar,
  type Source,
  type Space,
  type Staged,
  splitCoefficient,
  VALUE_TYPES,
  type ValueType,
} from '../handles.js'
import type { HostSetupKernels } from '../host-setup.js'
import type { HostTasks } from '../host-tasks.js'
import type { FillOrderings, OrderingRequest } from '../orderings.js'
import type { SetupRequest } from '../setup.js'
import { CpuDirect } from './direct/index.js'
import { analyseFactor, type CpuFactor, factorize, solveTask } from './factor.js'
import { type CpuVector, packsOf, type Reals, spacing } from './heap.js'
import { inspectOnCpu } from './inspection.js'
import { type KernelName, MANY_THREADS, Machine, type ScalarKernel } from './machine.js'
import { buildMatrix, type CpuMatrix } from './matrix.js'
import { fillOrderings } from './orderings/index.js'
import { SetupContext } from './setup/context.js'
import { setupKernels } from './setup/index.js'
import { CpuViews } from './views.js'
import { reserveCopy } from './window.js'

/** For a smaller matrix, asking for huge pages costs more than it saves. */
const LARGE_BYTES = 8e6

interface CpuMultiVector extends MultiVector {
  readonly columns: readonly CpuVector[]
  readonly stride: number
}

type Task = () => void

/** WebAssembly SIMD kernels on the main thread and its workers. Outside a recording, each call runs at once. */
export class CpuBackend extends Backend {
  readonly name = 'cpu'
  readonly machine: Machine
  override readonly views: CpuViews
  override readonly direct: CpuDirect
  override readonly hostTasks: HostTasks = {
    run: (task) => this.enqueue(task),
    read: (first, parts) => parts.set(this.partsOf(first, parts.length / 2)),
    write: (parts, first) => this.partsOf(first, parts.length / 2).set(parts),
  }
  private readonly own = new Scope()
  private readonly shares: number
  private readonly groundings = new WeakMap<CsrMatrix, number>()
  private recording: Task[] | undefined

  constructor(
    readonly device: string,
    readonly threads: number,
  ) {
    super()
    this.machine = Machine.acquire(threads)
    this.shares = this.machine.shares
    this.views = new CpuViews(this.machine, this.own, this.hostTasks.run)
    this.direct = new CpuDirect(this.machine, this.hostTasks.run)
  }

  async load(): Promise<void> {}

  close(): void {
    this.own.clear()
    this.machine.release()
  }

  vector(scope: Scope, space: Space): CpuVector {
    return this.multiVector(scope, space, 1).columns[0]
  }

  multiVector(scope: Scope, space: Space, count: number): CpuMultiVector {
    const stride = spacing(space.length * VALUE_TYPES[space.type].bytes)
    const first = this.machine.heap.allocate(scope, stride * count)
    const columns = Array.from({ length: count }, (_, index) => ({ space, address: first + stride * index }))
    return { space, columns, stride }
  }

  write(values: Float64Array, y: CpuVector): void {
    const target = this.realsOf(y)
    const alike = target.BYTES_PER_ELEMENT === values.BYTES_PER_ELEMENT && target.length === values.length
    this.overwrite(y, () => (alike ? this.machine.write(y.address, values) : target.set(values)))
  }

  async read(x: CpuVector, values: Float64Array): Promise<void> {
    convert(this.realsOf(x), values)
  }

  zero(y: CpuVector): void {
    const { byteLength } = this.realsOf(y)
    this.overwrite(y, () => this.machine.clear(y.address, byteLength))
  }

  copy(x: CpuVector, y: CpuVector): void {
    if (x === y) return
    const [source, target] = [this.realsOf(x), this.realsOf(y)]
    if (x.space.type === y.space.type) this.axpby(1, x, 0, y)
    else this.overwrite(y, () => target.set(source))
  }

  axpby(alpha: Coefficient, x: CpuVector, beta: Coefficient, y: CpuVector): void {
    const scaled = [...coefficientArgs(alpha), x.address]
    if (beta === 0) this.elementwise('scale', y.space, [...scaled, y.address])
    else this.elementwise('axpby', y.space, [...scaled, ...coefficientArgs(beta), y.address])
  }

  pointwise(d: CpuVector, x: CpuVector, y: CpuVector): void {
    this.elementwise('pointwise', y.space, [d.address, x.address, y.address])
  }

  override async invert(scale: number, x: CpuVector, forZero: number, y: CpuVector): Promise<void> {
    const { machine } = this
    const [kernel, bounds] = [machine.kernel(y.space.type, 'invert'), machine.evenParts(y.space.length)]
    this.overwrite(y, () => machine.pool.run(kernel, bounds, [scale, x.address, forZero, y.address]))
  }

  dot(x: CpuVector, y: CpuVector, out: Scalar): void {
    this.gather(this.elementwise('dot', x.space, [this.shares, x.address, y.address]), [out])
  }

  maxAbs(x: CpuVector, out: Scalar): void {
    const parts = this.elementwise('maxAbs', x.space, [this.shares, x.address])
    this.onScalars('gatherLargest', this.shares, parts, out)
  }

  override async stage(scope: Scope, host: CsrMatrix, pacer: Pacer): Promise<Staged> {
    const { machine } = this
    const large = host.values.byteLength > LARGE_BYTES
    // Workers cannot see the host's arrays, so their help with set-up takes a copy in the heap.
    const shared = large && this.threads >= MANY_THREADS
    if (large) await machine.heap.useHugePages()
    if (shared) machine.optimise(host.field)
    // Workers start while the main thread sets up.
    if (large) void machine.pool.startWorkers(this.threads)
    for (const { array, address } of shared ? reserveCopy(machine.heap, scope, host) : []) {
      await copyOnThreads(array, machine.heap.memory.buffer, address)
    }
    return super.stage(scope, host, pacer)
  }

  override async inspect({ host }: Staged, measures: RowMeasures<CpuVector>, pacer: Pacer): Promise<Inspection> {
    for (const vector of [measures.rowMax, measures.diagonal]) this.overwrite(vector, () => {}) // Sets the padding.
    const { grounding, ...inspection } = await inspectOnCpu(this.machine, host, measures, pacer)
    this.groundings.set(host, grounding)
    return inspection
  }

  override async allReachGround({ host }: Staged, share: number): Promise<boolean> {
    return (this.groundings.get(host) ?? 0) > share
  }

  matrix(scope: Scope, source: Source, type: ValueType, pacer: Pacer): Promise<CpuMatrix> {
    return buildMatrix(this.machine, scope, source, type, pacer)
  }

  /** With a b, which only the kernel of a plain matrix takes, y = b − Ax. */
  multiply(A: CpuMatrix, x: CpuVector, y: CpuVector, b?: CpuVector): void {
    const { machine, shares } = this
    const calls = A.passes.map(({ kernel, args }) => ({
      kernel: machine.kernel(A.type, kernel),
      args: [shares, ...args, x.address, y.address, b?.address ?? 0],
    }))
    this.padToBlocks(x, A.blockSize)
    this.overwrite(y, () => {
      for (const { kernel, args } of calls) machine.pool.run(kernel, A.bounds, args)
    })
  }

  async analyse(scope: Scope, source: Source, kind: FactorKind, type: ValueType, pacer: Pacer): Promise<CpuFactor> {
    const factor = await analyseFactor(this.machine, scope, source, kind, type, pacer)
    this.machine.heap.expect(4 * VALUE_TYPES[type].bytes * factor.space.length) // The solver's vectors come next.
    return factor
  }

  factorize(source: Source, shift: number, factor: CpuFactor, pacer: Pacer): Promise<number | undefined> {
    return factorize(this.machine, source, shift, factor, pacer)
  }

  solveFactor(factor: CpuFactor, r: CpuVector, z: CpuVector): void {
    this.padToBlocks(r, factor.blockSize)
    this.overwrite(z, solveTask(this.machine, factor, r.address, z.address))
  }

  override async hostSetup(scope: Scope, request: SetupRequest): Promise<HostSetupKernels> {
    return setupKernels(this, new SetupContext(this.machine, scope, request))
  }

  override sharesTransfers(type: ValueType): boolean {
    return !VALUE_TYPES[type].single
  }

  override orderings(scope: Scope, request: OrderingRequest): Promise<FillOrderings> {
    return fillOrderings(this.machine, scope, request)
  }

  scalars(scope: Scope, count = 1): Scalar {
    return { slot: this.machine.heap.zeros(scope, SCALAR_BYTES * count) / SCALAR_BYTES }
  }

  writeScalar(value: number, out: Scalar): void {
    this.partsOf(out, 1).set([value, 0])
  }

  async readScalars(first: Scalar, count: number): Promise<Float64Array> {
    return new Float64Array(this.partsOf(first, count))
  }

  binary(a: Scalar, operator: Operator, b: Scalar, out: Scalar): void {
    this.onScalars('arithmetic', a, OPERATORS.indexOf(operator), b, out)
  }

  solvePacked(form: 'plain' | 'adjoint', order: number, U: Scalar, x: Scalar): void {
    this.onScalars(form === 'plain' ? 'solvePlain' : 'solveAdjoint', order, U, x)
  }

  givens(j: number, column: Scalar, below: Scalar, rotations: Scalar, g: Scalar, residual: Scalar): void {
    this.onScalars('givens', j, column, below, rotations, g, residual)
  }

  record(_scope: Scope, stop: Scalar, body: () => void): Replay {
    const tasks: Task[] = []
    this.recording = tasks
    try {
      body()
    } finally {
      this.recording = undefined
    }
    const flag = this.partsOf(stop, 1)
    return () => {
      for (let next = 0; next < tasks.length && flag[0] === 0; next++) tasks[next]()
    }
  }

  stopUnlessLess(a: Scalar, b: Scalar, code: number, stop: Scalar): void {
    this.onScalars('stopUnlessLess', a, b, code, stop)
  }

  append(value: Scalar, capacity: number, log: Scalar): void {
    this.onScalars('append', value, capacity, log)
  }

  override multiplyDot(A: CpuMatrix, x: CpuVector, y: CpuVector, out: Scalar): void {
    this.multiply(A, x, y)
    if (A.blockSize > 1) this.dot(x, y, out)
    else this.gather(A.bounds.length - 1, [out])
  }

  override residual(A: CpuMatrix, b: CpuVector, x: CpuVector, r: CpuVector): void {
    if (A.passes[0].kernel === 'multiplyPlain') this.multiply(A, x, r, b)
    else super.residual(A, b, x, r)
  }

  override relax(A: CpuMatrix, omega: number, d: CpuVector, b: CpuVector, x: CpuVector, y: CpuVector): void {
    this.multiply(A, x, y)
    this.elementwise('relax', y.space, [omega, d.address, b.address, x.address, y.address])
  }

  override advance(
    alpha: Scalar,
    p: CpuVector,
    q: CpuVector,
    x: CpuVector,
    r: CpuVector,
    squares: Scalar,
    next?: DiagonalStep<CpuVector>,
  ): void {
    const vectors = [p, q, x, r, next?.diagonal, next?.z].map((vector) => vector?.address ?? 0)
    const parts = this.elementwise('advance', r.space, [this.shares, addressOf(alpha), ...vectors])
    this.gather(parts, [squares, next?.rho])
  }

  override multiDot(V: CpuMultiVector, count: number, w: CpuVector, h: Scalar, gram: Scalar): void {
    const args = [this.shares, V.columns[0].address, V.stride, count, w.address]
    this.gather(this.elementwise('multiDot', w.space, args), [h, gram], count)
  }

  override multiAxpy(sign: 1 | -1, V: CpuMultiVector, count: number, h: Scalar, w: CpuVector, squares: Scalar): void {
    const args = [this.shares, sign, V.columns[0].address, V.stride, count, addressOf(h), w.address]
    this.gather(this.elementwise('multiAxpy', w.space, args), [squares])
  }

  private enqueue(task: Task): void {
    if (this.recording) this.recording.push(task)
    else task()
  }

  /**
   * Enqueues a task that sets y's values, and zeroes the padding after them: arithmetic on infinities may have left a
   * NaN there.
   */
  private overwrite(y: CpuVector, task: Task): void {
    const { length, type } = y.space
    const padding = this.machine.heap.reals(y.address + length * VALUE_TYPES[type].bytes, 1, type)
    this.enqueue(() => {
      task()
      padding[0] = 0
    })
  }

  /** Zeroes what the last block reads beyond the vector's end, in the gap that follows it. */
  private padToBlocks({ address, space: { length, type } }: CpuVector, blockSize: number): void {
    const { bytes } = VALUE_TYPES[type]
    if (length % blockSize > 0) this.enqueue(() => this.machine.heap.clear(address + length * bytes, blockSize * bytes))
  }

  /** Enqueues a kernel over a space's pairs of reals, and returns the number of its parts. */
  private elementwise(name: KernelName, space: Space, args: readonly number[]): number {
    const { machine } = this
    const bounds = machine.evenParts(packsOf(space))
    const kernel = machine.kernel(space.type, name)
    this.enqueue(() => machine.pool.run(kernel, bounds, args))
    return bounds.length - 1
  }

  /** Adds up the last kernel's shares, `count` scalars for each output. */
  private gather(parts: number, outputs: readonly (Scalar | undefined)[], count = 1): void {
    outputs.forEach((out, index) => {
      const shares = this.shares + SCALAR_BYTES * count * index
      if (out) this.onScalars('gatherSums', shares, parts, outputs.length * count, count, out)
    })
  }

  private onScalars(name: ScalarKernel, ...operands: (number | Scalar)[]): void {
    const kernel = this.machine.scalarKernels[name]
    const args = operands.map((operand) => (typeof operand === 'number' ? operand : addressOf(operand)))
    this.enqueue(() => kernel(...args))
  }

  private realsOf({ address, space }: CpuVector): Reals {
    return this.machine.heap.reals(address, space.length, space.type)
  }

  private partsOf(first: Scalar, count: number): Reals {
    return this.machine.heap.reals(addressOf(first), count, 'c128')
  }
}

function convert(source: Reals, target: Reals): void {
  if (source.BYTES_PER_ELEMENT === target.BYTES_PER_ELEMENT && source.length === target.length) {
    copyBytes(source, target.buffer, target.byteOffset)
  } else target.set(source)
}

function addressOf(scalar: Scalar): number {
  return scalar.slot * SCALAR_BYTES
}

function coefficientArgs(coefficient: Coefficient): number[] {
  const [factor, scalar] = splitCoefficient(coefficient)
  return [factor, scalar ? addressOf(scalar) : 0]
}
