// Products and sweeps on block CSR. Blocks are column-major, so a pack holds neighbouring rows of one column. A piece is
// the part of a vector that one block meets. `begin` and `end` count block rows.
import { indexAt, PACK_BYTES, setValue, VALUE_BYTES, valueAt } from './memory'
import { addProduct } from './vectors'

/** The rows of a block whose sums stay in registers together. */
const STRIP_BYTES: usize = 3 * PACK_BYTES

/** The pack `at` bytes into a strip of `bytes`, with zeros past the strip's end. */
function packOf(strip: usize, at: usize, bytes: usize): v128 {
  if (at + PACK_BYTES <= bytes) return loadPack(strip + at)
  return at < bytes ? loadHalfPack(strip + at) : f64x2(0, 0)
}

function addToPack(strip: usize, at: usize, bytes: usize, sign: f64, sum: v128): void {
  const total = f64x2.add(packOf(strip, at, bytes), f64x2.mul(f64x2.splat(sign), sum))
  if (at + PACK_BYTES <= bytes) storePack(strip + at, total)
  else if (at < bytes) storeValue(strip + at, fromScalar(total))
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
  own: usize,
  y: usize,
): void {
  const ownA = y ? packOf(own, 0, bytes) : f64x2(0, 0)
  const ownB = y ? packOf(own, PACK_BYTES, bytes) : ownA
  const ownC = y ? packOf(own, 2 * PACK_BYTES, bytes) : ownA
  let a = f64x2(0, 0)
  let b = a
  let c = a
  for (let k: usize = 0, column = values; k < count; k++) {
    const piece = VALUE_BYTES * size * indexAt(columns, k)
    for (let at = piece; at !== piece + VALUE_BYTES * size; at += VALUE_BYTES, column += VALUE_BYTES * size) {
      const element = loadSpread(x + at)
      const entriesA = packOf(column, 0, bytes)
      const entriesB = packOf(column, PACK_BYTES, bytes)
      const entriesC = packOf(column, 2 * PACK_BYTES, bytes)
      a = addProduct(a, element, entriesA)
      if (bytes > PACK_BYTES) b = addProduct(b, element, entriesB)
      if (bytes > 2 * PACK_BYTES) c = addProduct(c, element, entriesC)
      if (!y) continue
      let mirrored = packTimes(ownA, packConjugate(entriesA))
      if (bytes > PACK_BYTES) mirrored = addProduct(mirrored, ownB, packConjugate(entriesB))
      if (bytes > 2 * PACK_BYTES) mirrored = addProduct(mirrored, ownC, packConjugate(entriesC))
      storeValue(y + at, plus(loadValue(y + at), packSum(mirrored)))
    }
  }
  addToPack(out, 0, bytes, sign, a)
  addToPack(out, PACK_BYTES, bytes, sign, b)
  addToPack(out, 2 * PACK_BYTES, bytes, sign, c)
}

/**
 * The piece `out` += sign·(blocks `from`…`to`)·x. With a y, also adds to it what their mirror images make of the piece
 * `own`. The common sizes have a call each, which is compiled for that size.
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
  own: usize,
  y: usize,
): void {
  const columns = allColumns + 4 * from
  const count = to - from
  const pieceBytes = VALUE_BYTES * size
  for (let at: usize = 0; at < pieceBytes && count > 0; at += STRIP_BYTES) {
    const values = allValues + pieceBytes * size * from + at
    const bytes = min(STRIP_BYTES, pieceBytes - at)
    if (size === 2) addStrip(2, 2 * VALUE_BYTES, sign, columns, values, count, x, out, own, y)
    else if (size === 3) addStrip(3, 3 * VALUE_BYTES, sign, columns, values, count, x, out, own, y)
    else if (size === 6) addStrip(6, STRIP_BYTES, sign, columns, values, count, x, out + at, own + at, y)
    else if (size === 4 && bytes === 4 * VALUE_BYTES)
      addStrip(4, 4 * VALUE_BYTES, sign, columns, values, count, x, out, own, y)
    else addStrip(size, bytes, sign, columns, values, count, x, out + at, own + at, y)
  }
}

function clearPiece(size: usize, piece: usize): void {
  for (let i: usize = 0; i < size; i++) setValue(piece, i, fromReal(0))
}

/**
 * y = Ax, or y += Ax if `adding`. With `half`, each row ends at its diagonal block, and the others stand for their mirror
 * images too.
 */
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
  for (let row = begin; row < end; row++) {
    const piece = VALUE_BYTES * size * row
    const to = indexAt(starts, row + 1)
    const unmirrored = half ? to - 1 : indexAt(starts, row)
    if (!adding) clearPiece(size, y + piece)
    if (half) addBlocks(size, 1, columns, values, indexAt(starts, row), unmirrored, x, y + piece, x + piece, y)
    addBlocks(size, 1, columns, values, unmirrored, to, x, y + piece, 0, 0)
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
      for (let i: usize = 0; i < size; i++) setValue(scratch, i, valueAt(own, i))
      clearPiece(size, own)
      // D⁻¹ is a row of one block, in column 0: the first row start serves as that 0.
      addBlocks(size, 1, starts, input + pieceBytes * size * row, 0, 1, scratch, own, 0, 0)
    }
    addBlocks(size, -1, columns, values, indexAt(starts, row), indexAt(starts, row + 1), z, own, 0, 0)
  }
}
