// Products and sweeps on block CSR. Blocks are column-major, so a pack holds neighbouring rows of one column. A piece is
// the part of a vector that one block meets. `begin` and `end` count block rows.
// Where a column ends in half a pack, the next entry is loaded with it, and is dropped or multiplied by zero.
import { clearBytes } from './bytes'
import { indexAt, PACK_BYTES, rowBegin, rowEnd, setValue, VALUE_BYTES, valueAt } from './memory'
import { addProduct } from './vectors'

/** The rows of a block whose sums stay in registers together. */
const STRIP_BYTES: usize = 3 * PACK_BYTES
/** A product alternates between this many ranges of rows, since memory serves two streams faster than one or four. */
const STREAMS: usize = 2
/** An address below the heap, which holds 0. As a list of columns, it stands for a single block in column 0. */
const ZERO_INDEX: usize = 0

/** The pack `at` bytes into a strip of `bytes`, with zeros past the strip's end. */
function paddedPack(strip: usize, at: usize, bytes: usize): v128 {
  if (at + PACK_BYTES <= bytes) return loadPack(strip + at)
  return at < bytes ? asScalar(loadValue(strip + at)) : f64x2(0, 0)
}

function addToPack(strip: usize, at: usize, bytes: usize, sign: f64, sum: v128): void {
  const total = f64x2.add(paddedPack(strip, at, bytes), f64x2.mul(f64x2.splat(sign), sum))
  if (at + PACK_BYTES <= bytes) storePack(strip + at, total)
  else if (at < bytes) storeValue(strip + at, fromScalar(total))
}

/** Column j's share of `packTimesPiece`. */
function term(size: usize, pack: usize, piece: usize, j: usize): v128 {
  return packTimes(loadSpread(piece + VALUE_BYTES * j), loadPack(pack + VALUE_BYTES * size * j))
}

/** One pack of a block's rows times a piece. It is written out so that no loop is left where the size is a constant. */
function packTimesPiece(size: usize, pack: usize, piece: usize): v128 {
  let sum = f64x2.add(term(size, pack, piece, 0), term(size, pack, piece, 1))
  if (size > 2) sum = f64x2.add(sum, term(size, pack, piece, 2))
  if (size > 3) sum = f64x2.add(sum, term(size, pack, piece, 3))
  if (size > 4) sum = f64x2.add(sum, term(size, pack, piece, 4))
  if (size > 5) sum = f64x2.add(sum, term(size, pack, piece, 5))
  if (size > 6) for (let j: usize = 6; j < size; j++) sum = f64x2.add(sum, term(size, pack, piece, j))
  return sum
}

/** The products of column j's conjugate and the packs a, b and c, not yet added across the pack. */
function mirrorTerms(size: usize, bytes: usize, strip: usize, j: usize, a: v128, b: v128, c: v128): v128 {
  const column = strip + VALUE_BYTES * size * j
  let sum = packTimes(a, packConjugate(loadPack(column)))
  if (bytes > PACK_BYTES) sum = addProduct(sum, b, packConjugate(loadPack(column + PACK_BYTES)))
  if (bytes > 2 * PACK_BYTES) sum = addProduct(sum, c, packConjugate(loadPack(column + 2 * PACK_BYTES)))
  return sum
}

/** Adds the sums of `mirrorTerms` for column j, and for column j + 1 if there is one, to a piece. */
function addMirror(size: usize, bytes: usize, strip: usize, j: usize, a: v128, b: v128, c: v128, piece: usize): void {
  const first = mirrorTerms(size, bytes, strip, j, a, b, c)
  if (j + 1 === size) setValue(piece, j, plus(valueAt(piece, j), packSum(first)))
  else addPackSums(piece + VALUE_BYTES * j, first, mirrorTerms(size, bytes, strip, j + 1, a, b, c))
}

/** `addBlocks` for one strip. `values`, `own` and `out` point at the strip's first row. */
function addStrip(
  size: usize,
  bytes: usize,
  sign: f64,
  columns: usize,
  values: usize,
  count: usize,
  x: usize,
  out: usize,
  mirrored: bool,
  own: usize,
  y: usize,
): void {
  let a = f64x2(0, 0)
  let b = a
  let c = a
  const ownA = mirrored ? paddedPack(own, 0, bytes) : a
  const ownB = mirrored ? paddedPack(own, PACK_BYTES, bytes) : a
  const ownC = mirrored ? paddedPack(own, 2 * PACK_BYTES, bytes) : a
  for (let k: usize = 0, strip = values; k < count; k++, strip += VALUE_BYTES * size * size) {
    const piece = VALUE_BYTES * size * indexAt(columns, k)
    a = f64x2.add(a, packTimesPiece(size, strip, x + piece))
    if (bytes > PACK_BYTES) b = f64x2.add(b, packTimesPiece(size, strip + PACK_BYTES, x + piece))
    if (bytes > 2 * PACK_BYTES) c = f64x2.add(c, packTimesPiece(size, strip + 2 * PACK_BYTES, x + piece))
    if (!mirrored) continue
    addMirror(size, bytes, strip, 0, ownA, ownB, ownC, y + piece)
    if (size > 2) addMirror(size, bytes, strip, 2, ownA, ownB, ownC, y + piece)
    if (size > 4) for (let j: usize = 4; j < size; j += 2) addMirror(size, bytes, strip, j, ownA, ownB, ownC, y + piece)
  }
  addToPack(out, 0, bytes, sign, a)
  addToPack(out, PACK_BYTES, bytes, sign, b)
  addToPack(out, 2 * PACK_BYTES, bytes, sign, c)
}

/**
 * The piece `out` += sign·(blocks `from`…`to`)·x. If `mirrored`, it also adds each block's conjugate transpose times
 * the piece `own` to y. The common sizes have a call each, which is compiled for that size.
 */
function addBlocks(
  size: usize,
  sign: f64,
  allColumns: usize,
  allValues: usize,
  from: usize,
  to: usize,
  x: usize,
  out: usize,
  mirrored: bool,
  own: usize,
  y: usize,
): void {
  const columns = allColumns + 4 * from
  const count = to - from
  const values = allValues + VALUE_BYTES * size * size * from
  if (size === 2) addStrip(2, 2 * VALUE_BYTES, sign, columns, values, count, x, out, mirrored, own, y)
  else if (size === 3) addStrip(3, 3 * VALUE_BYTES, sign, columns, values, count, x, out, mirrored, own, y)
  else if (size === 4)
    addStrip(4, min(STRIP_BYTES, 4 * VALUE_BYTES), sign, columns, values, count, x, out, mirrored, own, y)
  else if (size === 6) addStrip(6, STRIP_BYTES, sign, columns, values, count, x, out, mirrored, own, y)
  const done = size <= 4 || size === 6 ? STRIP_BYTES : 0
  for (let at = done; at < VALUE_BYTES * size; at += STRIP_BYTES) {
    const bytes = min(STRIP_BYTES, VALUE_BYTES * size - at)
    addStrip(size, bytes, sign, columns, values + at, count, x, out + at, mirrored, own + at, y)
  }
}

/** out += sign·block·piece */
export function addBlockTimesPiece(size: usize, sign: f64, block: usize, piece: usize, out: usize): void {
  addBlocks(size, sign, ZERO_INDEX, block, 0, 1, piece, out, false, 0, 0)
}

/** y = Ax, or y += Ax if `adding`. With `half`, each block also stands for its conjugate transpose across the diagonal. */
export function multiplyBlocks(
  _part: usize,
  begin: usize,
  end: usize,
  _shares: usize,
  starts: usize,
  columns: usize,
  values: usize,
  size: usize,
  half: bool,
  adding: bool,
  x: usize,
  y: usize,
): void {
  const pieceBytes = VALUE_BYTES * size
  if (!adding) clearBytes(0, pieceBytes * begin, pieceBytes * end, y)
  const run = (end - begin + STREAMS - 1) / STREAMS
  for (let turn: usize = 0; turn < STREAMS * run; turn++) {
    const row = begin + run * (turn % STREAMS) + turn / STREAMS
    if (row >= end) continue
    const piece = pieceBytes * row
    const from = indexAt(starts, row)
    const to = indexAt(starts, row + 1)
    if (half) addBlocks(size, 1, columns, values, from, to, x, y + piece, true, x + piece, y)
    else if (from < to) addBlocks(size, 1, columns, values, from, to, x, y + piece, false, 0, 0)
  }
}

/** What `sweepRows` does, for blocks. `scratch` has room for a piece. */
export function sweepBlockRows(
  isForward: bool,
  begin: usize,
  end: usize,
  starts: usize,
  columns: usize,
  values: usize,
  size: usize,
  scratch: usize,
  input: usize,
  z: usize,
): void {
  const pieceBytes = VALUE_BYTES * size
  for (let turn = begin; turn < end; turn++) {
    const row = isForward ? turn : begin + end - 1 - turn
    const own = z + pieceBytes * row
    if (isForward) {
      for (let i: usize = 0; i < size; i++) setValue(own, i, valueAt(input, size * row + i))
    } else {
      for (let i: usize = 0; i < size; i++) {
        setValue(scratch, i, valueAt(own, i))
        setValue(own, i, fromReal(0))
      }
      addBlockTimesPiece(size, 1, input + pieceBytes * size * row, scratch, own)
    }
    const from = rowBegin(isForward, starts, row)
    addBlocks(size, -1, columns, values, from, rowEnd(isForward, starts, row), z, own, false, 0, 0)
  }
}
