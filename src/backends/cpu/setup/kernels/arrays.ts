// Arrays in linear memory. Nothing checks a bound.

export const VALUE: usize = sizeof<Value>()

export function int(array: usize, at: i32): i32 {
  return load<i32>(array + 4 * <usize>at)
}

export function setInt(array: usize, at: i32, to: i32): void {
  store<i32>(array + 4 * <usize>at, to)
}

export function real(array: usize, at: i32): f64 {
  return load<f64>(array + 8 * <usize>at)
}

export function setReal(array: usize, at: i32, to: f64): void {
  store<f64>(array + 8 * <usize>at, to)
}

/** The array that starts `count` values later. */
export function skip(array: usize, count: i32): usize {
  return array + VALUE * <usize>count
}

export function value(array: usize, at: i32): Value {
  return loadValue(skip(array, at))
}

export function put(array: usize, at: i32, to: Value): void {
  storeValue(skip(array, at), to)
}

export function scaled(factor: f64, x: Value): Value {
  return times(fromReal(factor), x)
}

/** y += αx over `count` values. */
export function addMultiple(count: i32, alpha: Value, x: usize, y: usize): void {
  const bytes = VALUE * <usize>count
  let at: usize = 0
  if (count > 1) {
    const factor = spread(asScalar(alpha))
    for (; at + 16 <= bytes; at += 16)
      storePack(y + at, f64x2.add(loadPack(y + at), packTimes(factor, loadPack(x + at))))
  }
  if (count === 1 || at < bytes) storeValue(y + at, plus(loadValue(y + at), times(alpha, loadValue(x + at))))
}
