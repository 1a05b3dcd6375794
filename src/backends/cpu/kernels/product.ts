// Sparse products on CSR arrays. `begin` and `end` count rows.
import { indexAt, leaveShare, SCALAR_BYTES, setValue, valueAt } from './memory'

/** Entry k times its element of x. */
export function term(columns: usize, values: usize, x: usize, k: usize): Value {
  return times(valueAt(values, k), valueAt(x, indexAt(columns, k)))
}

/** The sum of terms `from`…`to`, four at a time so that the additions overlap. */
export function sumOfTerms(columns: usize, values: usize, x: usize, from: usize, to: usize): Value {
  let sum = fromReal(0)
  let k = from
  for (; k + 4 <= to; k += 4) {
    const first = plus(term(columns, values, x, k), term(columns, values, x, k + 1))
    const second = plus(term(columns, values, x, k + 2), term(columns, values, x, k + 3))
    sum = plus(sum, plus(first, second))
  }
  if (k + 2 <= to) {
    sum = plus(sum, plus(term(columns, values, x, k), term(columns, values, x, k + 1)))
    k += 2
  }
  return k < to ? plus(sum, term(columns, values, x, k)) : sum
}

/** y = Ax, summing xᴴy if A is `square`. */
export function multiply(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  columns: usize,
  values: usize,
  square: bool,
  x: usize,
  y: usize,
): void {
  let dot = fromReal(0)
  let from = indexAt(starts, begin)
  for (let row = begin; row < end; row++) {
    const to = indexAt(starts, row + 1)
    const sum = sumOfTerms(columns, values, x, from, to)
    setValue(y, row, sum)
    if (square) dot = plus(dot, times(conjugate(valueAt(x, row)), sum))
    from = to
  }
  leaveShare(shares, part, 1, 0, asScalar(dot))
}

/** Adds the mirror image of entry k to y, and returns the entry's own term. */
function bothTerms(columns: usize, values: usize, x: usize, y: usize, k: usize, own: Value): Value {
  const column = indexAt(columns, k)
  const value = valueAt(values, k)
  setValue(y, column, plus(valueAt(y, column), times(conjugate(value), own)))
  return times(value, valueAt(x, column))
}

/**
 * y = Ax for the diagonal block `begin`…`end` of a Hermitian matrix, summing xᴴy. Only the block's strict lower triangle
 * and its diagonal are stored, which nearly halves the bytes read; keeping to the block keeps threads apart.
 */
export function multiplyHalf(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  columns: usize,
  values: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): void {
  let dot: f64 = 0
  let k = indexAt(starts, begin)
  for (let row = begin; row < end; row++) {
    const to = indexAt(starts, row + 1)
    const own = valueAt(x, row)
    let lower = fromReal(0)
    for (; k + 3 <= to; k += 3) {
      const pair = plus(bothTerms(columns, values, x, y, k, own), bothTerms(columns, values, x, y, k + 1, own))
      lower = plus(lower, plus(pair, bothTerms(columns, values, x, y, k + 2, own)))
    }
    for (; k < to; k++) lower = plus(lower, bothTerms(columns, values, x, y, k, own))
    const sum = plus(lower, times(valueAt(diagonal, row), own))
    setValue(y, row, sum)
    dot += realPart(times(conjugate(own), plus(sum, lower)))
  }
  leaveShare(shares, part, 1, 0, asScalar(fromReal(dot)))
}

/** y += Ax for the entries outside those blocks, which most rows lack. Adds to the shares of `multiplyHalf`. */
export function addRest(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  columns: usize,
  values: usize,
  x: usize,
  y: usize,
): void {
  let dot = fromReal(0)
  for (let row = begin; row < end; row++) {
    const from = indexAt(starts, row)
    const to = indexAt(starts, row + 1)
    if (from === to) continue
    const sum = sumOfTerms(columns, values, x, from, to)
    setValue(y, row, plus(valueAt(y, row), sum))
    dot = plus(dot, times(conjugate(valueAt(x, row)), sum))
  }
  leaveShare(shares, part, 1, 0, f64x2.add(v128.load(shares + SCALAR_BYTES * part), asScalar(dot)))
}
