// Vectors that bring out the largest eigenvalue of D⁻¹A, for a Hermitian A with a positive diagonal D.
import { int, put, real, scaled, value } from './arrays'

/**
 * A lower bound on that eigenvalue: the Rayleigh quotient of a vector on the first `count` rows. Each value's sign, or
 * phase, is chosen to add the most, given the values before it. On a bipartite graph, such as a 7-point stencil's, that
 * comes close.
 */
export function probeRadius(
  _part: i32,
  _begin: i32,
  count: i32,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
  weights: usize,
  vector: usize,
): f64 {
  let gain: f64 = 0
  for (let row = 0; row < count; row++) {
    let sum = fromReal(0)
    for (let k = int(starts, row), to = int(starts, row + 1); k < to && int(columns, k) < row; k++) {
      sum = plus(sum, times(value(values, k), value(vector, int(columns, k))))
    }
    const weight = real(weights, row)
    const size = magnitude(sum)
    put(vector, row, scaled(weight, size > 0 ? over(sum, fromReal(copysign(size, scale))) : fromReal(1)))
    gain += weight * size
  }
  return 1 + (2 * gain) / count
}

const MULTIPLIER = 1664525
const INCREMENT = 1013904223

/** The linear congruential generator's state this many steps from 1, by doubling the step. */
function stateAfter(steps: i32): i32 {
  let state = 1
  for (let left = steps, multiplier = MULTIPLIER, increment = INCREMENT; left > 0; left >>= 1) {
    if (left & 1) state = multiplier * state + increment
    increment *= multiplier + 1
    multiplier *= multiplier
  }
  return state
}

/** Fixed pseudo-random values of about unit norm, which weigh alike in every row however the rows are scaled. */
export function fillNoise(_part: i32, begin: i32, end: i32, count: i32, inverseDiagonal: usize, vector: usize): void {
  for (let row = begin, state = stateAfter(begin); row < end; row++) {
    state = MULTIPLIER * state + INCREMENT
    put(vector, row, fromReal(<f64>state / <f64>(1 << 30) / sqrt(magnitude(value(inverseDiagonal, row)) * count)))
  }
}
