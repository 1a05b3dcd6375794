// Multilevel bisection. Karypis and Kumar, A fast and high quality multilevel scheme for partitioning irregular graphs,
// SIAM J. Sci. Comput. 20 (1998).
import { scramble } from '../../../../runtime/kernels/arrays'
import { Level } from './graph'
import { Refiner } from './refinement'
import { Best, Separator } from './separator'

/**
 * A graph of n nodes tries √(n / NODES_FOR_A_TRY) initial separators, since those of the large graphs decide the
 * factor's work.
 */
const NODES_FOR_A_TRY: f32 = 400
const MOST_TRIES = 8
/** The tries are compared on a level with this many times fewer entries than the finest, and the best goes on. */
const JUDGED_RATIO = 16
const LEAST_JUDGED = 1000

/** Fills in the finest level's sides. */
export function bisect(finest: Level, seed: u32): void {
  const separator = Separator.create(finest)
  const refiner = Refiner.create(separator, finest.nodes)

  let judged = finest
  const most = max(LEAST_JUDGED, finest.entries / JUDGED_RATIO)
  while (judged.entries > most && judged.coarser) judged = changetype<Level>(judged.coarser)
  const best = Best.create(judged)
  const deserved = min(<i32>sqrt<f32>(<f32>finest.nodes / NODES_FOR_A_TRY), MOST_TRIES)
  // A piece of a graph with hubs may have inherited no level that is small enough.
  const tries = max(min(deserved, finest.entries / (judged.entries + 1)), 1)
  for (let attempt = 0; attempt < tries; attempt++) {
    startAndRefine(separator, refiner, judged, scramble(seed + attempt))
    best.consider(separator)
  }
  best.restore(separator)
  carryOver(separator, refiner, judged, finest)
}

/** Grows a separator on the coarsest level, and refines it on each up to this one. */
function startAndRefine(separator: Separator, refiner: Refiner, level: Level, seed: u32): void {
  const coarser = level.coarser
  if (coarser) {
    startAndRefine(separator, refiner, coarser, seed)
    separator.project(level)
  } else {
    separator.grow(level, seed % level.nodes)
  }
  refiner.refine(level)
}

function carryOver(separator: Separator, refiner: Refiner, from: Level, to: Level): void {
  if (to === from) return
  carryOver(separator, refiner, from, changetype<Level>(to.coarser))
  separator.project(to)
  refiner.refine(to)
}
