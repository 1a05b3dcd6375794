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

// Scalars, which lie in short arrays. backend.ts of the folder above says what each operation means.

/** Sets one entry to a + b, a − b, a·b, a/b or √a, for `operator` 0 to 4. */
export function arithmetic(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  operator: number,
  a: Values,
  aAt: number,
  b: Values,
  bAt: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0 || i !== at) return old[i]
  if (operator === 0) return a[aAt] + b[bAt]
  if (operator === 1) return a[aAt] - b[bAt]
  if (operator === 2) return a[aAt] * b[bAt]
  if (operator === 3) return a[aAt] / b[bAt]
  return Math.sqrt(a[aAt])
}

export function stopUnlessLess(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  code: number,
  a: Values,
  aAt: number,
  b: Values,
  bAt: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0 || i !== at || a[aAt] < b[bAt]) return old[i]
  return code
}

export function append(
  this: Thread,
  old: Values,
  stop: Values,
  stopAt: number,
  at: number,
  capacity: number,
  value: Values,
  valueAt: number,
): number {
  const i = this.thread.x
  if (stop[stopAt] !== 0) return old[i]
  const count = old[at]
  if (i === at) return count + 1
  // A GPU's division is not exactly rounded, so its remainder may be out by the divisor.
  let place = count % capacity
  if (place < 0) place += capacity
  if (place >= capacity) place -= capacity
  if (i === at + 1 + place) return value[valueAt]
  return old[i]
}

/** Step j of U⁻¹x, on x from `xAt` on. Column j of U starts at `column`. */
export function substitutePlain(this: Thread, x: Values, xAt: number, U: Values, column: number, j: number): number {
  const i = this.thread.x
  if (i > j) return x[xAt + i]
  const solved = x[xAt + j] / U[column + j]
  if (i === j) return solved
  return x[xAt + i] - U[column + i] * solved
}

/** Step j of U⁻ᵀx, likewise. */
export function substituteAdjoint(this: Thread, x: Values, xAt: number, U: Values, column: number, j: number): number {
  const i = this.thread.x
  if (i !== j) return x[xAt + i]
  let rest = x[xAt + j]
  for (let k = 0; k < j; k++) rest -= U[column + k] * x[xAt + k]
  return rest / U[column + j]
}

/** The rotated column's j + 1 entries, then c and s of the new rotation, g[j], g[j + 1] and |g[j + 1]|. */
export function givens(
  this: Thread,
  j: number,
  column: Values,
  columnAt: number,
  below: Values,
  belowAt: number,
  rotations: Values,
  rotationsAt: number,
  g: Values,
  gAt: number,
): number {
  const i = this.thread.x
  let carried = column[columnAt]
  let rotated = 0
  let k = 0
  while (k < j && k <= i) {
    const pair = rotationsAt + k + k
    const next = column[columnAt + k + 1]
    rotated = rotations[pair] * carried + rotations[pair + 1] * next
    carried = rotations[pair] * next - rotations[pair + 1] * carried
    k += 1
  }
  if (i < j) return rotated

  const under = below[belowAt]
  const size = Math.abs(carried) + Math.abs(under)
  let diagonal = size
  if (size > 0) diagonal = size * Math.sqrt((carried / size) * (carried / size) + (under / size) * (under / size))
  const c = carried / diagonal
  const s = under / diagonal
  const last = g[gAt + j]
  if (i === j) return diagonal
  if (i === j + 1) return c
  if (i === j + 2) return s
  if (i === j + 3) return c * last
  if (i === j + 4) return -s * last
  return Math.abs(s * last)
}
