// The best separators of a 5- or 7-point stencil are diagonal, and in three dimensions they halve the factor's work.
// Coarse levels hide them, but they are the fronts, or level sets, of a breadth-first search from a corner.
import { scramble } from '../../../../runtime/kernels/arrays'
import { Level } from './graph'
import { Refiner } from './refinement'
import { Best, Separator } from './separator'

const LEAST_NODES = 1000
/** A front that costs this many times the separator at hand is not worth refining. */
const HOPELESS: f32 = 1.5
const SAMPLES = 16
const LONGEST_STENCIL = 16

/** Replaces a level's separator with a front, if that is better. */
export function tryFront(level: Level, seed: u32): void {
  if (level.nodes < LEAST_NODES || !resemblesStencil(level)) return
  const separator = Separator.create(level)
  const best = Best.create(level)
  separator.weighSides(level)
  best.consider(separator)
  separator.grow(level, findCorner(separator, level, seed))
  if (separator.cost < HOPELESS * best.cost) Refiner.create(separator, level.nodes).refine(level)
  if (separator.cost >= best.cost) best.restore(separator)
}

/** A node near a corner will do, so the search runs on a coarse level. */
function findCorner(separator: Separator, level: Level, seed: u32): i32 {
  const coarser = level.coarser
  if (!coarser || level.nodes < LEAST_NODES) return separator.farthestFrom(level, seed % level.nodes)
  const parent = findCorner(separator, coarser, seed)
  let node = 0
  while (node < level.nodes - 1 && level.parents[node] !== parent) node++
  return node
}

function resemblesStencil(level: Level): bool {
  let found = 0
  for (let sample = 0; sample < SAMPLES; sample++) found += i32(isStencilNode(level, scramble(sample) % level.nodes))
  return 4 * found >= 3 * SAMPLES
}

/** Such a node has a few neighbours, and shares none with the first of them. */
function isStencilNode(level: Level, node: i32): bool {
  if (level.degree(node) < 3 || level.degree(node) > LONGEST_STENCIL) return false
  const neighbours = level.neighbours
  const first = neighbours[level.starts[node]]
  for (let k = level.starts[first]; k < level.starts[first + 1]; k++) {
    for (let j = level.starts[node]; j < level.starts[node + 1]; j++) if (neighbours[j] === neighbours[k]) return false
  }
  return true
}
