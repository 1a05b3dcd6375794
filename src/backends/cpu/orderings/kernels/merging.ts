// Chooses the nodes of the merged graph, and turns their order into that of the unknowns.
import { Ints, NONE, scramble } from '../../../../runtime/kernels/arrays'
import { Graph } from './graph'

const LEAST_SPOKES = 100
const MUCH_SMALLER = 10

/** Hashes the set of each node and its neighbours, in whatever order they come. */
export function hashRows(_part: i32, begin: i32, end: i32, graph: Graph, hashes: Ints): void {
  const neighbours = graph.neighbours
  for (let node = begin; node < end; node++) {
    let hash = scramble(node)
    for (let k = graph.starts[node], to = graph.starts[node + 1]; k < to; k++) {
      if (neighbours[k] !== node) hash += scramble(neighbours[k])
    }
    hashes[node] = hash
  }
}

/**
 * Gives each node as its leader the first neighbour with the same hash. The rows are not compared: a wrong merge costs
 * only a little fill.
 */
export function findLikeRows(_part: i32, begin: i32, end: i32, graph: Graph, hashes: Ints, leaders: Ints): void {
  const neighbours = graph.neighbours
  for (let node = begin; node < end; node++) {
    const hash = hashes[node]
    let leader = node
    for (let k = graph.starts[node], to = graph.starts[node + 1]; k < to; k++) {
      if (hashes[neighbours[k]] === hash) leader = min(leader, neighbours[k])
    }
    leaders[node] = leader
  }
}

/** What `numberByDistance` keeps between calls. It starts as zeros. */
@unmanaged
class Search {
  reached: i32
  /** All nodes before this one have been reached. */
  spare: i32
}

/** Numbers the nodes breadth first, where `numbers` starts as NONE. The range is of their new numbers. */
export function numberByDistance(
  _part: i32,
  begin: i32,
  end: i32,
  graph: Graph,
  search: Search,
  queue: Ints,
  numbers: Ints,
): void {
  const neighbours = graph.neighbours
  let reached = search.reached
  for (let at = begin; at < end; at++) {
    if (at === reached) {
      while (numbers[search.spare] !== NONE) search.spare++
      queue[reached] = search.spare
      numbers[search.spare] = reached++
    }
    for (let k = graph.starts[queue[at]], to = graph.starts[queue[at] + 1]; k < to; k++) {
      // Without a branch, the reads that miss the cache overlap.
      const other = neighbours[k]
      const number = numbers[other]
      queue[reached] = other
      numbers[other] = select(reached, number, number === NONE)
      reached += i32(number === NONE)
    }
  }
  search.reached = reached
}

/**
 * Estimates the reads that hubs of degree up to `most` cost: minimum degree reads a hub's row whenever it eliminates
 * one of its spokes.
 */
export function weighHubs(_part: i32, begin: i32, end: i32, graph: Graph, most: i32): f64 {
  let work: f64 = 0
  for (let node = begin; node < end; node++) {
    const degree = graph.degree(node)
    if (degree >= LEAST_SPOKES && degree <= most) work += <f64>spokesOf(graph, node) * degree
  }
  return work
}

/**
 * Counts a node's spokes, which are its neighbours of much smaller degree. Returns 0 if they are too few to make it a
 * hub.
 */
function spokesOf(graph: Graph, node: i32): i32 {
  const degree = graph.degree(node)
  if (degree < LEAST_SPOKES) return 0
  let spokes = 0
  for (let k = graph.starts[node]; k < graph.starts[node + 1]; k++) {
    spokes += i32(graph.degree(graph.neighbours[k]) < degree / MUCH_SMALLER)
  }
  return spokes < LEAST_SPOKES ? 0 : spokes
}

/** Numbers the nodes that have from 1 to `most` neighbours. Returns their count, which it gives to all the others. */
export function numberSparse(
  _part: i32,
  begin: i32,
  end: i32,
  graph: Graph,
  most: i32,
  noHubs: bool,
  numbers: Ints,
): i32 {
  let count = 0
  for (let node = begin; node < end; node++) {
    const degree = graph.degree(node)
    const isolated = degree === 0 || (degree === 1 && graph.neighbours[graph.starts[node]] === node)
    numbers[node] = isolated || degree > most || (noHubs && spokesOf(graph, node) > 0) ? NONE : count++
  }
  if (count === end - begin) return count
  for (let node = begin; node < end; node++) if (numbers[node] === NONE) numbers[node] = count
  return count
}

/** Where each node's unknowns begin, and after them those that were set aside. */
export function placeNodes(_part: i32, begin: i32, end: i32, order: Ints, weights: Ints, places: Ints): void {
  let place = 0
  for (let at = begin; at < end; at++) {
    places[order[at]] = place
    place += weights[order[at]]
  }
  places[end] = place
}

export function placeUnknowns(
  _part: i32,
  begin: i32,
  end: i32,
  nodeOf: Ints,
  mates: Ints | null,
  places: Ints,
  order: Ints,
): void {
  for (let unknown = begin; unknown < end; unknown++) {
    const mate = mates ? mates[unknown] : NONE
    if (mate !== NONE && mate < unknown) continue
    let place = places[nodeOf[unknown]]
    order[place++] = unknown
    if (mate > unknown) order[place++] = mate
    places[nodeOf[unknown]] = place
  }
}
