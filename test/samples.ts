// Seeded vectors and matrices, in the form that reference.ts uses.
import { conjugate, magnitude, number } from './reference.js'

/** Numbers in (−1, 1) that single precision holds exactly. */
export function randomSource(seed, field) {
  let state = seed
  const real = () => {
    state = (state * 48271) % 2147483647
    return Math.fround((2 * state) / 2147483647 - 1)
  }
  const value = () => number(real(), field === 'complex' ? real() : 0)
  return {
    value,
    below: (limit) => Math.floor((limit * (real() + 1)) / 2) % limit,
    vector: (length) => Array.from({ length }, value),
  }
}

/** For each name: the number of rows, and a row's columns off the diagonal. Those outside the matrix are dropped. */
export const PATTERNS = {
  'a single entry': () => [1, () => []],
  'a diagonal': () => [700, () => []],
  'a chain': () => [601, (i) => [i - 1, i + 1]],
  'scattered entries': (random) => [3001, (i) => Array.from({ length: i % 9 }, () => random.below(3001))],
  // The cpu backend sorts these by length, but for the window that holds the full rows.
  'short rows of random lengths': (random) => [
    6000,
    (i) =>
      Array.from({ length: i < 5997 ? random.below(4) : 6000 }, (_, j) => (i < 5997 ? i - 4 + random.below(9) : j)),
  ],
  'diagonals away from the main one': () => [500, (i) => [i - 40, i - 4, i + 4, i + 77]],
  'diagonals side by side': () => [500, (i) => [-71, -70, -69, -68, -31, -30, -6, -5, -4, -1, 9].map((far) => i + far)],
  'five diagonals, with rows that are alike for long': () => [2600, (i) => [i - 1300, i - 1, i + 1, i + 1300]],
  'a wide band': () => [150, (i) => Array.from({ length: 81 }, (_, k) => i + k - 40)],
  'a few full rows and columns': () => [
    2500,
    (i) => ([0, 700, 2499].includes(i) ? Array.from({ length: 2500 }, (_, j) => j) : [0, 700, 2499, i - 1, i + 3]),
  ],
  // Its planes are large enough for threads to share a sweep, and its levels for a GPU to launch one at a time.
  'a mesh': () => {
    const [nx, ny] = [48, 60]
    const neighbours = (i) => [
      ...(i % nx > 0 ? [i - 1] : []),
      ...(i % nx < nx - 1 ? [i + 1] : []),
      ...(i % (nx * ny) >= nx ? [i - nx] : []),
      ...(i % (nx * ny) < nx * (ny - 1) ? [i + nx] : []),
      i - nx * ny,
      i + nx * ny,
    ]
    return [nx * ny * 13, neighbours]
  },
}

/** A matrix of this pattern with a dominant diagonal, so positive definite if it is Hermitian. */
export function sampleMatrix(pattern, random, hermitian) {
  const [n, columnsOf] = PATTERNS[pattern](random)
  const A = Array.from({ length: n }, () => new Map())
  A.forEach((row, i) => {
    for (const j of columnsOf(i).filter((column) => column >= 0 && column < n && column !== i)) {
      row.set(j, random.value())
      if (hermitian) A[j].set(i, conjugate(row.get(j)))
    }
  })
  return A.map((row, i) => {
    const size = Math.fround([...row.values()].reduce((sum, entry) => sum + magnitude(entry), 1))
    row.set(i, number(size, hermitian ? 0 : random.value().im))
    return new Map([...row].sort(([a], [b]) => a - b))
  })
}

/** A matrix that stores every one of these real entries. */
export const dense = (rows) => rows.map((row) => new Map(row.map((entry, j) => [j, number(entry)])))
