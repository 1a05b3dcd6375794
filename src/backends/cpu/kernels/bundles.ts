// On a structured mesh, neighbouring rows have their entries at the same distances from the diagonal. Four
// such real rows form a bundle: their values are interleaved in place, so that SIMD takes two rows at a time and only the
// first row's columns are read. `bundled` has a byte for each row, 1 inside a bundle.
import { indexAt, PACK_BYTES, rowBegin, rowEnd, setValue, VALUE_BYTES, valueAt } from './memory'
import { addProduct } from './vectors'

export const BUNDLE: usize = 4

/** Whether these rows are alike, and need nothing of each other but the unknown found just before. */
function isBundle(isLower: bool, row: usize, starts: usize, columns: usize, longest: usize): bool {
  const first = rowBegin(isLower, starts, row)
  const length = rowEnd(isLower, starts, row) - first
  if (length === 0 || length > longest) return false
  for (let other: usize = 1; other < BUNDLE; other++) {
    const its = rowBegin(isLower, starts, row + other)
    if (rowEnd(isLower, starts, row + other) - its !== length) return false
    for (let k: usize = 0; k < length; k++) {
      const column = indexAt(columns, first + k)
      if (indexAt(columns, its + k) !== column + other) return false
      const distance = <usize>abs(<i32>(column - row))
      if (distance > 1 && distance < BUNDLE) return false
    }
  }
  return true
}

/** Where the entries of the bundle that starts at `row` begin. */
function bundleBegin(isLower: bool, starts: usize, row: usize): usize {
  return rowBegin(isLower, starts, isLower ? row : row + BUNDLE - 1)
}

/** Forms the bundles of rows `begin`…`end`. `scratch` has room for a bundle of rows with `longest` entries. */
export function formBundles(
  _part: usize,
  begin: usize,
  end: usize,
  isLower: bool,
  starts: usize,
  columns: usize,
  values: usize,
  bundled: usize,
  scratch: usize,
  longest: usize,
): void {
  for (let row = begin; row + BUNDLE <= end; row++) {
    if (!isBundle(isLower, row, starts, columns, longest)) continue
    const first = bundleBegin(isLower, starts, row)
    const length = rowEnd(isLower, starts, row) - rowBegin(isLower, starts, row)
    for (let other: usize = 0; other < BUNDLE; other++) {
      const its = rowBegin(isLower, starts, row + other)
      for (let k: usize = 0; k < length; k++) setValue(scratch, BUNDLE * k + other, valueAt(values, its + k))
      store<u8>(bundled + row + other, 1)
    }
    for (let k: usize = 0; k < BUNDLE * length; k++) setValue(values, first + k, valueAt(scratch, k))
    row += BUNDLE - 1
  }
}

/** y = Ax on the bundle that starts at `row`, whose entries start at these addresses. Returns xᵀy there if `square`. */
export function multiplyBundle(
  row: usize,
  length: usize,
  firstColumn: usize,
  firstValue: usize,
  square: bool,
  x: usize,
  y: usize,
): f64 {
  let low = f64x2(0, 0)
  let high = low
  for (let k: usize = 0, values = firstValue; k < length; k++, values += 2 * PACK_BYTES) {
    const known = x + VALUE_BYTES * indexAt(firstColumn, k)
    low = addProduct(low, loadPack(values), loadPack(known))
    high = addProduct(high, loadPack(values + PACK_BYTES), loadPack(known + PACK_BYTES))
  }
  const own = VALUE_BYTES * row
  storePack(y + own, low)
  storePack(y + own + PACK_BYTES, high)
  return square ? bundleDot(loadPack(x + own), loadPack(x + own + PACK_BYTES), low, high) : 0
}

function bundleDot(aLow: v128, aHigh: v128, bLow: v128, bHigh: v128): f64 {
  return realPart(packSum(addProduct(packTimes(aLow, bLow), aHigh, bHigh)))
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

/** Adds their mirror images to six values of y at once. One by one, each load would stall on half of the store before. */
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

/** y += Ax for a bundle of a symmetric matrix's lower half, as `multiplyHalf` does one row. Returns its share of xᵀAx. */
export function multiplyHalfBundle(
  row: usize,
  length: usize,
  firstColumn: usize,
  firstValue: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): f64 {
  const own = VALUE_BYTES * row
  const ownLow = loadPack(x + own)
  const ownHigh = loadPack(x + own + PACK_BYTES)
  const chained = indexAt(firstColumn, length - 1) === row - 1
  const distant = chained ? length - 1 : length
  let low = f64x2(0, 0)
  let high = low
  let values = firstValue
  for (let k: usize = 0; k < distant; k++, values += 2 * PACK_BYTES) {
    const other = VALUE_BYTES * indexAt(firstColumn, k)
    if (k + 2 < distant && indexAt(firstColumn, k + 2) === indexAt(firstColumn, k) + 2) {
      low = f64x2.add(low, tripleTerms(values, x + other))
      high = f64x2.add(high, tripleTerms(values + PACK_BYTES, x + other + PACK_BYTES))
      addTripleMirrors(values, ownLow, ownHigh, y + other)
      k += 2
      values += 4 * PACK_BYTES
      continue
    }
    const entriesLow = loadPack(values)
    const entriesHigh = loadPack(values + PACK_BYTES)
    low = addProduct(low, entriesLow, loadPack(x + other))
    high = addProduct(high, entriesHigh, loadPack(x + other + PACK_BYTES))
    addToPack(y + other, packTimes(entriesLow, ownLow))
    addToPack(y + other + PACK_BYTES, packTimes(entriesHigh, ownHigh))
  }

  let restLow = packTimes(loadPack(diagonal + own), ownLow)
  let restHigh = packTimes(loadPack(diagonal + own + PACK_BYTES), ownHigh)
  if (chained) {
    low = addProduct(low, loadPack(values), loadPack(x + own - VALUE_BYTES))
    high = addProduct(high, loadPack(values + PACK_BYTES), loadPack(x + own + VALUE_BYTES))
  }
  const dot = bundleDot(
    ownLow,
    ownHigh,
    f64x2.add(restLow, f64x2.add(low, low)),
    f64x2.add(restHigh, f64x2.add(high, high)),
  )
  if (chained) {
    // Three of the four mirror images fall on the bundle's own rows.
    const mirrorLow = packTimes(loadPack(values), ownLow)
    const mirrorHigh = packTimes(loadPack(values + PACK_BYTES), ownHigh)
    setValue(y, row - 1, plus(valueAt(y, row - 1), fromReal(lowLane(mirrorLow))))
    restLow = f64x2.add(restLow, straddle(mirrorLow, mirrorHigh))
    restHigh = f64x2.add(restHigh, straddle(mirrorHigh, f64x2(0, 0)))
  }
  storePack(y + own, f64x2.add(low, restLow))
  storePack(y + own + PACK_BYTES, f64x2.add(high, restHigh))
  return dot
}

/** Sweeps over the bundle that starts at `row`, as sweeps.ts does over one row. Returns the last unknown found. */
export function sweepBundle(
  isForward: bool,
  row: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  input: usize,
  z: usize,
  previous: f64,
): f64 {
  const first = rowBegin(isForward, starts, row)
  let left = rowEnd(isForward, starts, row) - first
  let columns = allColumns + 4 * first
  let values = allValues + VALUE_BYTES * bundleBegin(isForward, starts, row)
  const own = z + VALUE_BYTES * row
  let low = loadPack(input + VALUE_BYTES * row)
  let high = loadPack(input + VALUE_BYTES * row + PACK_BYTES)
  if (!isForward) {
    low = f64x2.mul(low, loadPack(own))
    high = f64x2.mul(high, loadPack(own + PACK_BYTES))
  }

  const chained = isForward ? indexAt(columns, left - 1) === row - 1 : indexAt(columns, 0) === row + 1
  const links = isForward ? values + 2 * PACK_BYTES * (left - 1) : values
  if (chained) left--
  if (chained && !isForward) {
    columns += 4
    values += 2 * PACK_BYTES
  }
  for (; left > 0; left--) {
    const known = z + VALUE_BYTES * indexAt(columns, 0)
    low = f64x2.sub(low, f64x2.mul(loadPack(values), loadPack(known)))
    high = f64x2.sub(high, f64x2.mul(loadPack(values + PACK_BYTES), loadPack(known + PACK_BYTES)))
    columns += 4
    values += 2 * PACK_BYTES
  }

  let a = lowLane(low)
  let b = highLane(low)
  let c = lowLane(high)
  let d = highLane(high)
  if (chained && isForward) {
    a -= realPart(valueAt(links, 0)) * previous
    b -= realPart(valueAt(links, 1)) * a
    c -= realPart(valueAt(links, 2)) * b
    d -= realPart(valueAt(links, 3)) * c
  } else if (chained) {
    d -= realPart(valueAt(links, 3)) * previous
    c -= realPart(valueAt(links, 2)) * d
    b -= realPart(valueAt(links, 1)) * c
    a -= realPart(valueAt(links, 0)) * b
  }
  storePack(own, lanes(a, b))
  storePack(own + PACK_BYTES, lanes(c, d))
  return isForward ? d : a
}
