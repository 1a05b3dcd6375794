// Grows aggregates around their roots. A node's label is 1 + its root, or 0 while it is free.
import { int, real, setInt, setReal } from './arrays'
import { listBegin, listEnd } from './graph'
import { VOTES_BYTES } from './layout'
import { isRoot } from './roots'
import { strengthOf } from './strength'

/** A node chooses among this many of its neighbours. */
const MOST_VOTES = 32

/**
 * Labels the roots, and the free nodes next to one. A node that seeds.ts has labelled `NEAR`, which is −1, is free too.
 * No such label is left afterwards, and the later kernels rely on that.
 */
export function claimNeighbours(
  _part: i32,
  begin: i32,
  end: i32,
  lists: usize,
  priorities: usize,
  labels: usize,
): void {
  for (let node = begin; node < end; node++) {
    if (int(labels, node) > 0) continue
    let label = 0
    // Backwards, so that the first root wins.
    for (let at = listEnd(lists, node), first = listBegin(lists, node); at > first; at -= 4) {
      const other = int(at - 4, 0)
      label = select(other + 1, label, isRoot(priorities, other))
    }
    setInt(labels, node, select(node + 1, label, isRoot(priorities, node)))
  }
}

/**
 * Copies `labels` to `joined`, where each free node joins the aggregate to which its strong connections have the
 * largest sum. Sets `unfinished` if a node that should join finds none.
 */
export function joinAggregates(
  part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  labels: usize,
  joined: usize,
  votes: usize,
  unfinished: usize,
): void {
  const sums = votes + <usize>VOTES_BYTES * <usize>part + 8
  setReal(sums, -1, 0)
  const choices = sums + 8 * <usize>MOST_VOTES
  let left = false
  for (let node = begin; node < end; node++) {
    let chosen = int(labels, node)
    const floor = real(floors, node)
    if (chosen === 0 && floor < Infinity) {
      let count = 0
      let common = -1
      for (let k = int(starts, node), to = int(starts, node + 1); k < to && count < MOST_VOTES; k++) {
        const label = int(labels, int(columns, k))
        const strength = strengthOf(values, k, weights, node, int(columns, k))
        setInt(choices, count, label)
        setReal(sums, count, strength)
        const counts = <i32>(label !== 0) & <i32>(strength >= floor)
        count += counts
        chosen |= label & -counts
        common &= label | (counts - 1)
      }
      // `chosen` is the OR of the choices and `common` their AND, so they are equal unless two choices differ.
      if (count > 1 && chosen !== common) chosen = mostVoted(choices, sums, count)
      if (chosen === 0) left = true
    }
    setInt(joined, node, chosen)
  }
  if (left) setInt(unfinished, 0, 1)
}

/** The choice whose weights add up to most, and of two such the later. A zero precedes the weights. */
function mostVoted(choices: usize, weights: usize, count: i32): i32 {
  let chosen = 0
  // Positive doubles compare as their bits do, and a choice between integers needs no branch.
  let most: i64 = 0
  for (let at = 0; at < count; at++) {
    const choice = int(choices, at)
    let before = -1
    for (let other = 0; other < at; other++) before = select(other, before, int(choices, other) === choice)
    const sum = real(weights, before) + real(weights, at)
    setReal(weights, at, sum)
    chosen = select(choice, chosen, reinterpret<i64>(sum) >= most)
    most = max(most, reinterpret<i64>(sum))
  }
  return chosen
}

/** Makes a root of each node that is still free and should not be, and leaves the part's number of roots in `counts`. */
export function countRoots(part: i32, begin: i32, end: i32, floors: usize, labels: usize, counts: usize): void {
  let count = 0
  for (let node = begin; node < end; node++) {
    if (int(labels, node) === 0 && real(floors, node) < Infinity) setInt(labels, node, node + 1)
    count += <i32>(int(labels, node) === node + 1)
  }
  setInt(counts, part, count)
}

/** Numbers the roots in their order, which keeps the matrix's band. */
export function numberRoots(part: i32, begin: i32, end: i32, labels: usize, counts: usize, numbers: usize): void {
  let count = 0
  for (let before = 0; before < part; before++) count += int(counts, before)
  for (let node = begin; node < end; node++) {
    setInt(numbers, node, count)
    count += <i32>(int(labels, node) === node + 1)
  }
}

/** Gives each of a node's `size` rows its aggregate, or −1 for none. */
export function numberAggregates(
  _part: i32,
  begin: i32,
  end: i32,
  size: i32,
  labels: usize,
  numbers: usize,
  aggregates: usize,
): void {
  for (let node = begin; node < end; node++) {
    const label = int(labels, node)
    for (let i = 0; i < size; i++) setInt(aggregates, size * node + i, label === 0 ? -1 : int(numbers, label - 1))
  }
}
