// Operations on scalars, which lie in short arrays. The rules are those of kernels.ts, and ../backend.ts says what each
// operation means.
import type { Thread, Values } from './kernels.js'

/** Sets one entry to a + b, a − b, a·b, a/b, a or √a, by the index of one of the backends' `OPERATORS`. */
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
  if (operator === 6) return Math.sqrt(a[aAt])
  return a[aAt]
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
