// Solves with an incomplete factor. See kernels/sweeps.cl and spinning.cl.
import { withScope } from '../../runtime/scope.js'
import { type Factor, VALUE_TYPES } from '../handles.js'
import { type Argument, ENDLESS } from './driver.js'
import { type Levels, planLaunches } from './levels.js'
import { bytesOf } from './operands.js'
import { groupsFor, type Queue } from './queue.js'
import type { Slices } from './slices.js'
import { GIVEN_UP, SHARED_WIDTH, SHORT_ROW } from './source.js'

/** How many levels' worth of threads are under way at once, so that each has its entries by the time it is needed. */
const LEVELS_IN_FLIGHT = 24
/** Levels with this many places on average are worth a launch each. */
const WIDE_LEVEL = 100_000

export interface Triangle {
  readonly levels: Levels
  readonly slices: Slices
  /** The row of r and z at each place. */
  readonly ownRows: bigint
  /** The unknowns in level order, and one more value's room for the ticket counter. */
  readonly solved: bigint
  /** For each slice, the last place that it needs, or −1. */
  readonly latest: bigint
}

export interface SweptFactor extends Factor {
  readonly blockSize: number
  readonly lower: Triangle
  readonly upper: Triangle
  /** By place of U: the row's place in L, and its D⁻¹. */
  readonly forwardPlaces: bigint
  readonly inversePivots: bigint
  /** Whether a sweep is one launch, in which threads wait for one another. */
  spins: boolean
}

/** z = (LDU)⁻¹r */
export function solveFactor(queue: Queue, factor: SweptFactor, r: bigint, z: bigint): void {
  const { lower, upper, forwardPlaces, inversePivots } = factor
  sweep(queue, factor, lower, [lower.ownRows, null, null, r, lower.solved, null])
  sweep(queue, factor, upper, [forwardPlaces, inversePivots, upper.ownRows, lower.solved, upper.solved, z])
}

/** Decides whether the factor `spins`. Where the driver does not promise that this works, a solve has to show it. */
export async function chooseSweeps(queue: Queue, factor: SweptFactor): Promise<void> {
  const { space, blockSize, lower, upper } = factor
  const { patience } = queue.driver
  factor.spins = patience > 0 && lower.levels.places < WIDE_LEVEL * lower.levels.count
  if (!factor.spins || patience === ENDLESS) return
  await withScope(async (scratch) => {
    const zeros = queue.filled(scratch, bytesOf(space) / 4, 0)
    solveFactor(queue, factor, zeros, zeros)
    for (const { solved, levels } of [lower, upper]) {
      const offset = VALUE_TYPES[space.type].bytes * blockSize * levels.places
      const [tickets] = await queue.read(solved, new Int32Array(1), offset)
      if (tickets >= GIVEN_UP) factor.spins = false
    }
  })
}

/** `vectors` are the TRIANGLE parameters of kernels/sweeps.cl, from `inputAt` on. */
function sweep(queue: Queue, factor: SweptFactor, triangle: Triangle, vectors: readonly Argument[]): void {
  const [{ space, blockSize }, { levels, slices, solved, latest }] = [factor, triangle]
  const args = [space.length, ...slices.arrays, ...vectors]
  if (factor.spins) {
    const spots = blockSize * levels.places
    queue.fill(-1, (VALUE_TYPES[space.type].bytes / 4) * (spots + 1), solved)
    const groups = 1 + groupsFor(Math.min(1, LEVELS_IN_FLIGHT / levels.count) * spots)
    const rows = slices.widest <= SHORT_ROW ? 'short' : slices.widest < SHARED_WIDTH ? 'long' : 'shared'
    queue.launch(slices.module, `sweep_${rows}_rows`, groups, [spots, queue.driver.patience, latest, ...args])
    return
  }
  for (const { from, to, groups } of planLaunches(levels, blockSize)) {
    queue.launch(slices.module, 'sweep_levels', groups, [levels.starts, from, to, ...args])
  }
}
