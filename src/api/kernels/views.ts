// Brings checked views into the shapes that kernels take, through temporary copies where need be.
import { VALUE_TYPES, type ValueType, type Vector } from '../../backends/handles.js'
import { type View, wholeOf } from '../../backends/views.js'
import { type Scope, withScratch } from '../../runtime/scope.js'
import { widthOf } from '../../sparse/types.js'
import type { Home } from './lifetime.js'

export type Reals = Float32Array | Float64Array

export function arrayClassOf(type: ValueType): Float32ArrayConstructor | Float64ArrayConstructor {
  return VALUE_TYPES[type].single ? Float32Array : Float64Array
}

/** Reals in one value. */
export function widthOfType(type: ValueType): number {
  return widthOf(VALUE_TYPES[type].field)
}

export function isSame(a: View, b: View): boolean {
  return a.vector === b.vector && a.offset === b.offset && a.stride === b.stride && a.length === b.length
}

/** A view of `length` arbitrary values. */
export function temporary({ backend }: Home, scratch: Scope, type: ValueType, length: number): View {
  return wholeOf(backend.vector(scratch, { length, type }))
}

function copyOf(home: Home, scratch: Scope, x: View): View {
  const copy = temporary(home, scratch, x.vector.space.type, x.length)
  home.views.move(x.length, x, copy)
  return copy
}

/** x, or a copy if it may share values with y. */
export function apartFrom(home: Home, scratch: Scope, x: View, y: View): View {
  const last = ({ offset, stride, length }: View): number => offset + stride * (length - 1)
  return x.vector === y.vector && x.offset <= last(y) && y.offset <= last(x) ? copyOf(home, scratch, x) : x
}

function isWhole(view: View): boolean {
  return view.length === view.vector.space.length
}

/** Runs a kernel that takes two whole and distinct vectors, and overwrites the second. */
export function onWholes(home: Home, x: View, y: View, kernel: (x: Vector, y: Vector) => void): void {
  withScratch((scratch) => {
    const input = isWhole(x) && x.vector !== y.vector ? x : copyOf(home, scratch, x)
    const output = isWhole(y) ? y : temporary(home, scratch, y.vector.space.type, y.length)
    kernel(input.vector, output.vector)
    if (output !== y) home.views.move(y.length, output, y)
  })
}

export function upload(home: Home, values: Reals, y: View): void {
  withScratch((scratch) => {
    const packed = y.stride === 1 ? y : temporary(home, scratch, y.vector.space.type, y.length)
    home.views.upload(values, packed.vector, packed.offset)
    if (packed !== y) home.views.move(y.length, packed, y)
  })
}

export function download(home: Home, x: View, values: Reals): void {
  withScratch((scratch) => {
    const packed = x.stride === 1 ? x : copyOf(home, scratch, x)
    home.views.download(packed.vector, packed.offset, values)
  })
}
