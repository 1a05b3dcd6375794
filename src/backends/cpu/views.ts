import { copyBytes } from '../../runtime/bytes.js'
import { type Scope, withScratch } from '../../runtime/scope.js'
import { MAX_COLUMNS, SCALAR_BYTES, type Space, VALUE_TYPES, type Vector } from '../handles.js'
import {
  type Dense,
  type IndexedView,
  partsOf,
  REDUCTIONS,
  type Reduction,
  type Term,
  type Transpose,
  type View,
  type ViewKernels,
  type Weight,
  wholeOf,
} from '../views.js'
import { type CpuVector, packsOf, type Reals } from './heap.js'
import type { KernelName, Machine } from './machine.js'

const ZERO: Weight = [0, 0]
const ONE: Weight = [1, 0]

/** A view as kernels take it: its first address and its step in bytes. */
function place({ vector, offset, stride }: View): [number, number] {
  const { bytes } = VALUE_TYPES[vector.space.type]
  return [(vector as CpuVector).address + bytes * offset, bytes * stride]
}

function indicesOf({ indices }: IndexedView): number {
  return (indices as CpuVector | undefined)?.address ?? 0
}

/** Each call runs at once, unless it is recorded. */
export class CpuViews implements ViewKernels {
  /** Three scalars for the call in progress. */
  private readonly weights: number

  constructor(
    private readonly machine: Machine,
    scope: Scope,
    private readonly enqueue: (task: () => void) => void,
  ) {
    this.weights = machine.heap.allocate(scope, 3 * SCALAR_BYTES)
  }

  allocate(scope: Scope, space: Space): CpuVector {
    return { space, address: this.machine.heap.allocate(scope, space.length * VALUE_TYPES[space.type].bytes) }
  }

  upload(data: ArrayBufferView, y: Vector, offset: number): void {
    this.machine.heap.write(place({ ...wholeOf(y), offset })[0], data)
  }

  download(x: Vector, offset: number, data: ArrayBufferView): void {
    const [address] = place({ ...wholeOf(x), offset })
    copyBytes(new Uint8Array(this.machine.heap.memory.buffer, address, data.byteLength), data.buffer, data.byteOffset)
  }

  async finish(): Promise<void> {}

  asReals(x: CpuVector): CpuVector {
    return { ...x, space: partsOf(x.space) }
  }

  move(count: number, x: IndexedView, y: IndexedView): void {
    this.enqueue(() => this.run('move', y, count, [...place(x), indicesOf(x), ...place(y), indicesOf(y)]))
  }

  combine(count: number, alpha: Weight, x: View | undefined, beta: Weight, y: IndexedView, more?: Term): void {
    const [gamma, z] = more ?? [ZERO, y]
    const parts = [alpha, beta, gamma].flatMap((weight) => ('vector' in weight ? this.partsAt(weight, 0) : weight))
    this.machine.heap.reals(this.weights, 3, 'c128').set(parts)
    this.run('combine', y, count, [this.weights, ...(x ? place(x) : [0, 0]), ...place(y), indicesOf(y), ...place(z)])
  }

  product(x: View, y: View, z: View): void {
    this.run('product', z, z.length, [x, y, z].flatMap(place))
  }

  /** In JavaScript, since WebAssembly has no such functions. */
  power(x: View, exponent: number, y: View): void {
    const [source, target] = [this.realsOf(x), this.realsOf(y)]
    const complex = VALUE_TYPES[y.vector.space.type].field === 'complex'
    for (let i = 0, from = x.offset, to = y.offset; i < y.length; i++, from += x.stride, to += y.stride) {
      if (complex) {
        const size = Math.hypot(source[2 * from], source[2 * from + 1]) ** exponent
        const angle = exponent * Math.atan2(source[2 * from + 1], source[2 * from])
        target[2 * to] = size * Math.cos(angle)
        target[2 * to + 1] = size * Math.sin(angle)
      } else {
        target[to] = source[from] ** exponent
      }
    }
  }

  reduce(kind: Reduction, x: View, y: View, scale: number): Float64Array {
    const { shares, heap, scalarKernels } = this.machine
    const parts = this.run('reduce', x, x.length, [shares, REDUCTIONS.indexOf(kind), scale, ...place(x), ...place(y)])
    if (kind === 'largest') scalarKernels.gatherLargest(shares, parts, this.weights)
    else scalarKernels.gatherSums(shares, parts, 1, 1, this.weights)
    return Float64Array.from(heap.reals(this.weights, 1, 'c128'))
  }

  /** Gram-Schmidt's kernels do the work, on packed copies of x and of the product. */
  gemv(op: Transpose, alpha: Weight, A: Dense, x: View, beta: Weight, y: View): void {
    withScratch((scratch) => {
      const product = op === 'none' ? this.sumColumns(scratch, A, x) : this.dotColumns(scratch, op, A, x)
      this.combine(y.length, alpha, product, beta, y)
    })
  }

  private sumColumns(scratch: Scope, A: Dense, x: View): View {
    const { heap, shares } = this.machine
    const sum = wholeOf(this.allocate(scratch, { length: A.rows, type: A.vector.space.type }))
    const h = heap.allocate(scratch, SCALAR_BYTES * A.cols)
    const weights = heap.reals(h, A.cols, 'c128')
    for (let column = 0; column < A.cols; column++) weights.set(this.partsAt(x, column), 2 * column)
    this.combine(A.rows, ZERO, undefined, ZERO, sum)
    const columns = place({ ...A, stride: A.leading, length: A.cols })
    this.run('multiAxpy', sum, packsOf(sum.vector.space), [shares, 1, ...columns, A.cols, h, place(sum)[0]], A.cols)
    return sum
  }

  private dotColumns(scratch: Scope, op: Transpose, A: Dense, x: View): View {
    const { heap, shares, scalarKernels } = this.machine
    const { type } = A.vector.space
    const width = VALUE_TYPES[type].field === 'complex' ? 2 : 1
    const [w, dots] = [A.rows, A.cols].map((length) => wholeOf(this.allocate(scratch, { length, type })))
    // Aᵀx is the conjugate of Aᴴx̄.
    const conjugateIfPlain = (view: View): void => {
      const reals = this.realsOf(view)
      if (op === 'plain' && width === 2) for (let k = 1; k < reals.length; k += 2) reals[k] = -reals[k]
    }
    this.move(A.rows, x, w)
    conjugateIfPlain(w)

    const h = heap.allocate(scratch, SCALAR_BYTES * MAX_COLUMNS)
    const packs = Math.floor((width * A.rows) / 2)
    for (let first = 0; first < A.cols; first += MAX_COLUMNS) {
      const count = Math.min(MAX_COLUMNS, A.cols - first)
      const columns = place({ ...A, offset: A.offset + first * A.leading, stride: A.leading, length: count })
      const parts = this.run('multiDot', w, packs, [shares, ...columns, count, place(w)[0]], count)
      scalarKernels.gatherSums(shares, parts, 2 * count, count, h)
      const [sums, reals] = [heap.reals(h, count, 'c128'), this.realsOf(dots)]
      for (let k = 0; k < width * count; k++) reals[width * first + k] = sums[(2 / width) * k]
    }
    if (2 * packs < width * A.rows) {
      // The last of an odd number of real rows is in no pack.
      const lastRow = { ...A, offset: A.offset + A.rows - 1, stride: A.leading, length: A.cols }
      this.combine(A.cols, { ...w, offset: A.rows - 1 }, lastRow, ONE, dots)
    }
    conjugateIfPlain(dots)
    return dots
  }

  /** Returns the number of parts. */
  private run(name: KernelName, { vector }: View, count: number, args: readonly number[], effort = 1): number {
    const bounds = this.machine.evenParts(count, effort)
    this.machine.pool.run(this.machine.kernel(vector.space.type, name), bounds, args)
    return bounds.length - 1
  }

  private partsAt(view: View, index: number): [number, number] {
    const [address, step] = place(view)
    const [real, imaginary = 0] = this.machine.heap.reals(address + step * index, 1, view.vector.space.type)
    return [real, imaginary]
  }

  /** All of the view's vector. */
  private realsOf({ vector }: View): Reals {
    return this.machine.heap.reals((vector as CpuVector).address, vector.space.length, vector.space.type)
  }
}
