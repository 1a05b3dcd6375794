// The first half of galerkin.ts: an aggregate's rows of scale·RA, or of scale·RH for `half`, summed in the inner
// accumulator. Its sums are as wide as A, so they are never cleared: a sum is valid only while its column is marked.
import { addMultiple, int, put, real, scaled, setReal, skip, value } from './arrays'
import { fetchRows } from './prolong-rows'
import { INNER, isMarked, keysOf, mark, sumsOf } from './row-buffer'

/**
 * The inner accumulator begins with room for a column of R, and then for the size of each of an aggregate's rows. That is
 * Σ|rᵢ|²|aᵢᵢ|: what its diagonal entry in RAP would be if nothing cancelled.
 */
export function sizesOf(buffer: usize, width: i32): usize {
  return skip(sumsOf(buffer, INNER), width)
}

function sizeOf(r: Value, diagonal: Value): f64 {
  return realPart(times(conjugate(r), r)) * magnitude(diagonal)
}

/** Returns how many columns the rows have. */
export function restrictRows(
  width: i32,
  half: bool,
  aggregate: i32,
  buffer: usize,
  marks: usize,
  sums: usize,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
): i32 {
  const keys = keysOf(buffer, INNER)
  const r = sumsOf(buffer, INNER)
  const sizes = sizesOf(buffer, width)
  const first = int(rStarts, width * aggregate)
  const length = int(rStarts, width * aggregate + 1) - first
  let count = 0
  for (let i = 0; i < width; i++) setReal(sizes, i, 0)
  fetchRows(rColumns + 4 * <usize>first, length, starts, columns, values, keys)
  for (let at = first; at < first + length; at++) {
    const row = int(rColumns, at)
    const last = half ? row : i32.MAX_VALUE
    for (let i = 0; i < width; i++) put(r, i, value(rValues, at + length * i))
    for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
      const column = int(columns, k)
      if (column > last) break
      let a = scaled(scale, value(values, k))
      if (column === row) {
        for (let i = 0; i < width; i++) setReal(sizes, i, real(sizes, i) + sizeOf(value(r, i), a))
        if (half) a = scaled(0.5, a)
      }
      const sum = skip(sums, width * column)
      if (isMarked(marks, column)) addMultiple(width, a, r, sum)
      else for (let i = 0; i < width; i++) put(sum, i, times(a, value(r, i)))
      count = mark(marks, keys, count, column)
    }
  }
  return count
}

/** The same for a width of 1, with R's entry in a register and no branch on whether a column is new. */
export function restrictScalars(
  half: bool,
  aggregate: i32,
  buffer: usize,
  marks: usize,
  sums: usize,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
): i32 {
  const keys = keysOf(buffer, INNER)
  const zero = sumsOf(buffer, INNER)
  const first = int(rStarts, aggregate)
  const last = int(rStarts, aggregate + 1)
  let count = 0
  let size: f64 = 0
  put(zero, 0, fromReal(0))
  fetchRows(rColumns + 4 * <usize>first, last - first, starts, columns, values, keys)
  for (let at = first; at < last; at++) {
    const row = int(rColumns, at)
    const r = scaled(scale, value(rValues, at))
    for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
      const column = int(columns, k)
      let term = times(r, value(values, k))
      if (column >= row) {
        if (column === row) size += sizeOf(value(rValues, at), scaled(scale, value(values, k)))
        if (half) {
          if (column > row) break
          term = scaled(0.5, term)
          to = k
        }
      }
      const sum = skip(sums, column)
      put(sum, 0, plus(value(select(sum, zero, isMarked(marks, column)), 0), term))
      count = mark(marks, keys, count, column)
    }
  }
  setReal(sizesOf(buffer, 1), 0, size)
  return count
}
