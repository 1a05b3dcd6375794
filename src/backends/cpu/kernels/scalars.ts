// Operations on scalars, built once with complex doubles. Arguments are addresses; backend.ts says what each does.
import { setValue, VALUE_BYTES, valueAt } from './memory'

/** `operator` is an index into `OPERATORS`. */
export function arithmetic(a: usize, operator: i32, b: usize, out: usize): void {
  if (operator === 0) storeValue(out, plus(loadValue(a), loadValue(b)))
  else if (operator === 1) storeValue(out, minus(loadValue(a), loadValue(b)))
  else if (operator === 2) storeValue(out, times(loadValue(a), loadValue(b)))
  else if (operator === 3) storeValue(out, over(loadValue(a), loadValue(b)))
  else if (operator === 4) storeValue(out, loadValue(a))
  else if (operator === 5) storeValue(out, conjugate(loadValue(a)))
  else storeValue(out, fromReal(sqrt(load<f64>(a))))
}

export function stopUnlessLess(a: usize, b: usize, code: f64, stop: usize): void {
  if (!(load<f64>(a) < load<f64>(b))) store<f64>(stop, code)
}

export function append(value: usize, capacity: i32, log: usize): void {
  const count = load<f64>(log)
  setValue(log, 1 + <usize>(<u64>count % <u64>capacity), loadValue(value))
  store<f64>(log, count + 1)
}

/** Adds up the parts' shares of `count` sums, where each part left `stride` of them. */
export function gatherSums(shares: usize, parts: usize, stride: usize, count: usize, out: usize): void {
  for (let index: usize = 0; index < count; index++) {
    let sum = valueAt(shares, index)
    for (let part: usize = 1; part < parts; part++) sum = plus(sum, valueAt(shares, part * stride + index))
    setValue(out, index, sum)
  }
}

/** Finds the first share with the largest real part, where a NaN counts as larger than anything. */
export function gatherLargest(shares: usize, parts: usize, out: usize): void {
  let largest = valueAt(shares, 0)
  for (let part: usize = 1; part < parts && !F64.isNaN(realPart(largest)); part++) {
    if (!(realPart(valueAt(shares, part)) <= realPart(largest))) largest = valueAt(shares, part)
  }
  storeValue(out, largest)
}

function packedColumn(U: usize, j: usize): usize {
  return U + VALUE_BYTES * ((j * (j + 1)) / 2)
}

export function solvePlain(order: usize, U: usize, x: usize): void {
  for (let j = order; j-- > 0; ) {
    const column = packedColumn(U, j)
    const solved = over(valueAt(x, j), valueAt(column, j))
    setValue(x, j, solved)
    for (let i: usize = 0; i < j; i++) setValue(x, i, minus(valueAt(x, i), times(valueAt(column, i), solved)))
  }
}

export function solveAdjoint(order: usize, U: usize, x: usize): void {
  for (let j: usize = 0; j < order; j++) {
    const column = packedColumn(U, j)
    let rest = valueAt(x, j)
    for (let i: usize = 0; i < j; i++) rest = minus(rest, times(conjugate(valueAt(column, i)), valueAt(x, i)))
    setValue(x, j, over(rest, conjugate(valueAt(column, j))))
  }
}

/** A rotation is [c̄ s; −s c], with s real. */
export function givens(j: usize, column: usize, below: usize, rotations: usize, g: usize, residual: usize): void {
  let carried = valueAt(column, 0)
  for (let i: usize = 0; i < j; i++) {
    const c = valueAt(rotations, 2 * i)
    const s = valueAt(rotations, 2 * i + 1)
    const next = valueAt(column, i + 1)
    setValue(column, i, plus(times(conjugate(c), carried), times(s, next)))
    carried = minus(times(c, next), times(s, carried))
  }
  const diagonal = fromReal(magnitude(lanes(magnitude(carried), load<f64>(below))))
  const c = over(carried, diagonal)
  const s = over(loadValue(below), diagonal)
  const last = valueAt(g, j)
  setValue(column, j, diagonal)
  setValue(rotations, 2 * j, c)
  setValue(rotations, 2 * j + 1, s)
  setValue(g, j, times(conjugate(c), last))
  setValue(g, j + 1, f64x2.neg(times(s, last)))
  storeValue(residual, fromReal(magnitude(valueAt(g, j + 1))))
}
