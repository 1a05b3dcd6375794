// Greedy aggregation, on one thread so that it is the same for any number. While it runs, a node's label is 0 if it is
// free, 1 + its root if it was taken with a whole neighbourhood, and the negative of that if it joined later.
import { int, real, setInt } from './arrays'
import { strengthOf } from './strength'

/** Whether entry k is strong for both of its ends. A stiff region so never shares a root with a soft one. */
function binds(values: usize, k: i32, weights: usize, floors: usize, node: i32, other: i32): bool {
  const strength = strengthOf(values, k, weights, node, other)
  return other !== node && strength >= real(floors, node) && strength >= real(floors, other)
}

/** The label of the strongest neighbour in an aggregate, or 0. Unless `lenient`, that must not have joined late. */
function strongestLabel(
  node: i32,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  labels: usize,
  lenient: bool,
): i32 {
  let strongest = real(floors, node)
  let chosen = 0
  for (let k = int(starts, node), to = int(starts, node + 1); k < to; k++) {
    const label = int(labels, int(columns, k))
    if (label === 0 || (label < 0 && !lenient)) continue
    const strength = strengthOf(values, k, weights, node, int(columns, k))
    if (strength < strongest) continue
    strongest = strength
    chosen = abs(label)
  }
  return chosen
}

/**
 * Makes a root of each free node whose bound neighbours are all free or, if `lenient`, of each that has a free one.
 * If `eager`, the other nodes join at once, which keeps later roots a step further off and so makes aggregates larger.
 */
export function seedAggregates(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  labels: usize,
  lenient: bool,
  eager: bool,
): void {
  for (let node = begin; node < end; node++) {
    if (int(labels, node) !== 0) continue
    const to = int(starts, node + 1)
    let blocked = false
    for (let k = int(starts, node); k < to && !blocked && !lenient; k++) {
      blocked = int(labels, int(columns, k)) !== 0 && binds(values, k, weights, floors, node, int(columns, k))
    }
    if (blocked && eager)
      setInt(labels, node, -strongestLabel(node, starts, columns, values, weights, floors, labels, false))
    if (blocked) continue
    for (let k = int(starts, node); k < to; k++) {
      const other = int(columns, k)
      if (int(labels, other) !== 0 || !binds(values, k, weights, floors, node, other)) continue
      setInt(labels, other, node + 1)
      setInt(labels, node, node + 1)
    }
  }
}

/** Adds each free node to the aggregate of its strongest neighbour. Returns how many are left. */
export function joinAggregates(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  labels: usize,
  lenient: bool,
): i32 {
  let left = 0
  for (let node = begin; node < end; node++) {
    if (int(labels, node) !== 0 || real(floors, node) === Infinity) continue
    const chosen = strongestLabel(node, starts, columns, values, weights, floors, labels, lenient)
    setInt(labels, node, -chosen)
    left += <i32>(chosen === 0)
  }
  return left
}

/**
 * Gives each of a node's `size` rows its aggregate, or −1 for none. They are numbered in the order of their first nodes,
 * which keeps the matrix's band. `numbers` starts as zeros. Returns the count so far, given the one before.
 */
export function numberAggregates(
  _part: i32,
  begin: i32,
  end: i32,
  size: i32,
  floors: usize,
  labels: usize,
  numbers: usize,
  aggregates: usize,
  before: i32,
): i32 {
  let count = before
  for (let node = begin; node < end; node++) {
    const root = int(labels, node) === 0 ? node : abs(int(labels, node)) - 1
    if (int(numbers, root) === 0 && real(floors, node) < Infinity) setInt(numbers, root, ++count)
    for (let i = 0; i < size; i++) setInt(aggregates, size * node + i, int(numbers, root) - 1)
  }
  return count
}
