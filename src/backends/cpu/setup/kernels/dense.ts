// The coarsest level's inverse, by Gauss-Jordan elimination in place. Rows are stored one after another.
import { addMultiple, int, put, real, scaled, setInt, setReal, skip, value } from './arrays'

/** A pivot this small beside its column's entries stands for a null vector. */
const NULL_PIVOT = 1e-10

function swap(first: usize, second: usize, stride: i32, count: i32): void {
  for (let at = 0; at < stride * count; at += stride) {
    const held = value(first, at)
    put(first, at, value(second, at))
    put(second, at, held)
  }
}

/** The row from `first` on with the largest entry in a column. */
function largestIn(n: i32, M: usize, column: i32, first: i32): i32 {
  let best = first
  for (let row = first + 1; row < n; row++) {
    if (magnitude(value(M, n * row + column)) > magnitude(value(M, n * best + column))) best = row
  }
  return best
}

/**
 * Takes steps `begin`…`end` of the n that overwrite A with (D⁻¹A)⁻¹D⁻¹. A null pivot is replaced by one of ordinary
 * size, which leaves an inverse that is exact on A's range. Without `pivoting`, the inverse of a semidefinite A is then
 * definite.
 */
export function invertDense(
  _part: i32,
  begin: i32,
  end: i32,
  n: i32,
  M: usize,
  inverseDiagonal: usize,
  pivoting: bool,
  sizes: usize,
  exchanges: usize,
): void {
  if (begin === 0) {
    for (let at = 0; at < n * n; at++) put(M, at, times(value(inverseDiagonal, at / n), value(M, at)))
    for (let j = 0; j < n; j++) setReal(sizes, j, pivoting ? magnitude(value(M, n * largestIn(n, M, j, 0) + j)) : 1)
  }

  for (let j = begin; j < end; j++) {
    const row = skip(M, n * j)
    setInt(exchanges, j, pivoting ? largestIn(n, M, j, j) : j)
    swap(row, skip(M, n * int(exchanges, j)), 1, n)
    const size = real(sizes, j)
    const pivot = magnitude(value(row, j)) > NULL_PIVOT * size ? value(row, j) : fromReal(size > 0 ? size : 1)
    const inverse = over(fromReal(1), pivot)
    put(row, j, fromReal(1))
    for (let k = 0; k < n; k++) put(row, k, times(inverse, value(row, k)))
    for (let other = 0; other < n; other++) {
      const factor = scaled(-1, value(M, n * other + j))
      if (other === j || magnitude(factor) === 0) continue
      put(M, n * other + j, fromReal(0))
      addMultiple(n, factor, row, skip(M, n * other))
    }
  }

  if (end < n) return
  for (let j = n - 1; j >= 0; j--) swap(skip(M, j), skip(M, int(exchanges, j)), n, n)
  for (let at = 0; at < n * n; at++) put(M, at, times(value(M, at), value(inverseDiagonal, at % n)))
}
