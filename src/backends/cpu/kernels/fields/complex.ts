// Complex arithmetic, with the same exports as real.ts. A value is one pack: the real part, then the imaginary.
import { highLane, lanes, loadPack, lowLane, storePack, swapLanes } from './packs'

export type Value = v128

export function loadValue(address: usize): Value {
  return loadPack(address)
}

export function storeValue(address: usize, value: Value): void {
  storePack(address, value)
}

export function fromReal(real: f64): Value {
  return lanes(real, 0)
}

export function realPart(value: Value): f64 {
  return lowLane(value)
}

export function asScalar(value: Value): v128 {
  return value
}

export function fromScalar(scalar: v128): Value {
  return scalar
}

export function plus(a: Value, b: Value): Value {
  return f64x2.add(a, b)
}

export function minus(a: Value, b: Value): Value {
  return f64x2.sub(a, b)
}

export function times(a: Value, b: Value): Value {
  const real = v128.shuffle<f64>(a, a, 0, 0)
  const imaginary = f64x2.mul(v128.shuffle<f64>(a, a, 1, 1), f64x2(-1, 1))
  return f64x2.add(f64x2.mul(real, b), f64x2.mul(imaginary, swapLanes(b)))
}

/** Goes through b/|b|, so that no square overflows. */
export function over(a: Value, b: Value): Value {
  const size = f64x2.splat(magnitude(b))
  return f64x2.div(times(a, f64x2.div(conjugate(b), size)), size)
}

export function conjugate(value: Value): Value {
  return f64x2.mul(value, f64x2(1, -1))
}

export function magnitude(value: Value): f64 {
  const larger = max(abs(lowLane(value)), abs(highLane(value)))
  if (larger === 0 || larger === Infinity) return larger
  const ratio = min(abs(lowLane(value)), abs(highLane(value))) / larger
  return larger * sqrt(1 + ratio * ratio)
}

export function spread(scalar: v128): v128 {
  return scalar
}

export function loadSpread(address: usize): v128 {
  return loadPack(address)
}

export function packTimes(a: v128, b: v128): v128 {
  return times(a, b)
}

export function packConjugate(pack: v128): v128 {
  return conjugate(pack)
}

export function packSum(pack: v128): Value {
  return pack
}

export function addPackSums(address: usize, first: v128, second: v128): void {
  const next = address + (SINGLE ? 8 : 16)
  storePack(address, plus(loadPack(address), first))
  storePack(next, plus(loadPack(next), second))
}

export function packMagnitudes(pack: v128): v128 {
  return f64x2.splat(magnitude(pack))
}
