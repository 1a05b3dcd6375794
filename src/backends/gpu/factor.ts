import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { type FactorKind, pivotThreshold, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import { type Coloring, colorRows, inColorOrder } from './colors.js'
import { double } from './driver.js'
import { findDiagonal, isSymmetric, type Labels, labelRows, planLaunches, sortRows } from './levels.js'
import { groupsFor, type Queue } from './queue.js'
import { fillSlices, layOutSlices } from './slices.js'
import { PART, SHORT_ROW, SLICE } from './source.js'
import { type GpuCsr, scaledValues, stagePattern } from './staged.js'
import { chooseSweeps, type SweptFactor, type Triangle } from './sweeps.js'

/** The host looks in this often while factoring, to notice an interruption. */
const LEVELS_UNSEEN = 128

export interface GpuFactor extends SweptFactor {
  readonly coloring: Coloring | undefined
  /** Each row's diagonal entry, as a position in the pattern. */
  readonly diagonal: bigint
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
    const given = stagePattern(queue, scratch, source)
    const coloring = source.colored ? await colorRows(queue, scope, given, pacer) : undefined
    const { pattern } = inColorOrder(queue, scratch, { pattern: given, values: null }, coloring, type)
    const { rows, size } = pattern
    const { bytes } = VALUE_TYPES[type]
    const diagonal = findDiagonal(queue, scope, pattern)

    const triangle = async (part: number, labels: Labels): Promise<Triangle> => {
      const levels = await sortRows(queue, scope, pattern, labels, queue.driver.lockstep)
      const { places, rowAt, placeOf } = levels
      const selection = { places, part, longest: rows, rowAt, placeOf, diagonal }
      const slices = await layOutSlices(queue, scope, pattern, selection, type)
      const ownRows = coloring ? queue.allocate(scope, 4 * places) : rowAt
      if (coloring) queue.launch('any', 'restore_rows', groupsFor(places), [places, coloring.order, rowAt, ownRows])
      const latest = queue.filled(scope, places / SLICE, -1)
      return { levels, slices, ownRows, latest, solved: queue.allocate(scope, bytes * (size * places + 1)) }
    }
    const levelsOf = (part: number): Promise<Labels> => labelRows(queue, scratch, pattern, { diagonal, part }, pacer)
    const forward = await levelsOf(PART.LOWER)
    const lower = await triangle(PART.LOWER, forward)
    const symmetric = kind === 'ic0' || (await isSymmetric(queue, pattern))
    if (symmetric) queue.launch('any', 'reverse_levels', groupsFor(rows), [rows, forward.count, forward.labels])
    const upper = await triangle(PART.UPPER, symmetric ? forward : await levelsOf(PART.UPPER))
    return {
      ...{ kind, space: { length: source.staged.host.rows, type }, blockSize: size },
      ...{ lower, upper, coloring, diagonal, spins: false },
      forwardPlaces: queue.allocate(scope, 4 * upper.levels.places),
      inversePivots: queue.allocate(scope, bytes * size * size * upper.levels.places),
    }
  })
}

export function factorize(
  queue: Queue,
  source: Source<GpuCsr>,
  shift: number,
  factor: GpuFactor,
  pacer: Pacer,
): Promise<number | undefined> {
  const { kind, space, lower, upper, coloring, diagonal } = factor
  const { module } = lower.slices
  return withScope(async (scratch) => {
    const given = stagePattern(queue, scratch, source)
    const unordered = { pattern: given, values: scaledValues(queue, scratch, source, given, space.type) }
    const { pattern, values } = inColorOrder(queue, scratch, unordered, coloring, space.type)
    const { rows, size } = pattern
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
    if (first < MAX_INDEX) {
      const at = Math.floor(first / size)
      const [row] = coloring ? await queue.read(coloring.order, new Int32Array(1), 4 * at) : [at]
      return size * row + (first % size)
    }

    if (kind === 'ic0' && size === 1) queue.launch(module, 'mirror_lower', groupsFor(rows), [rows, ...csr, values])
    for (const { slices, latest } of [lower, upper]) fillSlices(queue, pattern, values, slices, latest)
    const { places, rowAt } = upper.levels
    const links = [lower.levels.placeOf, diagonal, values, factor.forwardPlaces, factor.inversePivots]
    queue.launch(module, 'link_sweeps', groupsFor(places), [places, rowAt, ...links])
    await chooseSweeps(queue, factor)
    return undefined
  })
}
