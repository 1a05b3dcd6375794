// The plainest arithmetic that could be right, for tests to compare with. A number is { re, im }, a vector an array of
// them, and a matrix an array of rows, each a Map from column to number in ascending order.

export const number = (re, im = 0) => ({ re, im })
export const plus = (a, b) => number(a.re + b.re, a.im + b.im)
export const minus = (a, b) => number(a.re - b.re, a.im - b.im)
export const times = (a, b) => number(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
export const conjugate = (a) => number(a.re, -a.im)
export const magnitude = (a) => Math.hypot(a.re, a.im)
export const over = (a, b) => times(times(a, conjugate(b)), number(1 / magnitude(b) ** 2))

export const axpby = (alpha, x, beta, y) => x.map((each, i) => plus(times(alpha, each), times(beta, y[i])))
export const dot = (x, y) => x.reduce((sum, each, i) => plus(sum, times(conjugate(each), y[i])), number(0))
export const largest = (x) => x.reduce((most, each) => Math.max(most, magnitude(each)), 0)

export function norm(x) {
  const scale = largest(x)
  return scale && scale * Math.sqrt(x.reduce((sum, each) => sum + (magnitude(each) / scale) ** 2, 0))
}

export const multiply = (A, x) =>
  A.map((row) => [...row].reduce((sum, [j, entry]) => plus(sum, times(entry, x[j])), number(0)))

/** ILU0 of A + shift·diag(A) by Gaussian elimination that drops all fill: L below the diagonal, U on and above it. */
export function ilu0(A, shift = 0) {
  const F = A.map((row, i) => new Map(row).set(i, times(number(1 + shift), row.get(i))))
  F.forEach((row, i) => {
    for (const k of [...row.keys()].filter((column) => column < i)) {
      const factor = over(row.get(k), F[k].get(k))
      row.set(k, factor)
      for (const j of F[k].size < row.size ? F[k].keys() : row.keys()) {
        if (j > k && row.has(j) && F[k].has(j)) row.set(j, minus(row.get(j), times(factor, F[k].get(j))))
      }
    }
  })
  return F
}

export function solveLu(F, r) {
  const z = [...r]
  const eliminate = (i, wanted) => {
    for (const [j, entry] of F[i]) if (wanted(j)) z[i] = minus(z[i], times(entry, z[j]))
  }
  for (let i = 0; i < z.length; i++) eliminate(i, (j) => j < i)
  for (let i = z.length - 1; i >= 0; i--) {
    eliminate(i, (j) => j > i)
    z[i] = over(z[i], F[i].get(i))
  }
  return z
}

export const toValues = (x, field) =>
  Float64Array.from(field === 'complex' ? x.flatMap(({ re, im }) => [re, im]) : x.map(({ re }) => re))

export const fromValues = (values, field) =>
  field === 'complex'
    ? Array.from({ length: values.length / 2 }, (_, i) => number(values[2 * i], values[2 * i + 1]))
    : Array.from(values, (value) => number(value))

export function toCsr(A, field, cols = A.length) {
  const rowPtr = new Int32Array(A.length + 1)
  A.forEach((row, i) => {
    rowPtr[i + 1] = rowPtr[i] + row.size
  })
  const colIdx = Int32Array.from(A.flatMap((row) => [...row.keys()]))
  const entries = A.flatMap((row) => [...row.values()])
  return { rows: A.length, cols, field, rowPtr, colIdx, values: toValues(entries, field) }
}

export function fromCsr({ rows, field, rowPtr, colIdx, values }) {
  const entries = fromValues(values, field)
  return Array.from({ length: rows }, (_, i) => {
    const columns = [...colIdx.subarray(rowPtr[i], rowPtr[i + 1])]
    return new Map(columns.map((j, k) => [j, entries[rowPtr[i] + k]]))
  })
}

/**
 * ‖b − Ax‖ and ‖b‖ for a CSR matrix and vectors as { field, values }, and `slack`, the 2⁻⁵²·‖|A||x|‖ by which two honest
 * computations of the residual may differ. It works on the arrays, as it is given large systems.
 */
export function trueResidual({ rows, field, rowPtr, colIdx, values }, b, x) {
  const [xs, bs] = [x, b].map((vector) => fromValues(vector.values, vector.field))
  const sizes = []
  const r = bs.map((rest, i) => {
    let size = 0
    // Kahan's summation, without which a long row's own rounding would exceed the slack.
    let lost = number(0)
    for (let k = rowPtr[i]; k < rowPtr[i + 1]; k++) {
      const term = times(
        field === 'complex' ? number(values[2 * k], values[2 * k + 1]) : number(values[k]),
        xs[colIdx[k]],
      )
      const step = plus(term, lost)
      const next = minus(rest, step)
      lost = plus(minus(next, rest), step)
      rest = next
      size += magnitude(term)
    }
    sizes.push(number(size))
    return rest
  })
  if (xs.length !== rows) throw new Error(`x has ${xs.length} values for ${rows} rows.`)
  return { residual: norm(r), rhs: norm(bs), slack: 2 ** -52 * norm(sizes) }
}
