// Kernels on views, which take every so many values of a vector. A view is the address of its first value and the
// bytes from one to the next; a coefficient is the address of a scalar. `begin` and `end` count values.
// Where the values lie side by side, a first loop takes whole packs of them, and the general one what is left.
import { indexAt, leaveShare, PACK_BYTES, SCALAR_BYTES, VALUE_BYTES } from './memory'
import { addProduct } from './vectors'

const PER_PACK = PACK_BYTES / VALUE_BYTES

// The order of REDUCTIONS in ../../views.ts.
const DOT = 0
const PLAIN_DOT = 1
const SUM = 2
const MAGNITUDES = 3
const SQUARES = 4

/** Element i of a view or, if there are `indices`, the element that the ith of them names. */
function addressIn(view: usize, step: usize, indices: usize, i: usize): usize {
  return view + step * (indices ? indexAt(indices, i) : i)
}

function isZero(value: Value): bool {
  return !v128.any_true(f64x2.ne(asScalar(value), f64x2(0, 0)))
}

/** y = x, bit for bit. */
export function move(
  _part: usize,
  begin: usize,
  end: usize,
  x: usize,
  xStep: usize,
  xIndices: usize,
  y: usize,
  yStep: usize,
  yIndices: usize,
): void {
  let i = begin
  if (xStep === VALUE_BYTES && yStep === VALUE_BYTES && !xIndices && !yIndices) {
    for (; i + 16 / VALUE_BYTES <= end; i += 16 / VALUE_BYTES) {
      v128.store(y + VALUE_BYTES * i, v128.load(x + VALUE_BYTES * i))
    }
  }
  for (; i < end; i++) {
    const from = addressIn(x, xStep, xIndices, i)
    const to = addressIn(y, yStep, yIndices, i)
    if (VALUE_BYTES === 4) store<u32>(to, load<u32>(from))
    else if (VALUE_BYTES === 8) store<u64>(to, load<u64>(from))
    else v128.store(to, v128.load(from))
  }
}

/** y = αx + βy + γz, for the three scalars at `weights`. A term whose weight is 0 is not read, and an absent x is 1. */
export function combine(
  _part: usize,
  begin: usize,
  end: usize,
  weights: usize,
  x: usize,
  xStep: usize,
  y: usize,
  yStep: usize,
  yIndices: usize,
  z: usize,
  zStep: usize,
): void {
  const alpha = fromScalar(v128.load(weights))
  const beta = fromScalar(v128.load(weights + SCALAR_BYTES))
  const gamma = fromScalar(v128.load(weights + 2 * SCALAR_BYTES))
  const readsX = x !== 0 && !isZero(alpha)
  const readsY = !isZero(beta)
  const readsZ = !isZero(gamma)
  let i = begin
  if (readsX && !readsZ && xStep === VALUE_BYTES && yStep === VALUE_BYTES && !yIndices) {
    const alphas = spread(asScalar(alpha))
    const betas = spread(asScalar(beta))
    for (; i + PER_PACK <= end; i += PER_PACK) {
      const term = packTimes(alphas, loadPack(x + VALUE_BYTES * i))
      storePack(y + VALUE_BYTES * i, readsY ? addProduct(term, betas, loadPack(y + VALUE_BYTES * i)) : term)
    }
  }
  for (; i < end; i++) {
    const own = addressIn(y, yStep, yIndices, i)
    let sum = readsX ? times(alpha, loadValue(x + xStep * i)) : alpha
    if (readsY) sum = plus(sum, times(beta, loadValue(own)))
    if (readsZ) sum = plus(sum, times(gamma, loadValue(z + zStep * i)))
    storeValue(own, sum)
  }
}

/** z = x∘y */
export function product(
  _part: usize,
  begin: usize,
  end: usize,
  x: usize,
  xStep: usize,
  y: usize,
  yStep: usize,
  z: usize,
  zStep: usize,
): void {
  for (let i = begin; i < end; i++) storeValue(z + zStep * i, times(loadValue(x + xStep * i), loadValue(y + yStep * i)))
}

/** One of the sums over x, or its largest magnitude and the first place of that. Squares are those of scale·x. */
export function reduce(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  kind: i32,
  scale: f64,
  x: usize,
  xStep: usize,
  y: usize,
  yStep: usize,
): void {
  let sum = fromReal(0)
  let largest: f64 = 0
  let place = begin
  let i = begin
  if (kind === DOT && xStep === VALUE_BYTES && yStep === VALUE_BYTES) {
    let sums = f64x2(0, 0)
    for (; i + PER_PACK <= end; i += PER_PACK) {
      sums = addProduct(sums, packConjugate(loadPack(x + VALUE_BYTES * i)), loadPack(y + VALUE_BYTES * i))
    }
    sum = packSum(sums)
  }
  for (; i < end; i++) {
    const value = loadValue(x + xStep * i)
    if (kind === DOT) {
      sum = plus(sum, times(conjugate(value), loadValue(y + yStep * i)))
    } else if (kind === PLAIN_DOT) {
      sum = plus(sum, times(value, loadValue(y + yStep * i)))
    } else if (kind === SUM) {
      sum = plus(sum, value)
    } else if (kind === MAGNITUDES) {
      sum = plus(sum, fromReal(magnitude(value)))
    } else if (kind === SQUARES) {
      const scaled = fromScalar(f64x2.mul(f64x2.splat(scale), asScalar(value)))
      sum = plus(sum, times(conjugate(scaled), scaled))
    } else if (!(magnitude(value) <= largest || F64.isNaN(largest))) {
      largest = magnitude(value)
      place = i
    }
  }
  leaveShare(shares, part, 1, 0, kind > SQUARES ? lanes(largest, <f64>place) : asScalar(sum))
}
