import type { Scope } from '../../runtime/scope.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import type { Argument } from './driver.js'
import { type Module, moduleOf } from './kernels.js'
import { groupsFor, type Queue } from './queue.js'
import { accumulate } from './scan.js'
import { FILL_BATCH, SLICE } from './source.js'
import type { GpuSparsity } from './staged.js'

/** Which entries go where; see SELECTION in kernels/slices.cl. */
export interface Selection {
  readonly places: number
  readonly part: number
  readonly longest: number
  readonly rowAt: bigint | null
  readonly placeOf: bigint | null
  readonly diagonal: bigint | null
}

/** Sliced ELL. */
export interface Slices {
  readonly selection: Selection
  readonly module: Module
  readonly widest: number
  readonly totalWidth: number
  /** Whether any row is longer than the selection allows. */
  readonly leftOut: boolean
  /** The slice starts, columns and values, as kernels take them. */
  readonly arrays: readonly bigint[]
}

function selectionArgs(pattern: GpuSparsity, { places, part, longest, rowAt, diagonal }: Selection): Argument[] {
  return [Math.ceil(places / SLICE), places, part, longest, rowAt, pattern.rowPtr, diagonal]
}

export async function layOutSlices(
  queue: Queue,
  scope: Scope,
  pattern: GpuSparsity,
  selection: Selection,
  type: ValueType,
): Promise<Slices> {
  const count = Math.ceil(selection.places / SLICE)
  const starts = queue.allocate(scope, 4 * (count + 1))
  const extremes = queue.filled(scope, 2, 0)
  queue.launch('any', 'measure_slices', groupsFor(count), [...selectionArgs(pattern, selection), starts, extremes])
  const totalWidth = await accumulate(queue, starts, count)
  const [widest, longestRow] = await queue.read(extremes, new Int32Array(2))

  const entries = totalWidth * SLICE
  const { size } = pattern
  const values = queue.allocate(scope, VALUE_TYPES[type].bytes * size * size * entries)
  const arrays = [starts, queue.allocate(scope, 4 * entries), values]
  const module = moduleOf(type, size)
  return { selection, module, widest, totalWidth, leftOut: longestRow > widest, arrays }
}

/** `values` are on the pattern, and of the slices' type. Raises `latest`, if there is one, to each slice's last column. */
export function fillSlices(
  queue: Queue,
  pattern: GpuSparsity,
  values: bigint,
  slices: Slices,
  latest: bigint | null = null,
): void {
  const { selection, module, arrays, totalWidth } = slices
  const args = [...selectionArgs(pattern, selection), pattern.colIdx, values, selection.placeOf, ...arrays, latest]
  queue.launch(module, 'fill_slices', groupsFor(Math.ceil(totalWidth / FILL_BATCH) * SLICE), args)
}
