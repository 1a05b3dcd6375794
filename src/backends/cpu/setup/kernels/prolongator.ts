// P = (I − ωD⁻¹A)Q, restricted to the aggregates of each node's strong neighbours. What a weak neighbour would add to
// another aggregate is lumped into the node's own, so that P still gives (I − ωD⁻¹A)B for any candidates B.
import { addMultiple, int, put, real, scaled, setInt, skip, value } from './arrays'
import { candidate, divideByFactor, quotient } from './candidates'
import {
  bufferOf,
  emit,
  endRows,
  hasRoom,
  isMarked,
  keysOf,
  mark,
  marksOf,
  nextColumns,
  nextValues,
  OUTER,
  sumsOf,
  unmark,
} from './row-buffer'
import { strengthOf } from './strength'

/** The bits of a mark in `prolongateScalars`. */
const MET = 1
const STRONG = 2

/** Rows `begin`…`end` of Q. */
export function spanAggregates(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  width: i32,
  aggregates: usize,
  B: usize,
  factors: usize,
): void {
  const buffer = bufferOf(buffers, part)
  for (let row = begin; row < end && hasRoom(buffer, width); row++) {
    const own = int(aggregates, row)
    const length = own < 0 ? 0 : width
    for (let j = 0; j < length; j++) {
      setInt(nextColumns(buffer), j, width * own + j)
      put(nextValues(buffer), j, candidate(B, width * row + j))
    }
    divideByFactor(length, skip(factors, width * width * own), nextValues(buffer))
    endRows(buffer, 1, length)
  }
}

/**
 * P's rows for nodes `begin`…`end`, `size` to a node and with `width` columns to an aggregate. The first matrix is A,
 * and the second its graph of nodes. With `adjoint`, the first is the level's Aᴴ, and so D⁻¹ is conjugated.
 */
export function prolongate(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  starts: usize,
  columns: usize,
  values: usize,
  linkStarts: usize,
  links: usize,
  linkValues: usize,
  weights: usize,
  floors: usize,
  size: i32,
  width: i32,
  aggregates: usize,
  B: usize,
  factors: usize,
  omega: f64,
  inverseDiagonal: usize,
  adjoint: bool,
): void {
  const buffer = bufferOf(buffers, part)
  const marks = marksOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  for (let node = begin; node < end; node++) {
    const own = int(aggregates, size * node)
    let count = own < 0 ? 0 : mark(marks, keys, 0, width * own)
    const from = int(linkStarts, node)
    for (let k = from, to = own < 0 ? from : int(linkStarts, node + 1); k < to; k++) {
      const aggregate = int(aggregates, size * int(links, k))
      if (aggregate < 0 || strengthOf(linkValues, k, weights, node, int(links, k)) < real(floors, node)) continue
      count = mark(marks, keys, count, width * aggregate)
    }

    for (let i = 0, row = size * node; i < size && own >= 0; i++, row++) {
      const inverse = value(inverseDiagonal, row)
      const step = scaled(-omega, adjoint ? conjugate(inverse) : inverse)
      const first = skip(sums, width * i)
      smoothRow(size, width, row, step, starts, columns, values, aggregates, B, marks, first)
      for (let at = 0; at < count; at++) {
        const column = int(keys, at)
        divideByFactor(width, skip(factors, width * column), skip(first, size * column))
      }
    }
    if (!emit(buffer, count, size, width)) return
  }
}

/** Sums a row of B + step·AB by aggregate. */
function smoothRow(
  size: i32,
  width: i32,
  row: i32,
  step: Value,
  starts: usize,
  columns: usize,
  values: usize,
  aggregates: usize,
  B: usize,
  marks: usize,
  sums: usize,
): void {
  const own = width * int(aggregates, row)
  addMultiple(width, fromReal(1), skip(B, width * row), skip(sums, size * own))
  for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
    const column = int(columns, k)
    const its = width * int(aggregates, column)
    if (its < 0) continue
    const sum = skip(sums, size * (isMarked(marks, its) ? its : own))
    addMultiple(width, times(step, value(values, k)), skip(B, width * column), sum)
  }
}

/** `prolongate` for one unknown a node and one candidate. It takes a single pass over each row. */
export function prolongateScalars(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  aggregates: usize,
  B: usize,
  factors: usize,
  omega: f64,
  inverseDiagonal: usize,
  adjoint: bool,
): void {
  const buffer = bufferOf(buffers, part)
  const marks = marksOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  for (let row = begin; row < end; row++) {
    const own = int(aggregates, row)
    const from = int(starts, row)
    const to = own < 0 ? from : int(starts, row + 1)
    const floor = real(floors, row)
    const weight = real(weights, row)
    let met = own < 0 ? 0 : markWithStrength(marks, keys, 0, own, true)
    for (let k = from; k < to; k++) {
      const column = int(columns, k)
      const its = int(aggregates, column)
      if (its < 0) continue
      const entry = value(values, k)
      put(sums, its, plus(value(sums, its), B ? times(entry, value(B, column)) : entry))
      met = markWithStrength(marks, keys, met, its, magnitude(entry) * (weight * real(weights, column)) >= floor)
    }
    const count = lumpWeak(marks, keys, sums, met)
    const step = scaled(-omega, adjoint ? conjugate(value(inverseDiagonal, row)) : value(inverseDiagonal, row))
    // The row's own aggregate is the first key.
    for (let at = 0, start = candidate(B, row); at < count; at++, start = fromReal(0)) {
      const its = int(keys, at)
      put(sums, its, quotient(plus(start, times(step, value(sums, its))), value(factors, its)))
    }
    if (!emit(buffer, count, 1, 1)) return
  }
}

/**
 * Like `mark`, but the mark also records whether any connection to the aggregate is `strong`. `mark` relies on marks of
 * 0 or 1.
 */
function markWithStrength(marks: usize, keys: usize, count: i32, aggregate: i32, strong: bool): i32 {
  const before = load<u8>(marks + <usize>aggregate)
  store<u8>(marks + <usize>aggregate, before | MET | (STRONG * <i32>strong))
  setInt(keys, count, aggregate)
  return count + <i32>(before === 0)
}

/** Drops the keys that were met over weak connections only, and adds their sums to the first one's. Returns how many are left. */
function lumpWeak(marks: usize, keys: usize, sums: usize, met: i32): i32 {
  let count = 0
  for (let at = 0; at < met; at++) {
    const its = int(keys, at)
    if (load<u8>(marks + <usize>its) & STRONG) setInt(keys, count++, its)
    else {
      put(sums, int(keys, 0), plus(value(sums, int(keys, 0)), value(sums, its)))
      put(sums, its, fromReal(0))
      unmark(marks, its)
    }
  }
  return count
}
