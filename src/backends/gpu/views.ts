import { type Scope, withScratch } from '../../runtime/scope.js'
import { type Space, VALUE_TYPES, type Vector } from '../handles.js'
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
} from '../views.js'
import { type Argument, double } from './driver.js'
import { gemv } from './gemv.js'
import { bufferOf, bytesOf, type GpuVector, viewArgs, weightArgs } from './operands.js'
import { groupsFor, type Queue } from './queue.js'
import { OP, VIEW_BATCH } from './source.js'

export class GpuViews implements ViewKernels {
  constructor(private readonly queue: Queue) {}

  allocate(scope: Scope, space: Space): GpuVector {
    return { space, buffer: this.queue.allocate(scope, bytesOf(space)) }
  }

  upload(data: ArrayBufferView, y: GpuVector, offset: number): void {
    this.queue.write(data, y.buffer, offset * VALUE_TYPES[y.space.type].bytes)
  }

  download(x: GpuVector, offset: number, data: ArrayBufferView): void {
    this.queue.readNow(x.buffer, data, offset * VALUE_TYPES[x.space.type].bytes)
  }

  finish(): Promise<void> {
    return this.queue.finish()
  }

  asReals(x: GpuVector): GpuVector {
    return { ...x, space: partsOf(x.space) }
  }

  move(count: number, x: IndexedView, y: IndexedView): void {
    const args = [...viewArgs(x), bufferOf(x.indices), ...viewArgs(y), bufferOf(y.indices)]
    this.launch('move_view', y.vector, count, args, VIEW_BATCH)
  }

  combine(count: number, alpha: Weight, x: View | undefined, beta: Weight, y: IndexedView, more?: Term): void {
    const [gamma, z] = more ?? [[0, 0] as const]
    const weights = [alpha, beta, gamma].flatMap(weightArgs)
    const views = [...viewArgs(x), ...viewArgs(y), bufferOf(y.indices), ...viewArgs(z)]
    this.launch('combine_views', y.vector, count, [...weights, ...views], VIEW_BATCH)
  }

  product(x: View, y: View, z: View): void {
    this.launch('multiply_views', z.vector, z.length, [x, y, z].flatMap(viewArgs))
  }

  power(x: View, exponent: number, y: View): void {
    this.launch('raise_view', y.vector, y.length, [double(exponent), ...viewArgs(x), ...viewArgs(y)])
  }

  reduce(kind: Reduction, x: View, y: View, scale: number): Float64Array {
    const { queue } = this
    return withScratch((scratch) => {
      const result = queue.newScalars(scratch, 1)
      const args = [queue.shares, REDUCTIONS.indexOf(kind), double(scale), ...viewArgs(x), ...viewArgs(y)]
      this.launch('reduce_view', x.vector, x.length, args)
      queue.finishSums(kind === 'largest' ? OP.LARGEST : OP.SUM, groupsFor(x.length), [result])
      return queue.readScalarsNow(result, 1)
    })
  }

  gemv(op: Transpose, alpha: Weight, A: Dense, x: View, beta: Weight, y: View): void {
    gemv(this.queue, op, alpha, A, x, beta, y)
  }

  private launch(name: string, { space }: Vector, count: number, args: readonly Argument[], batch = 1): void {
    this.queue.launch(space.type, name, groupsFor(count / batch), [count, ...args])
  }
}
