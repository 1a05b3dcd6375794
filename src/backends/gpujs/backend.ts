import type { Pacer } from '../../runtime/pacer.js'
import { Scope } from '../../runtime/scope.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { Backend, OPERATORS, type Operator } from '../backend.js'
import {
  type Coefficient,
  type FactorKind,
  MAX_COLUMNS,
  type Matrix,
  type MultiVector,
  packedOffset,
  type Replay,
  type Scalar,
  type Source,
  type Space,
  type Staged,
  scalarAt,
  splitCoefficient,
  type ValueType,
  type Vector,
} from '../handles.js'
import { GpuJsFactor } from './factor.js'
import * as kernels from './kernels.js'
import type { Mode } from './library.js'
import { MAX_COUNT, requireCount, requireFit, requireType } from './limits.js'
import { type Cell, type Place, Queue } from './queue.js'
import * as scalarKernels from './scalar-kernels.js'

/** The terms that a thread adds up. Short sums of sums stay accurate without double precision. */
const TERMS = 128

interface GpuJsVector extends Vector {
  readonly cell: Cell
}

interface GpuJsMatrix extends Matrix {
  readonly arrays: readonly [starts: Cell, columns: Cell, values: Cell]
}

/** gpu.js kernels for real values in single precision. Its scalars and sums are real and single too. */
export class GpuJsBackend extends Backend {
  readonly name = 'gpujs'
  readonly threads = 1
  private readonly queue: Queue
  private readonly own = new Scope()
  /** Carries a result from one launch to the next. */
  private readonly scratch: Cell
  private readonly projections: readonly Scalar[]
  /**
   * A run is the scalars that were allocated together. A scalar's slot is its run's key times MAX_COUNT, plus its place
   * in the run.
   */
  private readonly runs = new Map<number, Cell>()
  private nextRun = 0
  /** The replays so far under each stop flag. */
  private readonly steps = new WeakMap<Cell, number>()

  constructor(
    mode: Mode,
    readonly device: string,
  ) {
    super()
    this.queue = new Queue(mode)
    this.scratch = this.queue.cell(this.own, 0)
    this.projections = [0, 1].map(() => this.scalars(this.own, MAX_COLUMNS))
  }

  async load(type: ValueType): Promise<void> {
    requireType(type)
    await this.queue.finish()
  }

  close(): void {
    this.own.clear()
    this.queue.close()
  }

  vector(scope: Scope, space: Space): GpuJsVector {
    requireType(space.type)
    requireCount(space.length, 'values in a vector')
    return { space, cell: this.queue.zeros(scope, space.length) }
  }

  multiVector(scope: Scope, space: Space, count: number): MultiVector {
    return { space, columns: Array.from({ length: count }, () => this.vector(scope, space)) }
  }

  write(values: Float64Array, y: GpuJsVector): void {
    this.queue.write(new Float32Array(values), y.cell)
  }

  async read(x: GpuJsVector, values: Float64Array): Promise<void> {
    values.set(await this.queue.read(x.cell))
  }

  zero({ cell }: GpuJsVector): void {
    this.queue.update(kernels.fill, cell, 0, cell.length, 0)
  }

  copy(x: GpuJsVector, { cell }: GpuJsVector): void {
    this.queue.update(kernels.store, cell, 0, cell.length, x.cell, 0)
  }

  axpby(alpha: Coefficient, x: GpuJsVector, beta: Coefficient, y: GpuJsVector): void {
    this.queue.update(kernels.axpby, y.cell, x.cell, ...this.coefficient(alpha), ...this.coefficient(beta))
  }

  pointwise(d: GpuJsVector, x: GpuJsVector, y: GpuJsVector): void {
    this.queue.update(kernels.pointwise, y.cell, d.cell, x.cell)
  }

  dot(x: GpuJsVector, y: GpuJsVector, out: Scalar): void {
    const { queue, scratch } = this
    let count = partsOf(x.cell.length)
    queue.launch(kernels.partialDots, count, scratch, x.cell, y.cell, x.cell.length, count)
    for (; count > 2 * TERMS; count = partsOf(count)) {
      queue.launch(kernels.partialSums, partsOf(count), scratch, scratch, count, partsOf(count))
    }
    queue.update(kernels.total, ...this.placeOf(out), scratch, count)
  }

  maxAbs({ cell }: GpuJsVector, out: Scalar): void {
    const { queue, scratch } = this
    let count = partsOf(cell.length)
    queue.launch(kernels.partialMaxima, count, scratch, cell, cell.length, count)
    for (; count > 1; count = partsOf(count)) {
      queue.launch(kernels.partialMaxima, partsOf(count), scratch, scratch, count, partsOf(count))
    }
    this.store([scratch, 0], 1, out)
  }

  override async stage(_scope: Scope, host: CsrMatrix): Promise<Staged> {
    requireFit(host)
    return { host }
  }

  async matrix(scope: Scope, { staged: { host }, scale }: Source, type: ValueType, pacer: Pacer): Promise<GpuJsMatrix> {
    requireType(type)
    const scaled = new Float32Array(host.values.length)
    await pacer.inSlices(scaled.length, (begin, end) => {
      for (let k = begin; k < end; k++) scaled[k] = scale * host.values[k]
    })
    const [starts, columns] = [host.rowPtr, host.colIdx].map((indices) =>
      this.queue.upload(scope, new Float32Array(indices)),
    )
    const values = this.queue.upload(scope, scaled)
    await this.queue.finish()
    return { rows: host.rows, cols: host.cols, type, arrays: [starts, columns, values] }
  }

  multiply(A: GpuJsMatrix, x: GpuJsVector, y: GpuJsVector): void {
    this.queue.update(kernels.multiply, y.cell, ...A.arrays, x.cell)
  }

  async analyse(scope: Scope, source: Source, kind: FactorKind, type: ValueType, pacer: Pacer): Promise<GpuJsFactor> {
    requireType(type)
    return GpuJsFactor.analyse(this.queue, scope, source, kind, pacer)
  }

  async factorize(source: Source, shift: number, factor: GpuJsFactor, pacer: Pacer): Promise<number | undefined> {
    const badRow = await factor.factorize(source, shift, pacer)
    await this.queue.finish()
    return badRow
  }

  solveFactor(factor: GpuJsFactor, r: GpuJsVector, z: GpuJsVector): void {
    factor.solve(r.cell, z.cell)
  }

  scalars(scope: Scope, count = 1): Scalar {
    const key = this.nextRun++
    this.runs.set(key, this.queue.zeros(scope, count))
    scope.defer(() => this.runs.delete(key))
    return { slot: key * MAX_COUNT }
  }

  writeScalar(value: number, out: Scalar): void {
    this.queue.update(kernels.fill, ...this.placeOf(out), 1, value)
  }

  async readScalars(first: Scalar, count: number): Promise<Float64Array> {
    const [run, at] = this.placeOf(first)
    const reals = await this.queue.read(run)
    return Float64Array.from({ length: 2 * count }, (_, part) => (part % 2 ? 0 : reals[at + part / 2]))
  }

  binary(a: Scalar, operator: Operator, b: Scalar, out: Scalar): void {
    const code = OPERATORS.indexOf(operator)
    this.queue.update(scalarKernels.arithmetic, ...this.placeOf(out), code, ...this.placeOf(a), ...this.placeOf(b))
  }

  solvePacked(form: 'plain' | 'adjoint', order: number, U: Scalar, x: Scalar): void {
    const { queue, scratch } = this
    const kernel = form === 'plain' ? scalarKernels.substitutePlain : scalarKernels.substituteAdjoint
    let latest = this.placeOf(x)
    for (let turn = 0; turn < order; turn++) {
      const j = form === 'plain' ? order - 1 - turn : turn
      queue.launch(kernel, order, scratch, ...latest, ...this.placeOf(scalarAt(U, packedOffset(j))), j)
      latest = [scratch, 0]
    }
    this.store(latest, order, x)
  }

  givens(j: number, column: Scalar, below: Scalar, rotations: Scalar, g: Scalar, residual: Scalar): void {
    const { queue, scratch } = this
    const [a, b, c, d] = [column, below, rotations, g].map((scalar) => this.placeOf(scalar))
    queue.launch(scalarKernels.givens, j + 6, scratch, j, ...a, ...b, ...c, ...d)
    this.store([scratch, 0], j + 1, column)
    this.store([scratch, j + 1], 2, scalarAt(rotations, 2 * j))
    this.store([scratch, j + 3], 2, scalarAt(g, j))
    this.store([scratch, j + 5], 1, residual)
  }

  record(_scope: Scope, stop: Scalar, body: () => void): Replay {
    const flag = this.placeOf(stop)
    const replay = this.queue.record(flag, body)
    return () => {
      // Steps are counted on the device, where a count past the limit would stand still.
      const steps = (this.steps.get(flag[0]) ?? 0) + 1
      requireCount(steps, 'steps in one run')
      this.steps.set(flag[0], steps)
      replay()
    }
  }

  stopUnlessLess(a: Scalar, b: Scalar, code: number, stop: Scalar): void {
    this.queue.update(scalarKernels.stopUnlessLess, ...this.placeOf(stop), code, ...this.placeOf(a), ...this.placeOf(b))
  }

  append(value: Scalar, capacity: number, log: Scalar): void {
    this.queue.update(scalarKernels.append, ...this.placeOf(log), capacity, ...this.placeOf(value))
  }

  /**
   * Setting one scalar rewrites its whole run, and `h` and `gram` lie in long runs. So they are gathered first, and
   * stored at once.
   */
  override multiDot(V: MultiVector, count: number, w: Vector, h: Scalar, gram: Scalar): void {
    const [first, second] = this.projections
    super.multiDot(V, count, w, first, second)
    this.store(this.placeOf(first), count, h)
    this.store(this.placeOf(second), count, gram)
  }

  private store(source: Place, count: number, out: Scalar): void {
    this.queue.update(kernels.store, ...this.placeOf(out), count, ...source)
  }

  private placeOf({ slot }: Scalar): Place {
    return [this.runs.get(Math.floor(slot / MAX_COUNT)) as Cell, slot % MAX_COUNT]
  }

  private coefficient(coefficient: Coefficient): [number, ...Place] {
    const [factor, scalar] = splitCoefficient(coefficient)
    return [factor, ...(scalar ? this.placeOf(scalar) : this.queue.one)]
  }
}

/**
 * The threads that share a reduction of `count` terms. That is also each one's stride, and an odd one spreads its reads
 * over a CPU's cache.
 */
function partsOf(count: number): number {
  return Math.ceil(count / TERMS) | 1
}
