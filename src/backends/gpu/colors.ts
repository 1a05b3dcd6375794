// The order of sparse/orderings/color.ts, found and applied on the device.
import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { VALUE_TYPES, type ValueType } from '../handles.js'
import { moduleOf } from './kernels.js'
import { findDiagonal, labelRows, sortRows } from './levels.js'
import { groupsFor, type Queue } from './queue.js'
import { scan } from './scan.js'
import { PART } from './source.js'
import type { GpuSparsity } from './staged.js'

export interface Coloring {
  readonly colors: bigint
  /** The old row at each new one, and the reverse. */
  readonly order: bigint
  readonly placeOf: bigint
  /** Of the renumbered pattern. */
  readonly rowPtr: bigint
}

/** The pattern must be symmetric. */
export function colorRows(queue: Queue, scope: Scope, pattern: GpuSparsity, pacer: Pacer): Promise<Coloring> {
  const { rows } = pattern
  return withScope(async (scratch) => {
    const lower = { diagonal: findDiagonal(queue, scratch, pattern), part: PART.LOWER, coloring: true }
    const colors = await labelRows(queue, scope, pattern, lower, pacer)
    const { rowAt: order, placeOf } = await sortRows(queue, scope, pattern, colors, 1)
    const rowPtr = queue.allocate(scope, 4 * (rows + 1))
    queue.launch('any', 'measure_in_order', groupsFor(rows), [rows, order, pattern.rowPtr, rowPtr])
    scan(queue, rowPtr, rows)
    return { colors: colors.labels, order, placeOf, rowPtr }
  })
}

/** The renumbered pattern, with the `values` that were on the old one. */
export function inColorOrder<Values extends bigint | null>(
  queue: Queue,
  scope: Scope,
  old: { pattern: GpuSparsity; values: Values },
  coloring: Coloring | undefined,
  type: ValueType,
): { pattern: GpuSparsity; values: Values } {
  if (!coloring) return old
  const { rows, size, entries } = old.pattern
  const { order, placeOf, colors, rowPtr } = coloring
  const colIdx = queue.allocate(scope, 4 * entries)
  const values = (old.values && queue.allocate(scope, VALUE_TYPES[type].bytes * size * size * entries)) as Values
  const arrays = [order, placeOf, colors, old.pattern.rowPtr, old.pattern.colIdx, old.values, rowPtr, colIdx, values]
  queue.launch(moduleOf(type, size), 'copy_in_order', groupsFor(rows), [rows, ...arrays])
  return { pattern: { ...old.pattern, rowPtr, colIdx }, values }
}
