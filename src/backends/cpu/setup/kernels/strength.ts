// The strength of a connection is sᵢⱼ = |aᵢⱼ|wᵢwⱼ with the weights w = |diag(A)|^−½. It is strong for i if it reaches
// i's floor: the threshold, or less in a row where nothing comes near that.
import { int, put, real, scaled, setInt, setReal, value } from './arrays'
import { bufferOf, emit, keysOf, mark, marksOf, OUTER, sumsOf } from './row-buffer'

/** A connection this close to its row's strongest is strong whatever the threshold. */
const NEAR_STRONGEST = 0.5
/** A row whose other entries add up to less than this share of its diagonal is left to the smoother. */
const NEGLIGIBLE = 0.2

export function strengthOf(values: usize, k: i32, weights: usize, row: i32, column: i32): f64 {
  return magnitude(value(values, k)) * (real(weights, row) * real(weights, column))
}

/** Writes the diagonal and the weights. Sets `negative` if scale·A has a negative entry on its diagonal. */
export function weighRows(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
  diagonal: usize,
  weights: usize,
  negative: usize,
): void {
  for (let row = begin; row < end; row++) {
    const to = int(starts, row + 1)
    let k = int(starts, row)
    while (k < to && int(columns, k) < row) k++
    const own = k < to && int(columns, k) === row ? value(values, k) : fromReal(0)
    put(diagonal, row, own)
    setReal(weights, row, magnitude(own) > 0 ? 1 / sqrt(magnitude(own)) : 0)
    if (scale * realPart(own) < 0) setInt(negative, 0, 1)
  }
}

/**
 * Sets each row's floor, which is infinite if the row joins no aggregate. Turns `diagonal` into the D⁻¹ of scale·A,
 * where D is the diagonal or, with `l1`, the diagonal scaled up to the row's 1-norm. Raises the part's bound on the
 * radius of D⁻¹A.
 */
export function measureRows(
  part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  scale: f64,
  threshold: f64,
  l1: bool,
  weights: usize,
  floors: usize,
  diagonal: usize,
  bounds: usize,
): void {
  let bound = real(bounds, part)
  for (let row = begin; row < end; row++) {
    let others: f64 = 0
    let strongest = f64x2(0, 0)
    for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
      const column = int(columns, k)
      if (column === row) continue
      others += magnitude(value(values, k))
      strongest = f64x2.pmax(strongest, f64x2.splat(strengthOf(values, k, weights, row, column)))
    }
    const own = magnitude(value(diagonal, row))
    const floor = min(threshold, NEAR_STRONGEST * lowLane(strongest))
    setReal(floors, row, others > NEGLIGIBLE * own ? max(floor, f64.MIN_NORMAL_VALUE) : Infinity)

    const size = l1 ? own + others : own
    const phase = own > 0 ? over(conjugate(value(diagonal, row)), fromReal(own)) : fromReal(1)
    put(diagonal, row, size > 0 ? scaled(1 / (scale * size), phase) : phase)
    if (own + others > bound * size) bound = (own + others) / size
  }
  setReal(bounds, part, bound)
}

/** The matrix with one entry for each block of `size` rows and columns: the Frobenius norm of the block's strengths. */
export function condense(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  starts: usize,
  columns: usize,
  values: usize,
  size: i32,
  weights: usize,
): void {
  const buffer = bufferOf(buffers, part)
  const marks = marksOf(buffer, OUTER)
  const keys = keysOf(buffer, OUTER)
  const sums = sumsOf(buffer, OUTER)
  for (let node = begin; node < end; node++) {
    let count = 0
    for (let row = size * node; row < size * (node + 1); row++) {
      for (let k = int(starts, row), to = int(starts, row + 1); k < to; ) {
        const other = int(columns, k) / size
        let squares: f64 = 0
        for (; k < to && int(columns, k) < size * (other + 1); k++) {
          const strength = strengthOf(values, k, weights, row, int(columns, k))
          squares += strength * strength
        }
        count = mark(marks, keys, count, other)
        put(sums, other, plus(value(sums, other), fromReal(squares)))
      }
    }
    for (let at = 0; at < count; at++) put(sums, int(keys, at), fromReal(sqrt(realPart(value(sums, int(keys, at))))))
    if (!emit(buffer, count, 1, 1)) return
  }
}
