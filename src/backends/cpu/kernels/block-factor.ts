// ILU0 on column-major blocks, stored as factor.ts stores entries. On a Hermitian matrix it is IC0 too.
import { addBlockTimesPiece } from './blocks'
import { indexAt, rowBegin, rowEnd, seek, seekFar, setValue, VALUE_BYTES, valueAt } from './memory'

/** Row i of a 3 × 3 block times a column. */
function rowTimes(a: usize, i: usize, first: Value, second: Value, third: Value): Value {
  return plus(plus(times(valueAt(a, i), first), times(valueAt(a, 3 + i), second)), times(valueAt(a, 6 + i), third))
}

function multiplyColumnOfThree(subtract: bool, a: usize, b: usize, c: usize): void {
  const first = valueAt(b, 0)
  const second = valueAt(b, 1)
  const third = valueAt(b, 2)
  const top = rowTimes(a, 0, first, second, third)
  const middle = rowTimes(a, 1, first, second, third)
  const bottom = rowTimes(a, 2, first, second, third)
  setValue(c, 0, subtract ? minus(valueAt(c, 0), top) : top)
  setValue(c, 1, subtract ? minus(valueAt(c, 1), middle) : middle)
  setValue(c, 2, subtract ? minus(valueAt(c, 2), bottom) : bottom)
}

function multiplyByColumns(size: usize, subtract: bool, a: usize, b: usize, c: usize): void {
  if (!subtract) for (let k: usize = 0; k < size * size; k++) setValue(c, k, fromReal(0))
  for (let column: usize = 0; column < VALUE_BYTES * size * size; column += VALUE_BYTES * size) {
    addBlockTimesPiece(size, subtract ? -1 : 1, a, b + column, c + column)
  }
}

/** c = ab, or c −= ab if `subtract`. */
function multiplyInto(size: usize, subtract: bool, a: usize, b: usize, c: usize): void {
  if (size !== 3) multiplyByColumns(size, subtract, a, b, c)
  else
    for (let at: usize = 0; at < 9 * VALUE_BYTES; at += 3 * VALUE_BYTES)
      multiplyColumnOfThree(subtract, a, b + at, c + at)
}

function copyBlock(size: usize, from: usize, to: usize): void {
  for (let k: usize = 0; k < size * size; k++) setValue(to, k, valueAt(from, k))
}

function swapRows(size: usize, block: usize, a: usize, b: usize): void {
  for (let column: usize = 0; column < size * size; column += size) {
    const kept = valueAt(block, column + a)
    setValue(block, column + a, valueAt(block, column + b))
    setValue(block, column + b, kept)
  }
}

/** Divides row c of `block` by `work`'s pivot, and takes from the other rows the multiples that clear work's column c. */
function eliminate(size: usize, work: usize, c: usize, block: usize, firstColumn: usize): void {
  const inverse = over(fromReal(1), valueAt(work, c * size + c))
  for (let column = firstColumn * size; column < size * size; column += size) {
    const scaled = times(valueAt(block, column + c), inverse)
    for (let i: usize = 0; i < size; i++) {
      setValue(block, column + i, minus(valueAt(block, column + i), times(valueAt(work, c * size + i), scaled)))
    }
    setValue(block, column + c, scaled)
  }
}

/**
 * Inverts a block by Gauss-Jordan elimination, with row exchanges unless it must be `definite`. Each pivot is judged
 * against the entry of `original` that it came from. Returns the first column with a bad one, or `size`.
 */
function invert(size: usize, definite: bool, threshold: f64, block: usize, original: usize, work: usize): usize {
  copyBlock(size, block, work)
  for (let k: usize = 0; k < size * size; k++) setValue(block, k, fromReal(k % (size + 1) === 0 ? 1 : 0))
  for (let c: usize = 0; c < size; c++) {
    let largest = c
    for (let i = c + 1; i < size && !definite; i++) {
      if (magnitude(valueAt(work, c * size + i)) > magnitude(valueAt(work, c * size + largest))) largest = i
    }
    swapRows(size, work, c, largest)
    swapRows(size, block, c, largest)
    swapRows(size, original, c, largest)
    const pivot = valueAt(work, c * size + c)
    const strength = definite ? realPart(pivot) : magnitude(pivot)
    eliminate(size, work, c, block, 0)
    eliminate(size, work, c, work, c + 1)
    if (!(strength > threshold * magnitude(valueAt(original, c * size + c)) && strength < Infinity)) return c
    for (let j: usize = 0; j < size; j++) if (!(magnitude(valueAt(block, j * size + c)) < Infinity)) return c
  }
  return size
}

/**
 * Subtracts `entry` times each of U's blocks `from`…`to` from the block of `a`…`aEnd` in the same column, if there is
 * one.
 */
function subtractMatches(
  size: usize,
  entry: usize,
  columns: usize,
  values: usize,
  a: usize,
  aEnd: usize,
  upperColumns: usize,
  upper: usize,
  from: usize,
  to: usize,
): void {
  const blockBytes = VALUE_BYTES * size * size
  for (let own = a, other = from; own < aEnd && other < to; ) {
    const ownColumn = indexAt(columns, own)
    const otherColumn = indexAt(upperColumns, other)
    if (ownColumn < otherColumn) own = seekFar(columns, own + 1, aEnd, otherColumn)
    else if (otherColumn < ownColumn) other = seekFar(upperColumns, other + 1, to, ownColumn)
    else multiplyInto(size, true, entry, upper + blockBytes * other++, values + blockBytes * own++)
  }
}

/** Returns the first row, not block row, with a bad pivot, or −1. `scratch` has room for two blocks. */
export function factorBlocks(
  begin: usize,
  end: usize,
  lowerStarts: usize,
  lowerColumns: usize,
  lower: usize,
  upperStarts: usize,
  upperColumns: usize,
  upper: usize,
  pivots: usize,
  scratch: usize,
  shift: f64,
  threshold: f64,
  size: usize,
  definite: bool,
): i32 {
  const blockBytes = VALUE_BYTES * size * size
  const original = scratch + blockBytes
  for (let row = begin; row < end; row++) {
    const lowerTo = indexAt(lowerStarts, row + 1)
    const upperFrom = rowBegin(false, upperStarts, row)
    const upperTo = rowEnd(false, upperStarts, row)
    const pivot = pivots + blockBytes * row
    for (let k: usize = 0; k < size * size; k += size + 1)
      setValue(pivot, k, times(fromReal(1 + shift), valueAt(pivot, k)))
    copyBlock(size, pivot, original)

    for (let k = indexAt(lowerStarts, row); k < lowerTo; k++) {
      const earlier = indexAt(lowerColumns, k)
      const to = rowEnd(false, upperStarts, earlier)
      const from = rowBegin(false, upperStarts, earlier)
      const middle = seek(upperColumns, from, to, row)
      copyBlock(size, lower + blockBytes * k, scratch)
      multiplyInto(size, false, scratch, pivots + blockBytes * earlier, lower + blockBytes * k)
      subtractMatches(size, scratch, lowerColumns, lower, k + 1, lowerTo, upperColumns, upper, from, middle)
      if (middle < to && indexAt(upperColumns, middle) === row) {
        multiplyInto(size, true, scratch, upper + blockBytes * middle, pivot)
      }
      subtractMatches(size, scratch, upperColumns, upper, upperFrom, upperTo, upperColumns, upper, middle, to)
    }

    const good = invert(size, definite, threshold, pivot, original, scratch)
    if (good < size) return <i32>(size * row + good)
    for (let k = upperFrom; k < upperTo; k++) {
      copyBlock(size, upper + blockBytes * k, scratch)
      multiplyInto(size, false, pivot, scratch, upper + blockBytes * k)
    }
  }
  return -1
}
