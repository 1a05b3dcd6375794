// P = (I − ωD⁻¹A)Q, kept to the aggregates of each node's strong neighbours. What a weak neighbour would add elsewhere
// goes to the node's own aggregate, as if that reached so far, and so P still gives (I − ωD⁻¹A)B for any candidates.
import { addMultiple, int, real, scaled, skip, value } from './arrays'
import { divideByFactor } from './candidates'
import { strengthOf } from './strength'
import { claim, emit, keysOf, marksOf, OUTER, overflow, slotsOf, sumsOf, trayOf } from './tray'

/**
 * The rows of nodes `begin`…`end`, `size` to a node and with `width` columns to an aggregate. The first matrix is A, and
 * the second its graph of nodes. If A is the `adjoint` of the matrix that D⁻¹ belongs to, that is conjugated.
 */
export function prolongate(
  part: i32,
  begin: i32,
  end: i32,
  trays: usize,
  starts: usize,
  columns: usize,
  values: usize,
  linkStarts: usize,
  links: usize,
  linkValues: usize,
  weights: usize,
  floors: usize,
  size: i32,
  width: i32,
  aggregates: usize,
  B: usize,
  factors: usize,
  omega: f64,
  inverseDiagonal: usize,
  adjoint: bool,
): void {
  const tray = trayOf(trays, part)
  const marks = marksOf(tray, OUTER)
  const keys = keysOf(tray, OUTER)
  const sums = sumsOf(tray, OUTER)
  const area = size * width
  const slots = slotsOf(tray, area)
  for (let node = begin; node < end; node++) {
    const own = int(aggregates, size * node)
    const from = int(linkStarts, node)
    const to = own < 0 || omega === 0 ? from : int(linkStarts, node + 1)
    if (to - from + 2 >= slots) {
      overflow(tray)
      return
    }
    let next = own < 0 ? 1 : claim(marks, keys, width * own, 1) + 1
    for (let k = from; k < to; k++) {
      const aggregate = int(aggregates, size * int(links, k))
      if (aggregate < 0 || strengthOf(linkValues, k, weights, node, int(links, k)) < real(floors, node)) continue
      next += <i32>(claim(marks, keys, width * aggregate, next) === next)
    }

    for (let i = 0, row = size * node; i < size && own >= 0; i++, row++) {
      const inverse = value(inverseDiagonal, row)
      const step = scaled(-omega, adjoint ? conjugate(inverse) : inverse)
      const first = skip(sums, width * i)
      if (width === 1) smoothRow(1, area, row, step, starts, columns, values, aggregates, B, marks, first)
      else smoothRow(width, area, row, step, starts, columns, values, aggregates, B, marks, first)
      for (let slot = 1; slot < next; slot++) {
        const factor = skip(factors, width * int(keys, slot))
        if (width === 1) divideByFactor(1, factor, skip(first, area * slot))
        else divideByFactor(width, factor, skip(first, area * slot))
      }
    }
    if (!(area === 1 ? emit(tray, next, 1, 1) : emit(tray, next, size, width))) return
  }
}

/** Sums a row of B + step·AB by aggregate. The row's own has slot 1. */
function smoothRow(
  width: i32,
  area: i32,
  row: i32,
  step: Value,
  starts: usize,
  columns: usize,
  values: usize,
  aggregates: usize,
  B: usize,
  marks: usize,
  sums: usize,
): void {
  addMultiple(width, fromReal(1), skip(B, width * row), skip(sums, area))
  for (let k = int(starts, row), to = int(starts, row + 1); k < to; k++) {
    const column = int(columns, k)
    const aggregate = int(aggregates, column)
    if (aggregate < 0) continue
    const slot = int(marks, width * aggregate)
    const sum = skip(sums, area * (slot | <i32>(slot === 0)))
    addMultiple(width, times(step, value(values, k)), skip(B, width * column), sum)
  }
}
