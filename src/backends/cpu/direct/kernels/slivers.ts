// Dense arithmetic on slivers. A complex sliver is a real one with twice the columns, so only coefficients know the field.
import { SLIVER_BYTES } from './layout'

export const COMPLEX: bool = sizeof<Value>() === 16
export const REAL: usize = SINGLE ? 4 : 8
/** The reals in a value, the bytes of a value, and those of a sliver's column. */
export const PARTS: i32 = COMPLEX ? 2 : 1
export const VALUE: usize = REAL * PARTS
export const COLUMN: usize = PARTS * SLIVER_BYTES
/** The rows of a sliver. */
export const ROWS: i32 = SINGLE ? 8 : 4

export function padded(rows: i32): i32 {
  return (rows + ROWS - 1) & -ROWS
}

/** Where a row starts, among slivers of this many columns. */
export function rowAt(row: i32, width: i32): usize {
  return VALUE * (row & -ROWS) * width + REAL * (row & (ROWS - 1))
}

export function loadReal(address: usize): f64 {
  return SINGLE ? <f64>load<f32>(address) : load<f64>(address)
}

export function storeReal(address: usize, to: f64): void {
  if (SINGLE) store<f32>(address, <f32>to)
  else store<f64>(address, to)
}

export function imaginaryPart(value: Value): f64 {
  return COMPLEX ? highLane(asScalar(value)) : 0
}

export function fromParts(real: f64, imaginary: f64): Value {
  return COMPLEX ? fromScalar(lanes(real, imaginary)) : fromReal(real)
}

export function loadEntry(address: usize): Value {
  return fromParts(loadReal(address), COMPLEX ? loadReal(address + SLIVER_BYTES) : 0)
}

export function storeEntry(address: usize, value: Value): void {
  storeReal(address, realPart(value))
  if (COMPLEX) storeReal(address + SLIVER_BYTES, imaginaryPart(value))
}

function addReal(from: usize, to: usize): void {
  if (SINGLE) store<f32>(to, load<f32>(to) + load<f32>(from))
  else store<f64>(to, load<f64>(to) + load<f64>(from))
}

export function addEntry(from: usize, to: usize): void {
  addReal(from, to)
  if (COMPLEX) addReal(from + SLIVER_BYTES, to + SLIVER_BYTES)
}

/** Clears whole columns of slivers. On shared memory, `memory.fill` and `memory.copy` may move a byte at a time. */
export function clear(address: usize, bytes: usize): void {
  const zero = f64x2.splat(0)
  for (let at = address, end = address + bytes; at < end; at += SLIVER_BYTES) {
    v128.store(at, zero)
    v128.store(at, zero, 16)
  }
}

export function copy(from: usize, to: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += SLIVER_BYTES) {
    v128.store(to + at, v128.load(from + at))
    v128.store(to + at, v128.load(from + at, 16), 16)
  }
}

/** Zeroes the values whose products would be subnormal, since arithmetic on those is a hundred times slower. */
export function dropNegligible(address: usize, bytes: usize): void {
  const least = splat(SINGLE ? 1e-18 : 1e-150)
  for (let at = address, end = address + bytes; at < end; at += 16) {
    const values = v128.load(at)
    const small = SINGLE ? f32x4.lt(f32x4.abs(values), least) : f64x2.lt(f64x2.abs(values), least)
    v128.store(at, v128.andnot(values, small))
  }
}

export function splat(real: f64): v128 {
  return SINGLE ? f32x4.splat(<f32>real) : f64x2.splat(real)
}

export function multiply(a: v128, b: v128): v128 {
  return SINGLE ? f32x4.mul(a, b) : f64x2.mul(a, b)
}

export function subtract(a: v128, b: v128): v128 {
  return SINGLE ? f32x4.sub(a, b) : f64x2.sub(a, b)
}

/** ab + c, in one instruction where the processor has it. */
export function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return SINGLE ? f32x4.relaxed_madd(a, b, c) : f64x2.relaxed_madd(a, b, c)
}

export function subtractFrom(column: usize, top: v128, bottom: v128): void {
  v128.store(column, subtract(v128.load(column), top))
  v128.store(column, subtract(v128.load(column, 16), bottom), 16)
}
