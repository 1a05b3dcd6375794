// Vectors, views and weights as the kernels' parameters.
import { type Space, VALUE_TYPES, type Vector } from '../handles.js'
import type { Dense, View, Weight } from '../views.js'
import type { Argument } from './driver.js'

export interface GpuVector extends Vector {
  readonly buffer: bigint
}

export function bytesOf({ length, type }: Space): number {
  return length * VALUE_TYPES[type].bytes
}

export function bufferOf(vector: Vector | undefined): bigint | null {
  return (vector as GpuVector | undefined)?.buffer ?? null
}

/** A VIEW of kernels/views.cl. */
export function viewArgs(view: View | undefined): Argument[] {
  return [bufferOf(view?.vector), view?.offset ?? 0, view?.stride ?? 0]
}

/** A WEIGHT. */
export function weightArgs(weight: Weight): Argument[] {
  if ('vector' in weight) return [new Float64Array(2), bufferOf(weight.vector), weight.offset]
  return [Float64Array.from(weight), null, 0]
}

/** A DENSE of kernels/gemv.cl. */
export function denseArgs({ vector, offset, leading, rows, cols }: Dense): Argument[] {
  return [bufferOf(vector), offset, leading, rows, cols]
}
