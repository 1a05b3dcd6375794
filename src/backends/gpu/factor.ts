import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { type Factor, type FactorKind, pivotThreshold, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import { type Argument, double } from './driver.js'
import { findLevels, type Levels } from './levels.js'
import { groupsFor, type Queue } from './queue.js'
import { fillSlices, layOutSlices, type Slices } from './slices.js'
import { PART, SHORT_ROW } from './source.js'
import { type GpuCsr, scaledValues } from './staged.js'

/** The host looks in this often while factoring, to notice an interruption. */
const LEVELS_UNSEEN = 128
/** How many levels' worth of threads spin at once: enough to load ahead, and few enough not to crowd the cache. */
const LEVELS_IN_FLIGHT = 8

interface Triangle {
  readonly levels: Levels
  readonly slices: Slices
  /** The unknowns in level order, and one more value's room for the ticket counter. */
  readonly solved: bigint
}

export interface GpuFactor extends Factor {
  readonly lower: Triangle
  readonly upper: Triangle
  /** Each row's diagonal entry, as a position in the pattern. */
  readonly diagonal: bigint
  /** By place of U: the row's place in L, and its D⁻¹. */
  readonly forwardPlaces: bigint
  readonly inversePivots: bigint
}

export async function analyseFactor(
  queue: Queue,
  scope: Scope,
  staged: GpuCsr,
  kind: FactorKind,
  type: ValueType,
  pacer: Pacer,
): Promise<GpuFactor> {
  const { rows } = staged.host
  const { bytes } = VALUE_TYPES[type]
  const diagonal = queue.allocate(scope, 4 * rows)
  queue.launch('any', 'find_diagonal', groupsFor(rows), [rows, staged.rowPtr, staged.colIdx, diagonal])

  const triangle = async (part: number): Promise<Triangle> => {
    const levels = await findLevels(queue, scope, staged, diagonal, part, pacer)
    const { places, rowAt, placeOf } = levels
    const slices = await layOutSlices(
      queue,
      scope,
      staged,
      { places, part, longest: rows, rowAt, placeOf, diagonal },
      type,
    )
    return { levels, slices, solved: queue.allocate(scope, bytes * (places + 1)) }
  }
  const lower = await triangle(PART.LOWER)
  const upper = await triangle(PART.UPPER)
  const forwardPlaces = queue.allocate(scope, 4 * upper.levels.places)
  const inversePivots = queue.allocate(scope, bytes * upper.levels.places)
  return { kind, space: { length: rows, type }, lower, upper, diagonal, forwardPlaces, inversePivots }
}

export function factorize(
  queue: Queue,
  source: Source<GpuCsr>,
  shift: number,
  factor: GpuFactor,
  pacer: Pacer,
): Promise<number | undefined> {
  const { staged } = source
  const { kind, lower, upper, diagonal } = factor
  const { length: rows, type } = factor.space
  return withScope(async (scratch) => {
    const values = scaledValues(queue, scratch, source, type)
    const badRow = queue.filled(scratch, 1, MAX_INDEX)
    const pattern = [staged.rowPtr, staged.colIdx, diagonal]
    const args = [Number(kind === 'ic0'), lower.levels.rowAt, ...pattern, double(shift), double(pivotThreshold(type))]
    let seen = 0
    for (const { from, to, groups } of lower.levels.launches) {
      queue.launch(type, 'factor_levels', groups, [lower.levels.starts, from, to, ...args, values, badRow])
      if (to - seen < LEVELS_UNSEEN) continue
      seen = to
      await queue.read(badRow, new Int32Array(1))
      await pacer.checkpoint()
    }
    // Not sooner: an earlier row may lie in a later level.
    const [first] = await queue.read(badRow, new Int32Array(1))
    if (first < rows) return first

    if (kind === 'ic0') queue.launch(type, 'mirror_lower', groupsFor(rows), [rows, ...pattern, values])
    fillSlices(queue, staged, values, lower.slices)
    fillSlices(queue, staged, values, upper.slices)
    const { places, rowAt } = upper.levels
    const links = [factor.forwardPlaces, factor.inversePivots]
    queue.launch(type, 'link_sweeps', groupsFor(places), [
      places,
      rowAt,
      lower.levels.placeOf,
      diagonal,
      values,
      ...links,
    ])
    return undefined
  })
}

/** z = (LDU)⁻¹r */
export function solveFactor(queue: Queue, factor: GpuFactor, r: bigint, z: bigint): void {
  const { lower, upper, forwardPlaces, inversePivots } = factor
  sweep(queue, lower, [lower.levels.rowAt, null, null, r, lower.solved, null])
  sweep(queue, upper, [forwardPlaces, inversePivots, upper.levels.rowAt, lower.solved, upper.solved, z])
}

/** `vectors` are the TRIANGLE parameters of kernels/sweeps.cl, from `inputAt` on. */
function sweep(queue: Queue, { levels, slices, solved }: Triangle, vectors: readonly Argument[]): void {
  const { type } = slices
  const triangle = [...slices.arrays, ...vectors]
  if (queue.driver.canSpin) {
    queue.fill(-1, (VALUE_TYPES[type].bytes / 4) * (levels.places + 1), solved)
    const groups = 1 + groupsFor(Math.min(1, LEVELS_IN_FLIGHT / levels.count) * levels.places)
    const kernel = slices.widest <= SHORT_ROW ? 'sweep_short_rows' : 'sweep_long_rows'
    queue.launch(type, kernel, groups, [levels.places, ...triangle])
    return
  }
  for (const { from, to, groups } of levels.launches) {
    queue.launch(type, 'sweep_levels', groups, [levels.starts, from, to, ...triangle])
  }
}
