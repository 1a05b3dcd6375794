// gpu.js translates each function's own text, so none may use anything outside itself. A thread returns one entry of a
// new array: nothing is updated in place. Numbers are floats, indices too. No loop may hold a `return`.
//
// A kernel that starts with (old, stop, stopAt) replaces `old`, and repeats it when stop[stopAt] is not zero.

export interface Thread {
  readonly thread: { readonly x: number }
}

export type Values = Float32Array

/** A copy of x, which takes a host array to the device. */
export function identity(this: Thread, x: Values): number {
  return x[this.thread.x]
}

/** Sets `count` entries from `at` on. */
export function fill(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  count: number,
  value: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0 || i < at || i >= at + count) return old[i]
  return value
}

/** Sets `count` entries from `at` on to those of x from `from` on. */
export function store(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  count: number,
  x: Values,
  from: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0 || i < at || i >= at + count) return old[i]
  return x[i - at + from]
}

/** αx + βy, where α = alpha·a[aAt] and β = beta·b[bAt]. */
export function axpby(
  this: Thread,
  y: Values,
  stop: Values,
  stopAt: number,
  x: Values,
  alpha: number,
  a: Values,
  aAt: number,
  beta: number,
  b: Values,
  bAt: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0) return y[i]
  const scaled = alpha * a[aAt] * x[i]
  if (beta === 0) return scaled
  return scaled + beta * b[bAt] * y[i]
}

/** d∘x */
export function pointwise(this: Thread, old: Values, stop: Values, stopAt: number, d: Values, x: Values): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0) return old[i]
  return d[i] * x[i]
}

/** x[places[i]] */
export function gather(this: Thread, old: Values, stop: Values, stopAt: number, x: Values, places: Values): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0) return old[i]
  const place = places[i]
  return x[place]
}

// Reductions. Each of `parts` threads takes every `parts`th of the n entries, so neighbours read neighbours.

export function partialDots(this: Thread, x: Values, y: Values, n: number, parts: number): number {
  let sum = 0
  let i = this.thread.x
  while (i < n) {
    sum += x[i] * y[i]
    i += parts
  }
  return sum
}

export function partialSums(this: Thread, x: Values, n: number, parts: number): number {
  let sum = 0
  let i = this.thread.x
  while (i < n) {
    sum += x[i]
    i += parts
  }
  return sum
}

/** A NaN fails every comparison and so misses `largest`, but it reaches `sum`. */
export function partialMaxima(this: Thread, x: Values, n: number, parts: number): number {
  let largest = 0
  let sum = 0
  let i = this.thread.x
  while (i < n) {
    const size = Math.abs(x[i])
    if (size > largest) largest = size
    sum += size
    i += parts
  }
  if (sum >= largest) return largest
  return sum
}

/** Sets one entry to the sum of x's first n. */
export function total(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  x: Values,
  n: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0 || i !== at) return old[i]
  let sum = 0
  for (let k = 0; k < n; k++) sum += x[k]
  return sum
}

// Sparse matrices, in CSR with a thread a row. A row is added up in stretches, or a long one would lose its digits.

/** Ax */
export function multiply(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  starts: Values,
  columns: Values,
  values: Values,
  x: Values,
): number {
  const row = this.thread.x
  if (stop[stopAt] !== 0) return old[row]
  const end = starts[row + 1]
  let sum = 0
  let k = starts[row]
  while (k < end) {
    const pause = Math.min(end, k + 1024)
    let stretch = 0
    while (k < pause) {
      const column = columns[k]
      stretch += values[k] * x[column]
      k += 1
    }
    sum += stretch
  }
  return sum
}

/**
 * Solves rows `begin`…`end` of a unit triangle, which need only rows before `begin`. It replaces `recent`, the unknowns
 * from `base` on; `settled` has those before.
 */
export function solveLevel(
  this: Thread,
  recent: Values,
  settled: Values,
  rhs: Values,
  starts: Values,
  columns: Values,
  values: Values,
  base: number,
  begin: number,
  end: number,
): number {
  const row = base + this.thread.x
  if (row < begin || row >= end) return recent[this.thread.x]
  const last = starts[row + 1]
  let rest = rhs[row]
  let k = starts[row]
  while (k < last) {
    const pause = Math.min(last, k + 1024)
    let stretch = 0
    while (k < pause) {
      const column = columns[k]
      if (column < base) stretch += values[k] * settled[column]
      else stretch += values[k] * recent[column - base]
      k += 1
    }
    rest -= stretch
  }
  return rest
}
