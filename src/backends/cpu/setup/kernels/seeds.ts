// Plants roots in the order of the nodes, before roots.ts settles the rest. On a grid that gives aggregates of one shape, with which
// all that follows is quicker. Each block of nodes is planted by itself and by one thread, so the threads' order does not show.
import { int, setInt } from './arrays'
import { degreeOf, listBegin, listEnd } from './graph'

/** The highest priority, with the bit of a root. */
const SEEDED = -1
/** The label of a node within two steps of a root that reaches three. It counts as free. */
const NEAR = -1

function isIn(node: i32, begin: i32, end: i32): bool {
  return <u32>(node - begin) < <u32>(end - begin)
}

/** Whether a node's neighbours all lie in the block, and none has a higher degree. Rules out one that a root reaches. */
function maySeed(
  lists: usize,
  priorities: usize,
  labels: usize,
  node: i32,
  begin: i32,
  end: i32,
  farDegree: i32,
): bool {
  const degree = degreeOf(lists, node)
  let may = true
  for (let at = listBegin(lists, node), last = listEnd(lists, node); at < last; at += 4) {
    const other = int(at, 0)
    if (!isIn(other, begin, end)) may = false
    else if (degree >= farDegree && int(labels, other) === NEAR) {
      setInt(priorities, node, 0)
      return false
    } else if (degreeOf(lists, other) > degree) may = false
  }
  return may
}

/** Rules out a node's neighbours in the block, and adds the bits of a label to theirs. */
function ruleOutIn(lists: usize, priorities: usize, labels: usize, node: i32, begin: i32, end: i32, label: i32): void {
  for (let at = listBegin(lists, node), last = listEnd(lists, node); at < last; at += 4) {
    const other = int(at, 0)
    if (!isIn(other, begin, end)) continue
    setInt(priorities, other, 0)
    setInt(labels, other, int(labels, other) | label)
  }
}

/** Nodes `begin`…`end` are one block. */
export function seedRoots(
  _part: i32,
  begin: i32,
  end: i32,
  lists: usize,
  priorities: usize,
  labels: usize,
  farDegree: i32,
): void {
  for (let root = begin; root < end; root++) {
    if (int(priorities, root) === 0) continue
    if (!maySeed(lists, priorities, labels, root, begin, end, farDegree)) continue
    const label = degreeOf(lists, root) >= farDegree ? NEAR : 0
    ruleOutIn(lists, priorities, labels, root, begin, end, label)
    for (let at = listBegin(lists, root), last = listEnd(lists, root); at < last; at += 4) {
      ruleOutIn(lists, priorities, labels, int(at, 0), begin, end, label)
    }
    setInt(priorities, root, SEEDED)
  }
}
