// Products with a run of `count` bundles (see bundles.ts) that starts at `row`. Its rows have `length` entries each, and
// only the first one's columns are read.
import { BUNDLE_BYTES } from './bundles'
import { indexAt, PACK_BYTES, VALUE_BYTES } from './memory'
import { addProduct } from './vectors'

/** y = Ax on the run's rows. Returns their share of xᵀy. */
export function multiplyRun(
  row: usize,
  count: usize,
  length: usize,
  columns: usize,
  firstValue: usize,
  x: usize,
  y: usize,
): f64 {
  let dot = f64x2(0, 0)
  let values = firstValue
  for (let shift: usize = 0; shift < BUNDLE_BYTES * count; shift += BUNDLE_BYTES) {
    let low = f64x2(0, 0)
    let high = low
    for (let k: usize = 0; k < length; k++, values += BUNDLE_BYTES) {
      const known = x + shift + VALUE_BYTES * indexAt(columns, k)
      low = addProduct(low, loadPack(values), loadPack(known))
      high = addProduct(high, loadPack(values + PACK_BYTES), loadPack(known + PACK_BYTES))
    }
    const own = VALUE_BYTES * row + shift
    storePack(y + own, low)
    storePack(y + own + PACK_BYTES, high)
    dot = f64x2.add(dot, addProduct(packTimes(loadPack(x + own), low), loadPack(x + own + PACK_BYTES), high))
  }
  return realPart(packSum(dot))
}

function addToPack(address: usize, pack: v128): void {
  storePack(address, f64x2.add(loadPack(address), pack))
}

/** The second value of one pack and the first of the next. */
function straddle(first: v128, next: v128): v128 {
  return v128.shuffle<f64>(first, next, 1, 2)
}

/** The terms that two rows of a bundle have in three neighbouring columns. */
function tripleTerms(values: usize, x: usize): v128 {
  const first = packTimes(loadPack(values), loadPack(x))
  const two = addProduct(first, loadPack(values + 2 * PACK_BYTES), loadPack(x + VALUE_BYTES))
  return addProduct(two, loadPack(values + 4 * PACK_BYTES), loadPack(x + PACK_BYTES))
}

/**
 * Adds the mirror images of a bundle's entries in three neighbouring columns to six values of y. Added a column at a
 * time, each load would overlap half of the store before it, and stall.
 */
function addTripleMirrors(values: usize, ownLow: v128, ownHigh: v128, y: usize): void {
  const middleLow = packTimes(loadPack(values + 2 * PACK_BYTES), ownLow)
  const middleHigh = packTimes(loadPack(values + 3 * PACK_BYTES), ownHigh)
  const central = addProduct(straddle(middleLow, middleHigh), loadPack(values + PACK_BYTES), ownHigh)
  addToPack(y, addProduct(straddle(f64x2(0, 0), middleLow), loadPack(values), ownLow))
  addToPack(y + PACK_BYTES, addProduct(central, loadPack(values + 4 * PACK_BYTES), ownLow))
  addToPack(
    y + 2 * PACK_BYTES,
    addProduct(straddle(middleHigh, f64x2(0, 0)), loadPack(values + 5 * PACK_BYTES), ownHigh),
  )
}

/** Two rows' terms in one column each, whose mirror images it adds to y. */
function pairTerms(values: usize, own: v128, x: usize, y: usize): v128 {
  const entries = loadPack(values)
  addToPack(y, packTimes(entries, own))
  return packTimes(entries, loadPack(x))
}

/** What `multiplyHalf` does for one row, for a run. Returns the run's share of xᵀAx. */
export function multiplyHalfRun(
  row: usize,
  count: usize,
  length: usize,
  columns: usize,
  values: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): f64 {
  const chained = indexAt(columns, length - 1) === row - 1
  // A call with constants is compiled for them: here for the 5- and the 7-point stencil.
  if (chained && length === 2) return halfRun(1, true, row, count, columns, values, diagonal, x, y)
  if (chained && length === 3) return halfRun(2, true, row, count, columns, values, diagonal, x, y)
  return halfRun(chained ? length - 1 : length, chained, row, count, columns, values, diagonal, x, y)
}

/** Each row has `distant` entries and, if `chained`, one more next to the diagonal. */
function halfRun(
  distant: usize,
  chained: bool,
  row: usize,
  count: usize,
  columns: usize,
  firstValue: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): f64 {
  const first = VALUE_BYTES * indexAt(columns, 0)
  const second = VALUE_BYTES * indexAt(columns, 1)
  let dot = f64x2(0, 0)
  let values = firstValue
  for (let shift: usize = 0; shift < BUNDLE_BYTES * count; shift += BUNDLE_BYTES) {
    const xs = x + shift
    const ys = y + shift
    const own = VALUE_BYTES * row
    const ownLow = loadPack(xs + own)
    const ownHigh = loadPack(xs + own + PACK_BYTES)
    let low = f64x2(0, 0)
    let high = low
    if (distant === 1 || distant === 2) {
      low = pairTerms(values, ownLow, xs + first, ys + first)
      high = pairTerms(values + PACK_BYTES, ownHigh, xs + first + PACK_BYTES, ys + first + PACK_BYTES)
      values += BUNDLE_BYTES
    }
    if (distant === 2) {
      low = f64x2.add(low, pairTerms(values, ownLow, xs + second, ys + second))
      high = f64x2.add(
        high,
        pairTerms(values + PACK_BYTES, ownHigh, xs + second + PACK_BYTES, ys + second + PACK_BYTES),
      )
      values += BUNDLE_BYTES
    }
    for (let k: usize = 0; distant > 2 && k < distant; k++, values += BUNDLE_BYTES) {
      const other = VALUE_BYTES * indexAt(columns, k)
      if (k + 2 < distant && indexAt(columns, k + 2) === indexAt(columns, k) + 2) {
        low = f64x2.add(low, tripleTerms(values, xs + other))
        high = f64x2.add(high, tripleTerms(values + PACK_BYTES, xs + other + PACK_BYTES))
        addTripleMirrors(values, ownLow, ownHigh, ys + other)
        k += 2
        values += 2 * BUNDLE_BYTES
        continue
      }
      low = f64x2.add(low, pairTerms(values, ownLow, xs + other, ys + other))
      high = f64x2.add(high, pairTerms(values + PACK_BYTES, ownHigh, xs + other + PACK_BYTES, ys + other + PACK_BYTES))
    }

    let mirrorLow = f64x2(0, 0)
    let mirrorHigh = mirrorLow
    if (chained) {
      low = addProduct(low, loadPack(values), loadPack(xs + own - VALUE_BYTES))
      high = addProduct(high, loadPack(values + PACK_BYTES), loadPack(xs + own + VALUE_BYTES))
      mirrorLow = packTimes(loadPack(values), ownLow)
      mirrorHigh = packTimes(loadPack(values + PACK_BYTES), ownHigh)
      values += BUNDLE_BYTES
      // The other three mirror images fall on the bundle's own rows.
      storeValue(ys + own - VALUE_BYTES, plus(loadValue(ys + own - VALUE_BYTES), fromReal(lowLane(mirrorLow))))
    }
    const sumLow = addProduct(low, loadPack(diagonal + shift + own), ownLow)
    const sumHigh = addProduct(high, loadPack(diagonal + shift + own + PACK_BYTES), ownHigh)
    dot = f64x2.add(dot, addProduct(packTimes(ownLow, f64x2.add(sumLow, low)), ownHigh, f64x2.add(sumHigh, high)))
    storePack(ys + own, f64x2.add(sumLow, straddle(mirrorLow, mirrorHigh)))
    storePack(ys + own + PACK_BYTES, f64x2.add(sumHigh, straddle(mirrorHigh, f64x2(0, 0))))
  }
  return realPart(packSum(dot))
}
