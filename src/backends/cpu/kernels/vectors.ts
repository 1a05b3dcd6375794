// Elementwise kernels and their sums. `begin` and `end` count packs; vectors are padded with zeros to a whole one.
import { leaveShare, PACK_BYTES, setValue, valueAt } from './memory'

/** sum + a·b */
export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, packTimes(a, b))
}

/** factor·scalar as a pack, where a scalar's address of 0 stands for 1. */
export function coefficient(factor: f64, scalar: usize): v128 {
  return spread(f64x2.mul(f64x2.splat(factor), scalar ? v128.load(scalar) : f64x2(1, 0)))
}

/** The sum of squares in a pack of them, as a scalar. */
export function totalSquares(squares: v128): v128 {
  return lanes(lowLane(squares) + highLane(squares), 0)
}

/** y = αx */
export function scale(_part: usize, begin: usize, end: usize, factor: f64, scalar: usize, x: usize, y: usize): void {
  const alpha = coefficient(factor, scalar)
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    storePack(y + at, packTimes(alpha, loadPack(x + at)))
  }
}

/** y = αx + βy */
export function axpby(
  _part: usize,
  begin: usize,
  end: usize,
  alphaFactor: f64,
  alphaScalar: usize,
  x: usize,
  betaFactor: f64,
  betaScalar: usize,
  y: usize,
): void {
  const alpha = coefficient(alphaFactor, alphaScalar)
  const beta = coefficient(betaFactor, betaScalar)
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    storePack(y + at, addProduct(packTimes(alpha, loadPack(x + at)), beta, loadPack(y + at)))
  }
}

/** y = d∘x */
export function pointwise(_part: usize, begin: usize, end: usize, d: usize, x: usize, y: usize): void {
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    storePack(y + at, packTimes(loadPack(d + at), loadPack(x + at)))
  }
}

/** y = 1/(factor·x), or `forZero`. Here `begin` and `end` count values. */
export function invert(_part: usize, begin: usize, end: usize, factor: f64, x: usize, forZero: f64, y: usize): void {
  for (let at = begin; at < end; at++) {
    const divisor = times(fromReal(factor), valueAt(x, at))
    setValue(y, at, magnitude(divisor) === 0 ? fromReal(forZero) : over(fromReal(1), divisor))
  }
}

/** y = x + ω·d∘(b − y) */
export function relax(
  _part: usize,
  begin: usize,
  end: usize,
  omega: f64,
  d: usize,
  b: usize,
  x: usize,
  y: usize,
): void {
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    const step = f64x2.mul(f64x2.splat(omega), f64x2.sub(loadPack(b + at), loadPack(y + at)))
    storePack(y + at, addProduct(loadPack(x + at), loadPack(d + at), step))
  }
}

/** xᴴy, in two running sums so that one addition need not wait for the last. */
export function dot(part: usize, begin: usize, end: usize, shares: usize, x: usize, y: usize): void {
  let even = f64x2(0, 0)
  let odd = f64x2(0, 0)
  let at = begin * PACK_BYTES
  for (; at + PACK_BYTES < end * PACK_BYTES; at += 2 * PACK_BYTES) {
    even = addProduct(even, packConjugate(loadPack(x + at)), loadPack(y + at))
    odd = addProduct(odd, packConjugate(loadPack(x + at + PACK_BYTES)), loadPack(y + at + PACK_BYTES))
  }
  if (at < end * PACK_BYTES) even = addProduct(even, packConjugate(loadPack(x + at)), loadPack(y + at))
  leaveShare(shares, part, 1, 0, asScalar(packSum(f64x2.add(even, odd))))
}

/** ‖x‖∞. `pmax` drops NaNs, so a sum of zero times each magnitude carries them to the result. */
export function maxAbs(part: usize, begin: usize, end: usize, shares: usize, x: usize): void {
  let largest = f64x2(0, 0)
  let nans = f64x2(0, 0)
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    const magnitudes = packMagnitudes(loadPack(x + at))
    largest = f64x2.pmax(largest, magnitudes)
    nans = f64x2.add(nans, f64x2.mul(magnitudes, f64x2(0, 0)))
  }
  largest = f64x2.add(largest, nans)
  leaveShare(shares, part, 1, 0, lanes(max(lowLane(largest), highLane(largest)), 0))
}

/** x += αp and r −= αq, summing ‖r‖². With a diagonal d, also z = d∘r, summing rᴴz. */
export function advance(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  alphaScalar: usize,
  p: usize,
  q: usize,
  x: usize,
  r: usize,
  d: usize,
  z: usize,
): void {
  const alpha = coefficient(1, alphaScalar)
  let squares = f64x2(0, 0)
  let rho = f64x2(0, 0)
  for (let at = begin * PACK_BYTES; at < end * PACK_BYTES; at += PACK_BYTES) {
    storePack(x + at, addProduct(loadPack(x + at), alpha, loadPack(p + at)))
    const residual = f64x2.sub(loadPack(r + at), packTimes(alpha, loadPack(q + at)))
    storePack(r + at, residual)
    squares = f64x2.add(squares, f64x2.mul(residual, residual))
    if (d) {
      const preconditioned = packTimes(loadPack(d + at), residual)
      storePack(z + at, preconditioned)
      rho = addProduct(rho, packConjugate(residual), preconditioned)
    }
  }
  leaveShare(shares, part, 2, 0, totalSquares(squares))
  leaveShare(shares, part, 2, 1, asScalar(packSum(rho)))
}
