// The graph that aggregates grow on. Two nodes are bound, and so neighbours in it, if their connection is strong for
// both: a stiff region never shares a root with a soft one. For each node, `lists` has the addresses where its
// neighbours begin and end.
import { int, real, setInt } from './arrays'
import { MOST_BOUND } from './layout'
import { strengthOf } from './strength'

/** A root of the second pass needs this many free neighbours, and half of all that it has. */
const LEAST_FREE = 3

export function listBegin(lists: usize, node: i32): usize {
  return <usize>int(lists, 2 * node)
}

export function listEnd(lists: usize, node: i32): usize {
  return <usize>int(lists, 2 * node + 1)
}

export function degreeOf(lists: usize, node: i32): i32 {
  return <i32>((listEnd(lists, node) - listBegin(lists, node)) >> 2)
}

/** Whether `other` is among a node's neighbours. It may read three entries past them. */
export function isListed(lists: usize, node: i32, other: i32): bool {
  const end = listEnd(lists, node)
  for (let at = listBegin(lists, node); at < end; at += 16) {
    const found = i32x4.bitmask(i32x4.eq(v128.load(at), i32x4.splat(other)))
    if (found) return at + 4 * <usize>ctz(found) < end
  }
  return false
}

/** An even number that no other node has: the degree, and below it a one-to-one hash of `bits` bits. */
function priorityOf(node: i32, degree: i32, bits: u32): u32 {
  const mask: u32 = (1 << bits) - 1
  let hash: u32 = (<u32>(node + 1) * 0x9e3779b1) & mask
  hash = ((hash ^ (hash >> 15)) * 0x85ebca6b) & mask
  hash = ((hash ^ (hash >> 13)) * 0xc2b2ae35) & mask
  return ((min<u32>(degree, (1 << (31 - bits)) - 1) << bits) | (hash ^ (hash >> 16))) << 1
}

/** Lists the nodes' neighbours in `room`, and gives a priority to each that has any. Sets every label to 0. */
export function bindNodes(
  _part: i32,
  begin: i32,
  end: i32,
  starts: usize,
  columns: usize,
  values: usize,
  weights: usize,
  floors: usize,
  room: usize,
  lists: usize,
  priorities: usize,
  labels: usize,
  bits: u32,
): void {
  let next = room + 4 * <usize>min<i64>(int(starts, begin), <i64>MOST_BOUND * begin)
  for (let node = begin; node < end; node++) {
    const floor = real(floors, node)
    let degree = 0
    for (let k = int(starts, node), to = int(starts, node + 1); k < to && degree < MOST_BOUND; k++) {
      const other = int(columns, k)
      const strength = strengthOf(values, k, weights, node, other)
      setInt(next, degree, other)
      degree += <i32>(other !== node) & <i32>(strength >= floor) & <i32>(strength >= real(floors, other))
    }
    setInt(lists, 2 * node, <i32>next)
    next += 4 * <usize>degree
    setInt(lists, 2 * node + 1, <i32>next)
    setInt(priorities, node, degree > 0 ? priorityOf(node, degree, bits) : 0)
    setInt(labels, node, 0)
  }
}

/** Narrows the graph to the nodes without a label, and gives a priority to those that still have enough neighbours. */
export function keepFreeNodes(
  _part: i32,
  begin: i32,
  end: i32,
  lists: usize,
  priorities: usize,
  labels: usize,
  bits: u32,
): void {
  for (let node = begin; node < end; node++) {
    setInt(priorities, node, 0)
    if (int(labels, node) !== 0) continue
    const list = listBegin(lists, node)
    const degree = degreeOf(lists, node)
    let free = 0
    for (let at = 0; at < degree; at++) {
      const other = int(list, at)
      setInt(list, free, other)
      free += <i32>(int(labels, other) === 0)
    }
    setInt(lists, 2 * node + 1, <i32>list + 4 * free)
    if (free >= LEAST_FREE && 2 * free >= degree) setInt(priorities, node, priorityOf(node, degree, bits))
  }
}
