// A half of a bisected graph inherits all its levels, which is much quicker than to coarsen it afresh. It takes each coarse
// node that has a descendant in it, and all the edges among those.
import { Ints, NONE, newList, newRecord } from '../../../../runtime/kernels/arrays'
import { LEFT, Level, RIGHT } from './graph'

/** What `copyLevel` allocates: at most this much for a level, and this for each node, beside the entries. */
const LEVEL_BYTES = 96
const NODE_BYTES = 13
/** A level with fewer nodes says nothing of where to cut. */
const COARSEST_NODES = 40

/** Of a half's finest level, and then of all its levels. Entries are a bound, as they include edges that leave it. */
@unmanaged
export class Extent {
  nodes: i32
  entries: i32
  levels: i32
  bytes: u32

  /** Counts the next level in, unless it or an earlier one is too coarse or too dense to help. */
  include(depth: i32, nodes: i32, entries: i32): void {
    if (depth === 0) {
      this.nodes = nodes
      this.entries = entries
      this.levels = this.bytes = 0
    } else if (depth > this.levels || nodes < COARSEST_NODES || entries > this.entries) {
      return
    }
    this.levels++
    this.bytes += LEVEL_BYTES + NODE_BYTES * nodes + 4 * entries
  }
}

/** Gives each coarse node the sides of all its children, and counts what each half inherits. */
export function measureHalves(finest: Level, left: Extent, right: Extent): void {
  let depth = 0
  for (let level: Level | null = finest; level; level = level.coarser) {
    measureLevel(level, depth++, left, right)
    if (level.coarser) spreadSides(level, changetype<Level>(level.coarser))
  }
}

function measureLevel(level: Level, depth: i32, left: Extent, right: Extent): void {
  const sides = level.sides
  const starts = level.starts
  // Each counts nodes in its upper 32 bits, and entries in its lower.
  let ofLeft: i64 = 0
  let ofRight: i64 = 0
  for (let node = 0, nodes = level.nodes; node < nodes; node++) {
    const size = ((<i64>1) << 32) + (starts[node + 1] - starts[node])
    ofLeft += select<i64>(size, 0, sides[node] & LEFT)
    ofRight += select<i64>(size, 0, sides[node] & RIGHT)
  }
  left.include(depth, <i32>(ofLeft >> 32), <i32>ofLeft)
  right.include(depth, <i32>(ofRight >> 32), <i32>ofRight)
}

function spreadSides(level: Level, coarser: Level): void {
  const sides = level.sides
  const parents = level.parents
  const coarseSides = coarser.sides
  coarseSides.fill(coarser.nodes, 0)
  for (let node = 0, nodes = level.nodes; node < nodes; node++) coarseSides[parents[node]] |= sides[node]
}

/** Copies this many levels of a half, the finest first. `places` is scratch for each node of the whole. */
export function copyHalf(whole: Level, side: u8, levels: i32, places: Ints): void {
  for (let level = whole, half = copyLevel(whole, side, places), depth = 1; depth < levels; depth++) {
    level = changetype<Level>(level.coarser)
    const coarser = copyLevel(level, side, places)
    adopt(half, coarser, places)
    half = coarser
  }
}

/** Its parents keep their old numbers. It leaves each node's new number, or NONE, in `places`. */
function copyLevel(whole: Level, side: u8, places: Ints): Level {
  const nodes = numberSide(whole, side, places)
  const half = newRecord<Level>()
  half.nodes = nodes
  half.coarser = null
  half.sides = newList<u8>(nodes)
  half.weights = newList<i32>(nodes)
  half.parents = newList<i32>(nodes)
  half.starts = newList<i32>(nodes + 1)
  // Its length is known only once it is filled.
  half.neighbours = newList<i32>(0)
  copyRows(whole, places, half)
  newList<i32>(half.starts[nodes] + 1)
  return half
}

function numberSide(whole: Level, side: u8, places: Ints): i32 {
  const sides = whole.sides
  let count = 0
  for (let node = 0, nodes = whole.nodes; node < nodes; node++) {
    const inside = i32((sides[node] & side) !== 0)
    places[node] = select(count, NONE, inside)
    count += inside
  }
  return count
}

function copyRows(whole: Level, places: Ints, half: Level): void {
  const source = whole.neighbours
  const target = half.neighbours
  let next = 0
  for (let node = 0, nodes = whole.nodes; node < nodes; node++) {
    const row = places[node]
    if (row === NONE) continue
    half.starts[row] = next
    half.weights[row] = whole.weights[node]
    if (whole.coarser) half.parents[row] = whole.parents[node]
    for (let k = whole.starts[node], to = whole.starts[node + 1]; k < to; k++) {
      const place = places[source[k]]
      target[next] = place
      next += i32(place !== NONE)
    }
  }
  half.starts[half.nodes] = next
}

/** Links a level to its coarser one, whose nodes now weigh only what their children in this half do. */
function adopt(half: Level, coarser: Level, places: Ints): void {
  const parents = half.parents
  const weights = half.weights
  const coarseWeights = coarser.weights
  half.coarser = coarser
  coarseWeights.fill(coarser.nodes, 0)
  for (let node = 0, nodes = half.nodes; node < nodes; node++) {
    const parent = places[parents[node]]
    parents[node] = parent
    coarseWeights[parent] += weights[node]
  }
}
