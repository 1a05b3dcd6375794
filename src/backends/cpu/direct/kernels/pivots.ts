// Brings a strip's diagonal block to a diagonal, as backends/direct.ts describes, in double precision. Each side has the block
// G with R under it. An entry is judged as in Ashcraft, Grimes and Lewis, Accurate symmetric indefinite linear equation
// solvers, SIAM J. Matrix Anal. Appl. 20 (1998), but comes onto the diagonal by an addition, as in Lagrange's reduction.
import { fetch, near, putBack } from './far'
import { below, first, height, inFactor, widthAt } from './front'
import { Slot, STRIP, TILE } from './layout'
import {
  array,
  blockRoom,
  hermitian,
  int,
  number,
  packedRoom,
  setInt,
  setNumber,
  sides,
  smallRoom,
  sourceRoom,
  targetRoom,
} from './plan'
import { COLUMN, COMPLEX, clear, imaginaryPart, loadEntry, padded, rowAt, storeEntry, VALUE } from './slivers'
import { setCoefficient, subtractColumns } from './vectors'

/** A diagonal entry is accepted as a pivot if it is at least this share of the largest in its row and its column. */
const SHARE = 0.4
/** The bits of `PIVOT`. */
const NEGATIVE = 1
const RAISED = 2
const DEPENDENT = 4

let width = 0
/** How many indices are still to be eliminated. `smallRoom` lists them. */
let left = 0

export function eliminateBlock(column: i32): void {
  width = widthAt(column)
  loadBlock(column)
  for (left = 0; left < width; left++) setInt(smallRoom, left, left)
  while (left > 0) {
    const chosen = choosePivot()
    const p = int(smallRoom, chosen)
    setInt(smallRoom, chosen, int(smallRoom, --left))
    const inverse = invertPivot(column, p)
    for (let side = 0; side < sides; side++) {
      for (let at = 0; at < left; at++) {
        const j = int(smallRoom, at)
        const entry = mirrored(load<Value>(place(sides - 1 - side, j, p)))
        if (squared(entry) > 0) addColumn(side, p, minus(fromReal(0), times(entry, inverse)), j)
      }
    }
  }
  storeTransforms(column)
}

function place(side: i32, i: i32, j: i32): usize {
  return blockRoom + sizeof<Value>() * (2 * width * (side * width + j) + i)
}

/** What an entry of one side is on the other. */
function mirrored(value: Value): Value {
  return COMPLEX && hermitian ? conjugate(value) : value
}

function squared(value: Value): f64 {
  const real = realPart(value)
  return COMPLEX ? real * real + imaginaryPart(value) * imaginaryPart(value) : real * real
}

function sizeAt(side: i32, i: i32, j: i32): f64 {
  return squared(load<Value>(place(side, i, j)))
}

/** Each side has its lower triangle, and the diagonal is side 0's. */
function loadBlock(column: i32): void {
  clear(blockRoom, sizeof<Value>() * 2 * width * width * sides)
  for (let side = 0; side < sides; side++) {
    const block = fetch(inFactor(side, column, column), VALUE * width * padded(width), targetRoom)
    for (let i = 0; i < width; i++) {
      store<Value>(place(side, width + i, i), fromReal(1))
      for (let j = 0; j <= i - side; j++) {
        const value = loadEntry(block + rowAt(i, width) + COLUMN * j)
        store<Value>(place(sides - 1 - side, j, i), mirrored(value))
        store<Value>(place(side, i, j), value)
      }
    }
  }
}

/** Overwrites the diagonal block with Rᵀ. */
function storeTransforms(column: i32): void {
  for (let side = 0; side < sides; side++) {
    const address = inFactor(side, column, column)
    const block = near(address, targetRoom)
    for (let j = 0; j < padded(width); j++) {
      for (let i = 0; i < width; i++) {
        storeEntry(
          block + rowAt(j, width) + COLUMN * i,
          j < width ? load<Value>(place(side, width + i, j)) : fromReal(0),
        )
      }
    }
    putBack(address, VALUE * width * padded(width), targetRoom)
  }
}

/** Column `to` of G and R gains a multiple of column `from`. */
function addColumn(side: i32, from: i32, factor: Value, to: i32): void {
  const real = f64x2.splat(realPart(factor))
  const imaginary = lanes(-imaginaryPart(factor), imaginaryPart(factor))
  const end = place(side, 0, from + 1)
  for (let x = place(side, 0, from), y = place(side, 0, to); x !== end; x += 16, y += 16) {
    const pack = v128.load(x)
    const sum = f64x2.relaxed_madd(real, pack, v128.load(y))
    v128.store(y, COMPLEX ? f64x2.relaxed_madd(imaginary, swapLanes(pack), sum) : sum)
  }
}

/** Where in the list the largest entry of a side's column j is, if it is above a size. Otherwise −1. */
function largerIn(side: i32, j: i32, than: f64): i32 {
  let found = -1
  let largest = than
  for (let at = 0; at < left; at++) {
    const size = sizeAt(side, int(smallRoom, at), j)
    if (!(size > largest)) continue
    found = at
    largest = size
  }
  return found
}

/** Gives the pivot's place in the list. */
function choosePivot(): i32 {
  let q = 0
  let size: f64 = 0
  for (let at = 0; at < left; at++) {
    const diagonal = sizeAt(0, int(smallRoom, at), int(smallRoom, at))
    q = select(at, q, diagonal > size)
    size = select(diagonal, size, diagonal > size)
  }
  let p = int(smallRoom, q)
  let side = sides === 2 && largerIn(0, p, size / (SHARE * SHARE)) < 0 ? 1 : 0
  const larger = largerIn(side, p, size / (SHARE * SHARE))
  if (larger < 0) return q

  // Rook pivoting: the search ends on an entry that is the largest of its row and its column.
  for (q = larger; ; side = sides - 1 - side) {
    const next = largerIn(sides - 1 - side, int(smallRoom, q), sizeAt(side, int(smallRoom, q), p))
    if (next < 0) break
    p = int(smallRoom, q)
    q = next
  }
  addToDiagonal(side, p, int(smallRoom, q))
  return q
}

/**
 * Brings the large entry (q, p) onto the diagonal at q, by adding a unit multiple of column p to column q, and likewise
 * of the rows.
 */
function addToDiagonal(side: i32, p: i32, q: i32): void {
  const entry = load<Value>(place(side, q, p))
  const unit = over(conjugate(entry), fromReal(magnitude(entry)))
  addColumn(side, p, unit, q)
  for (let j = 0; j < width; j++) {
    const to = place(sides - 1 - side, q, j)
    store<Value>(to, plus(load<Value>(to), times(mirrored(unit), load<Value>(place(sides - 1 - side, p, j)))))
  }
}

/** Stores and returns 1/d for pivot p, after replacing a tiny one as `pivotLimits` describes. */
function invertPivot(column: i32, p: i32): Value {
  const found = load<Value>(place(0, p, p))
  let pivot = hermitian ? fromReal(realPart(found)) : found
  let bits = 0
  const size = magnitude(pivot)
  if (size < number(Slot.Tiny)) {
    setNumber(Slot.SawTiny, 1)
    const down = largestOutside(0, column, p)
    const across = sides === 2 ? largestOutside(1, column, p) : down
    const least = number(Slot.Tiny) * sqrt(down * across)
    if (max(size, min(down, across)) <= number(below > 0 ? Slot.Vanished : Slot.VanishedInRoot)) {
      bits = DEPENDENT
      pivot = fromReal(1)
    } else if (size < least) {
      bits = RAISED
      pivot = size > 0 ? times(over(pivot, fromReal(size)), fromReal(least)) : fromReal(-least)
    }
  }
  const inverse = over(fromReal(1), pivot)
  store<u8>(array(Slot.Pivots) + first + column + p, bits | (hermitian && realPart(pivot) < 0 ? NEGATIVE : 0))
  storeValue(array(Slot.Inverses) + VALUE * (first + column + p), inverse)
  return inverse
}

/** The largest magnitude in a side's column p of all that is left of the front. */
function largestOutside(side: i32, column: i32, p: i32): f64 {
  const at = largerIn(side, p, 0)
  let largest: f64 = at < 0 ? 0 : sizeAt(side, int(smallRoom, at), p)
  const products = smallRoom + 4 * STRIP
  for (let t = 0; t < width; t++) setCoefficient(packedRoom, t, load<Value>(place(side, width + t, p)), false)
  for (let top = column + padded(width); top < height; top += TILE) {
    const rows = min(TILE, height - top)
    clear(products, VALUE * rows)
    subtractColumns(
      fetch(inFactor(side, column, top), VALUE * width * rows, sourceRoom),
      rows,
      width,
      packedRoom,
      products,
    )
    for (let i = 0; i < rows; i++) largest = max(largest, squared(loadEntry(products + rowAt(i, 1))))
  }
  return sqrt(largest)
}
