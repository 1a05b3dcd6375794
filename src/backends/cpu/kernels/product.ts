// Sparse products on CSR arrays. `begin` and `end` count rows.
import { BUNDLE, lengthOf, runOf } from './bundles'
import { indexAt, leaveShare, SCALAR_BYTES, setValue, VALUE_BYTES, valueAt } from './memory'
import { multiplyHalfRun, multiplyRun } from './runs'

// These take the addresses of a first entry, since a constant offset from an address costs nothing.

/** Entry k times its element of x. */
function term(columns: usize, values: usize, x: usize, k: usize): Value {
  return times(loadValue(values + VALUE_BYTES * k), valueAt(x, indexAt(columns, k)))
}

/** The sum of the terms of entries `from`…`to`, four at a time so that the additions overlap. */
export function sumOfTerms(allColumns: usize, allValues: usize, x: usize, from: usize, to: usize): Value {
  let columns = allColumns + 4 * from
  let values = allValues + VALUE_BYTES * from
  let left = to - from
  let sum = fromReal(0)
  for (; left >= 4; left -= 4) {
    const first = plus(term(columns, values, x, 0), term(columns, values, x, 1))
    sum = plus(sum, plus(first, plus(term(columns, values, x, 2), term(columns, values, x, 3))))
    columns += 4 * 4
    values += 4 * VALUE_BYTES
  }
  if (left === 0) return sum
  sum = plus(sum, term(columns, values, x, 0))
  if (left === 1) return sum
  if (left === 2) return plus(sum, term(columns, values, x, 1))
  return plus(sum, plus(term(columns, values, x, 1), term(columns, values, x, 2)))
}

/** y = Ax or, if there is a b, y = b − Ax, for a matrix of any shape on plain CSR arrays. */
export function multiplyPlain(
  _part: usize,
  begin: usize,
  end: usize,
  _shares: usize,
  starts: usize,
  columns: usize,
  values: usize,
  x: usize,
  y: usize,
  b: usize,
): void {
  for (let row = begin; row < end; row++) {
    const sum = sumOfTerms(columns, values, x, indexAt(starts, row), indexAt(starts, row + 1))
    setValue(y, row, b ? minus(valueAt(b, row), sum) : sum)
  }
}

/** y = Ax for a square matrix in runs, summing xᴴy. */
export function multiply(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  codes: usize,
  x: usize,
  y: usize,
): void {
  let dot = fromReal(0)
  let columns = allColumns + 4 * indexAt(starts, begin)
  let values = allValues + VALUE_BYTES * indexAt(starts, begin)
  for (let row = begin; row < end; row++) {
    const length = lengthOf(true, row, codes, starts)
    const run = runOf(row, codes)
    if (run) {
      dot = plus(dot, fromReal(multiplyRun(row, run, length, columns, values, x, y)))
      row += BUNDLE * run - 1
      columns += 4 * length
      values += VALUE_BYTES * BUNDLE * run * length
      continue
    }
    const sum = sumOfTerms(columns, values, x, 0, length)
    columns += 4 * length
    values += VALUE_BYTES * length
    setValue(y, row, sum)
    dot = plus(dot, times(conjugate(valueAt(x, row)), sum))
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

/** The sum of the terms of a row's `length` entries, whose mirror images it adds to y. */
export function addMirrored(
  firstColumn: usize,
  firstValue: usize,
  length: usize,
  x: usize,
  y: usize,
  own: Value,
): Value {
  let columns = firstColumn
  let values = firstValue
  let left = length
  let sum = fromReal(0)
  for (; left >= 3; left -= 3) {
    const pair = plus(bothTerms(columns, values, x, y, 0, own), bothTerms(columns, values, x, y, 1, own))
    sum = plus(sum, plus(pair, bothTerms(columns, values, x, y, 2, own)))
    columns += 3 * 4
    values += 3 * VALUE_BYTES
  }
  if (left === 0) return sum
  sum = plus(sum, bothTerms(columns, values, x, y, 0, own))
  return left === 1 ? sum : plus(sum, bothTerms(columns, values, x, y, 1, own))
}

/**
 * y = Ax for the diagonal part `begin`…`end` of a Hermitian matrix, summing xᴴy. Only the part's strict lower triangle
 * and its diagonal are stored, which nearly halves the bytes read; keeping to the part keeps threads apart.
 */
export function multiplyHalf(
  part: usize,
  begin: usize,
  end: usize,
  shares: usize,
  starts: usize,
  allColumns: usize,
  allValues: usize,
  codes: usize,
  diagonal: usize,
  x: usize,
  y: usize,
): void {
  let dot: f64 = 0
  let columns = allColumns + 4 * indexAt(starts, begin)
  let values = allValues + VALUE_BYTES * indexAt(starts, begin)
  for (let row = begin; row < end; row++) {
    const length = lengthOf(true, row, codes, starts)
    const run = runOf(row, codes)
    if (run) {
      dot += multiplyHalfRun(row, run, length, columns, values, diagonal, x, y)
      row += BUNDLE * run - 1
      columns += 4 * length
      values += VALUE_BYTES * BUNDLE * run * length
      continue
    }
    const own = valueAt(x, row)
    const lower = addMirrored(columns, values, length, x, y, own)
    columns += 4 * length
    values += VALUE_BYTES * length
    const sum = plus(lower, times(valueAt(diagonal, row), own))
    setValue(y, row, sum)
    dot += realPart(times(conjugate(own), plus(sum, lower)))
  }
  leaveShare(shares, part, 1, 0, asScalar(fromReal(dot)))
}

/** Empty rows are skipped this many at a time. */
const SKIPPED_ROWS: usize = 256

/**
 * y += Ax for the entries outside the threads' diagonal parts, which most rows lack. It adds to the xᴴy that the pass
 * before left.
 */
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
    if (from === to) {
      while (row + SKIPPED_ROWS < end && indexAt(starts, row + SKIPPED_ROWS + 1) === from) row += SKIPPED_ROWS
      continue
    }
    const sum = sumOfTerms(columns, values, x, from, to)
    setValue(y, row, plus(valueAt(y, row), sum))
    dot = plus(dot, times(conjugate(valueAt(x, row)), sum))
  }
  leaveShare(shares, part, 1, 0, f64x2.add(v128.load(shares + SCALAR_BYTES * part), asScalar(dot)))
}
