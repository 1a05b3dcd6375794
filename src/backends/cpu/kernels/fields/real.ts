// Real arithmetic. The build makes the exports of packs.ts, and of this file or complex.ts, global to every kernel.
import { highLane, lanes, loadPack, lowLane, storePack } from './packs'

export type Value = f64

export function loadValue(address: usize): Value {
  return SINGLE ? <f64>load<f32>(address) : load<f64>(address)
}

export function storeValue(address: usize, value: Value): void {
  if (SINGLE) store<f32>(address, <f32>value)
  else store<f64>(address, value)
}

export function fromReal(real: f64): Value {
  return real
}

export function realPart(value: Value): f64 {
  return value
}

export function asScalar(value: Value): v128 {
  return lanes(value, 0)
}

export function fromScalar(scalar: v128): Value {
  return lowLane(scalar)
}

export function plus(a: Value, b: Value): Value {
  return a + b
}

export function minus(a: Value, b: Value): Value {
  return a - b
}

export function times(a: Value, b: Value): Value {
  return a * b
}

export function over(a: Value, b: Value): Value {
  return a / b
}

export function conjugate(value: Value): Value {
  return value
}

export function magnitude(value: Value): f64 {
  return abs(value)
}

/** A scalar as a pack that multiplies every value by it. */
export function spread(scalar: v128): v128 {
  return f64x2.splat(lowLane(scalar))
}

/** The same for a value in memory. */
export function loadSpread(address: usize): v128 {
  return SINGLE ? f64x2.splat(loadValue(address)) : v128.load64_splat(address)
}

export function packTimes(a: v128, b: v128): v128 {
  return f64x2.mul(a, b)
}

export function packConjugate(pack: v128): v128 {
  return pack
}

/** The sum of a pack's values. */
export function packSum(pack: v128): Value {
  return lowLane(pack) + highLane(pack)
}

/** Adds the sums of two packs to two neighbouring values. */
export function addPackSums(address: usize, first: v128, second: v128): void {
  const sums = f64x2.add(v128.shuffle<f64>(first, second, 0, 2), v128.shuffle<f64>(first, second, 1, 3))
  storePack(address, f64x2.add(loadPack(address), sums))
}

export function packMagnitudes(pack: v128): v128 {
  return f64x2.abs(pack)
}
