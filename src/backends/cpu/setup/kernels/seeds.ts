// Plants roots in the order of the nodes, before roots.ts settles the rest. On a grid that gives aggregates of one shape, with which
// all that follows is quicker. Each block of nodes is planted by itself and by one thread, so the threads' order does not show.
import { int, setInt } from './arrays'
import { degreeOf, listBegin, listEnd } from './graph'

/** The highest priority, with the bit of a root. */
const SEEDED = -1

function isAmong(node: i32, first: i32, count: i32): bool {
  return <u32>(node - first) < <u32>count
}

/** Whether a node's neighbours all lie among the `count` from `first` on, and none has a higher degree. */
function maySeed(lists: usize, node: i32, first: i32, count: i32): bool {
  for (let at = listBegin(lists, node), end = listEnd(lists, node); at < end; at += 4) {
    if (!isAmong(int(at, 0), first, count) || degreeOf(lists, int(at, 0)) > degreeOf(lists, node)) return false
  }
  return true
}

/** Rules out a node's neighbours of at least this degree, among the `count` from `first` on. */
function ruleOutAmong(lists: usize, priorities: usize, node: i32, leastDegree: i32, first: i32, count: i32): void {
  for (let at = listBegin(lists, node), end = listEnd(lists, node); at < end; at += 4) {
    const other = int(at, 0)
    if (isAmong(other, first, count) && degreeOf(lists, other) >= leastDegree) setInt(priorities, other, 0)
  }
}

/** Nodes `begin`…`end` are one block. */
export function seedRoots(_part: i32, begin: i32, end: i32, lists: usize, priorities: usize, farDegree: i32): void {
  for (let root = begin; root < end; root++) {
    if (int(priorities, root) === 0 || !maySeed(lists, root, begin, end - begin)) continue
    // Nodes that have had their turn can wait for roots.ts.
    const first = root + 1
    const count = end - first
    const far = degreeOf(lists, root) >= farDegree
    setInt(priorities, root, SEEDED)
    ruleOutAmong(lists, priorities, root, 0, first, count)
    for (let at = listBegin(lists, root), last = listEnd(lists, root); at < last; at += 4) {
      const near = int(at, 0)
      ruleOutAmong(lists, priorities, near, 0, first, count)
      for (let next = listBegin(lists, near), stop = listEnd(lists, near); far && next < stop; next += 4) {
        if (int(next, 0) !== root) ruleOutAmong(lists, priorities, int(next, 0), farDegree, first, count)
      }
    }
  }
}
