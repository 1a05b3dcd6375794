import type { Scope } from '../../runtime/scope.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import type { Argument } from './driver.js'
import { groupsFor, type Queue } from './queue.js'
import { SLICE } from './source.js'
import { accumulate, type GpuCsr } from './staged.js'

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
  readonly type: ValueType
  readonly widest: number
  readonly totalWidth: number
  /** The slice starts, columns and values, as kernels take them. */
  readonly arrays: readonly bigint[]
}

function selectionArgs(staged: GpuCsr, { places, part, longest, rowAt, diagonal }: Selection): Argument[] {
  return [Math.ceil(places / SLICE), places, part, longest, rowAt, staged.rowPtr, diagonal]
}

export async function layOutSlices(
  queue: Queue,
  scope: Scope,
  staged: GpuCsr,
  selection: Selection,
  type: ValueType,
): Promise<Slices> {
  const count = Math.ceil(selection.places / SLICE)
  const starts = queue.allocate(scope, 4 * (count + 1))
  queue.launch('any', 'measure_slices', groupsFor(count), [...selectionArgs(staged, selection), starts])
  const offsets = await accumulate(queue, starts, count)
  let widest = 0
  for (let slice = 0; slice < count; slice++) widest = Math.max(widest, offsets[slice + 1] - offsets[slice])

  const entries = offsets[count] * SLICE
  const arrays = [starts, queue.allocate(scope, 4 * entries), queue.allocate(scope, VALUE_TYPES[type].bytes * entries)]
  return { selection, type, widest, totalWidth: offsets[count], arrays }
}

/** `values` are on the staged pattern, and of the slices' type. */
export function fillSlices(queue: Queue, staged: GpuCsr, values: bigint, { selection, type, arrays }: Slices): void {
  const args = [...selectionArgs(staged, selection), staged.colIdx, values, selection.placeOf, ...arrays]
  queue.launch(type, 'fill_slices', groupsFor(selection.places), args)
}
