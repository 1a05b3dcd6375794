import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { type Factor, type FactorKind, pivotThreshold, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import { type Argument, double } from './driver.js'
import { findLevels, type Levels, planLaunches } from './levels.js'
import { groupsFor, type Queue } from './queue.js'
import { fillSlices, layOutSlices, type Slices } from './slices.js'
import { PART, SHARED_WIDTH, SHORT_ROW, SLICE } from './source.js'
import { type GpuCsr, scaledValues, stagePattern } from './staged.js'

/** The host looks in this often while factoring, to notice an interruption. */
const LEVELS_UNSEEN = 128
/** How many levels' worth of threads are under way at once, so that each has its entries by the time it is needed. */
const LEVELS_IN_FLIGHT = 24
/** Levels with this many places on average are worth a launch each. */
const WIDE_LEVEL = 100_000

interface Triangle {
  readonly levels: Levels
  readonly slices: Slices
  /** The unknowns in level order, and one more value's room for the ticket counter. */
  readonly solved: bigint
  /** For each slice, the last place that it needs, or −1. */
  readonly latest: bigint
}

export interface GpuFactor extends Factor {
  readonly blockSize: number
  readonly lower: Triangle
  readonly upper: Triangle
  /** Each row's diagonal entry, as a position in the pattern. */
  readonly diagonal: bigint
  /** By place of U: the row's place in L, and its D⁻¹. */
  readonly forwardPlaces: bigint
  readonly inversePivots: bigint
}

export function analyseFactor(
  queue: Queue,
  scope: Scope,
  source: Source<GpuCsr>,
  kind: FactorKind,
  type: ValueType,
  pacer: Pacer,
): Promise<GpuFactor> {
  return withScope(async (scratch) => {
    const pattern = stagePattern(queue, scratch, source)
    const { rows, size } = pattern.host
    const { bytes } = VALUE_TYPES[type]
    const diagonal = queue.allocate(scope, 4 * rows)
    queue.launch('any', 'find_diagonal', groupsFor(rows), [rows, pattern.rowPtr, pattern.colIdx, diagonal])

    const triangle = async (part: number): Promise<Triangle> => {
      const levels = await findLevels(queue, scope, pattern, diagonal, part, pacer)
      const { places, rowAt, placeOf } = levels
      const selection = { places, part, longest: rows, rowAt, placeOf, diagonal }
      const slices = await layOutSlices(queue, scope, pattern, selection, type)
      const latest = queue.allocate(scope, (4 * places) / SLICE)
      return { levels, slices, latest, solved: queue.allocate(scope, bytes * (size * places + 1)) }
    }
    const lower = await triangle(PART.LOWER)
    const upper = await triangle(PART.UPPER)
    const forwardPlaces = queue.allocate(scope, 4 * upper.levels.places)
    const inversePivots = queue.allocate(scope, bytes * size * size * upper.levels.places)
    const space = { length: source.staged.host.rows, type }
    return { kind, space, blockSize: size, lower, upper, diagonal, forwardPlaces, inversePivots }
  })
}

export function factorize(
  queue: Queue,
  source: Source<GpuCsr>,
  shift: number,
  factor: GpuFactor,
  pacer: Pacer,
): Promise<number | undefined> {
  const { kind, space, lower, upper, diagonal } = factor
  const { module } = lower.slices
  return withScope(async (scratch) => {
    const pattern = stagePattern(queue, scratch, source)
    const { rows, size } = pattern.host
    const values = scaledValues(queue, scratch, source, pattern, space.type)
    const room = size > 1 ? queue.allocate(scratch, 2 * VALUE_TYPES[space.type].bytes * size * size * rows) : null
    const badRow = queue.filled(scratch, 1, MAX_INDEX)
    const csr = [pattern.rowPtr, pattern.colIdx, diagonal]
    const args = [Number(kind === 'ic0'), lower.levels.rowAt, ...csr, double(shift), double(pivotThreshold(space.type))]
    const arrays = [values, room, badRow]
    const spread = size > 1 || lower.slices.widest > SHORT_ROW ? SLICE : 1
    let seen = 0
    for (const { from, to, groups } of kind === 'given' ? [] : planLaunches(lower.levels, spread)) {
      queue.launch(module, 'factor_levels', groups, [lower.levels.starts, from, to, spread, ...args, ...arrays])
      if ((to - seen) * size < LEVELS_UNSEEN) continue
      seen = to
      await queue.finish()
      await pacer.checkpoint()
    }
    // Not sooner: an earlier row may lie in a later level.
    const [first] = await queue.read(badRow, new Int32Array(1))
    if (first < MAX_INDEX) return first

    if (kind === 'ic0' && size === 1) queue.launch(module, 'mirror_lower', groupsFor(rows), [rows, ...csr, values])
    for (const { levels, slices, latest } of [lower, upper]) {
      const count = levels.places / SLICE
      fillSlices(queue, pattern, values, slices)
      queue.launch('any', 'find_latest', groupsFor(count), [count, ...slices.arrays.slice(0, 2), latest])
    }
    const { places, rowAt } = upper.levels
    const links = [lower.levels.placeOf, diagonal, values, factor.forwardPlaces, factor.inversePivots]
    queue.launch(module, 'link_sweeps', groupsFor(places), [places, rowAt, ...links])
    return undefined
  })
}

/** z = (LDU)⁻¹r */
export function solveFactor(queue: Queue, factor: GpuFactor, r: bigint, z: bigint): void {
  const { lower, upper, forwardPlaces, inversePivots } = factor
  sweep(queue, factor, lower, [lower.levels.rowAt, null, null, r, lower.solved, null])
  sweep(queue, factor, upper, [forwardPlaces, inversePivots, upper.levels.rowAt, lower.solved, upper.solved, z])
}

/** `vectors` are the TRIANGLE parameters of kernels/sweeps.cl, from `inputAt` on. */
function sweep(queue: Queue, { space, blockSize }: GpuFactor, triangle: Triangle, vectors: readonly Argument[]): void {
  const { levels, slices, solved } = triangle
  const args = [space.length, ...slices.arrays, ...vectors]
  if (queue.driver.canSpin && levels.places < WIDE_LEVEL * levels.count) {
    const spots = blockSize * levels.places
    queue.fill(-1, (VALUE_TYPES[space.type].bytes / 4) * (spots + 1), solved)
    const groups = 1 + groupsFor(Math.min(1, LEVELS_IN_FLIGHT / levels.count) * spots)
    const rows = slices.widest <= SHORT_ROW ? 'short' : slices.widest < SHARED_WIDTH ? 'long' : 'shared'
    queue.launch(slices.module, `sweep_${rows}_rows`, groups, [spots, triangle.latest, ...args])
    return
  }
  for (const { from, to, groups } of planLaunches(levels, blockSize)) {
    queue.launch(slices.module, 'sweep_levels', groups, [levels.starts, from, to, ...args])
  }
}
