// The second half of galerkin.ts: an aggregate's rows of RA, in the inner accumulator, times P.
import { addMultiple, int, put, setInt, skip, value } from './arrays'
import { TERMS } from './layout'
import { INNER, keysOf, mark, marksOf, OUTER, sumsOf, termsOf, unmark } from './row-buffer'

/**
 * Prefetches these rows, since WebAssembly has no instruction for that. It loads the start of each, so that the cache
 * misses overlap, and stores a meaningless sum at `sink` so that the compiler keeps the loads.
 */
export function fetchRows(rows: usize, count: i32, starts: usize, columns: usize, values: usize, sink: usize): void {
  let sum = 0
  for (let at = 0; at < count; at++) {
    const first = int(starts, int(rows, at))
    sum += int(columns, first) + int(skip(values, first), 0)
  }
  setInt(sink, 0, sum)
}

/** Multiplies the inner accumulator by P into the outer one, and unmarks it. Returns the outer one's count. */
export function prolongRows(
  width: i32,
  aggregate: i32,
  buffer: usize,
  innerMarks: usize,
  innerSums: usize,
  innerCount: i32,
  starts: usize,
  columns: usize,
  values: usize,
): i32 {
  const innerKeys = keysOf(buffer, INNER)
  const marks = marksOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  fetchRows(innerKeys, innerCount, starts, columns, values, keys)
  let count = mark(marks, keys, 0, width * aggregate)
  for (let at = 0; at < innerCount; at++) {
    const row = int(innerKeys, at)
    const left = skip(innerSums, width * row)
    const end = columns + 4 * <usize>int(starts, row + 1)
    let run = skip(values, int(starts, row))
    for (let next = columns + 4 * <usize>int(starts, row); next < end; next += 4 * width, run = skip(run, width)) {
      const column = int(next, 0)
      const block = skip(sums, width * column)
      for (let i = 0; i < width; i++) addMultiple(width, value(left, i), run, skip(block, width * i))
      count = mark(marks, keys, count, column)
    }
    unmark(innerMarks, row)
  }
  return count
}

/**
 * The same for a width of 1. P's rows are then short, and the end of a loop over each would be mispredicted. So their
 * entries are first listed, each with its row, and then summed in one loop.
 */
export function prolongScalars(
  aggregate: i32,
  buffer: usize,
  innerMarks: usize,
  innerSums: usize,
  innerCount: i32,
  starts: usize,
  columns: usize,
  values: usize,
): i32 {
  const innerKeys = keysOf(buffer, INNER)
  const terms = termsOf(buffer)
  let count = mark(marksOf(buffer, OUTER), keysOf(buffer, OUTER), 0, aggregate)
  let listed = 0
  for (let at = 0; at < innerCount; at++) {
    const row = int(innerKeys, at)
    const to = int(starts, row + 1)
    let k = int(starts, row)
    unmark(innerMarks, row)
    do {
      // Eight terms are written, and as many are kept as the row has.
      const first = i32x4.replace_lane(i32x4.replace_lane(i32x4.splat(row), 0, k), 2, k + 1)
      const next = terms + 8 * <usize>listed
      v128.store(next, first)
      v128.store(next + 16, i32x4.add(first, i32x4(2, 0, 2, 0)))
      v128.store(next + 32, i32x4.add(first, i32x4(4, 0, 4, 0)))
      v128.store(next + 48, i32x4.add(first, i32x4(6, 0, 6, 0)))
      listed += min(8, to - k)
      k += 8
      if (listed > TERMS - 8) {
        count = addTerms(buffer, listed, innerSums, columns, values, count)
        listed = 0
      }
    } while (k < to)
  }
  return addTerms(buffer, listed, innerSums, columns, values, count)
}

function addTerms(buffer: usize, listed: i32, innerSums: usize, columns: usize, values: usize, before: i32): i32 {
  const marks = marksOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  let count = before
  for (let term = termsOf(buffer), end = term + 8 * <usize>listed; term < end; term += 8) {
    const column = int(columns, int(term, 0))
    put(sums, column, plus(value(sums, column), times(value(innerSums, int(term, 1)), value(values, int(term, 0)))))
    count = mark(marks, keys, count, column)
  }
  return count
}
