// A node is a root unless a root of higher priority lies within its reach, of two or three steps. Only one set of nodes
// meets that rule, so threads may settle nodes in any order, and even the same node at once: all that they write is final.
// A root's priority gains the bit ROOT, and that of any other node becomes 0.
import { int, setInt } from './arrays'
import { degreeOf, isListed, listBegin, listEnd } from './graph'

const ROOT: u32 = 1

function priority(priorities: usize, node: i32): u32 {
  return <u32>int(priorities, node)
}

export function isRoot(priorities: usize, node: i32): bool {
  return (priority(priorities, node) & ROOT) !== 0
}

/** A node with its priority in the upper half, so that the larger of two is the one that goes first. */
function ranked(priorities: usize, node: i32): u64 {
  return ((<u64>priority(priorities, node)) << 32) | <u64>node
}

function highestBeside(lists: usize, priorities: usize, node: i32, before: u64): u64 {
  let highest = before
  for (let at = listBegin(lists, node), end = listEnd(lists, node); at < end; at += 4) {
    highest = max(highest, ranked(priorities, int(at, 0)))
  }
  return highest
}

/** A node within reach that ranks above `own`, or else `own`. The search is cut short, since any such node will do. */
function higherInReach(lists: usize, priorities: usize, node: i32, own: u64, far: bool): u64 {
  const begin = listBegin(lists, node)
  const end = listEnd(lists, node)
  let highest = highestBeside(lists, priorities, node, own)
  for (let at = begin; at < end && highest === own; at += 4) highest = highestBeside(lists, priorities, int(at, 0), own)
  for (let at = begin; far && at < end && highest === own; at += 4) {
    for (let next = listBegin(lists, int(at, 0)), last = listEnd(lists, int(at, 0)); next < last; next += 4) {
      if (int(next, 0) !== node) highest = highestBeside(lists, priorities, int(next, 0), highest)
    }
  }
  return highest
}

/**
 * Rules out each neighbour of `node` that is still undecided, has a priority below `root` and at least `leastDegree`
 * neighbours, and lists `node` among those.
 */
function ruleOutBeside(lists: usize, priorities: usize, node: i32, root: u32, leastDegree: i32): void {
  for (let at = listBegin(lists, node), end = listEnd(lists, node); at < end; at += 4) {
    const other = int(at, 0)
    // Priority 0 wraps around to the greatest, so a node that is ruled out already is skipped.
    if (priority(priorities, other) - 1 >= root - 1) continue
    if (degreeOf(lists, other) >= leastDegree && isListed(lists, other, node)) setInt(priorities, other, 0)
  }
}

/**
 * Rules out the nodes that have a new root within reach, which saves their own searches. The graph may be directed, so
 * each edge is checked in reverse too.
 */
function ruleOutAround(lists: usize, priorities: usize, root: i32, own: u32, farDegree: i32): void {
  ruleOutBeside(lists, priorities, root, own, 0)
  for (let at = listBegin(lists, root), end = listEnd(lists, root); at < end; at += 4) {
    const first = int(at, 0)
    if (!isListed(lists, first, root)) continue
    ruleOutBeside(lists, priorities, first, own, 0)
    if (degreeOf(lists, root) < farDegree) continue
    for (let next = listBegin(lists, first), last = listEnd(lists, first); next < last; next += 4) {
      const second = int(next, 0)
      if (second !== root && isListed(lists, second, first)) ruleOutBeside(lists, priorities, second, own, farDegree)
    }
  }
}

/** Climbs from a node to ever higher priorities, until it comes to one that can be settled. */
function settleAbove(lists: usize, priorities: usize, start: i32, farDegree: i32): void {
  for (let node = start, own = priority(priorities, start); own !== 0 && !(own & ROOT); ) {
    const asRoot = ((<u64>(own | ROOT)) << 32) | <u64>node
    const highest = higherInReach(lists, priorities, node, asRoot, degreeOf(lists, node) >= farDegree)
    const its = <u32>(highest >> 32)
    if (highest === asRoot) {
      setInt(priorities, node, own | ROOT)
      ruleOutAround(lists, priorities, node, own, farDegree)
      return
    }
    if (its & ROOT) setInt(priorities, node, 0)
    node = <i32>highest
    own = its
  }
}

/** Settles nodes `begin`…`end`, and any others that they wait for. From `farDegree` neighbours on, the reach is three. */
export function findRoots(_part: i32, begin: i32, end: i32, lists: usize, priorities: usize, farDegree: i32): void {
  for (let node = begin; node < end; node++) {
    while (priority(priorities, node) !== 0 && !isRoot(priorities, node))
      settleAbove(lists, priorities, node, farDegree)
  }
}
