// Chooses roots greedily in the order of the nodes, before roots.ts settles the rest. On a grid that gives aggregates
// of one shape, which makes all later work quicker. Each block of nodes is done by one thread, apart from the others,
// so the result does not depend on the threads' timing.
import { int, setInt } from './arrays'
import { degreeOf, listBegin, listEnd } from './graph'

/** The highest priority, with the bit of a root. */
const SEEDED = -1
/**
 * The label of a node within two steps of a root whose reach is three. `claimNeighbours` takes any negative label for a
 * free node's, and replaces it.
 */
const NEAR = -1

function isIn(node: i32, begin: i32, end: i32): bool {
  return <u32>(node - begin) < <u32>(end - begin)
}

/**
 * Whether a node may become a root: its neighbours all lie in the block, and none has a higher degree. A node of
 * `farDegree` or more with a `NEAR` neighbour has a root within its reach, and is ruled out for good.
 */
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

/** Rules out all of a node's neighbours in the block, whatever their priority, and labels them if `label` is `NEAR`. */
function ruleOutInBlock(
  lists: usize,
  priorities: usize,
  labels: usize,
  node: i32,
  begin: i32,
  end: i32,
  label: i32,
): void {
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
    ruleOutInBlock(lists, priorities, labels, root, begin, end, label)
    for (let at = listBegin(lists, root), last = listEnd(lists, root); at < last; at += 4) {
      ruleOutInBlock(lists, priorities, labels, int(at, 0), begin, end, label)
    }
    setInt(priorities, root, SEEDED)
  }
}
