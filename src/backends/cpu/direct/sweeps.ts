// Solves with a complete factor. Threads share the subtrees, and then the fronts of each level above them.
import type { Scope } from '../../../runtime/scope.js'
import type { FrontTree } from '../../../sparse/symbolic/supernodes.js'
import { VALUE_TYPES, type ValueType } from '../../handles.js'
import type { CpuVector } from '../heap.js'
import type { Layout } from './layout.js'
import type { Plan } from './plan.js'
import { stagesOf } from './schedule.js'

export type Sweeps = (r: readonly CpuVector[], z: readonly CpuVector[], definite: boolean) => void

/** Prepares the forward and backward sweeps for up to `count` vectors at once. */
export function planSweeps(
  factored: Plan,
  scope: Scope,
  tree: FrontTree,
  layout: Layout,
  type: ValueType,
  count: number,
): Sweeps {
  const plan = factored.copy(scope)
  const { heap } = plan
  const { bytes } = VALUE_TYPES[type]
  const { schedule, height } = layout
  plan.addLanes(scope, schedule.lanes, bytes * height * count)
  const updates = layout.vectorUpdates(count)
  plan.addUpdates(scope, updates, heap.allocate(scope, updates.bytes))
  const byPlace = Array.from({ length: count }, () => heap.allocate(scope, bytes * tree.order.length))
  const table = heap.integers(heap.allocate(scope, 4 * 3 * count), 3 * count)
  const stages = stagesOf(schedule, tree.parent)
  const ranges = heap.put(scope, Int32Array.from(stages.flat(2)))

  return (r, z, definite) => {
    table.set(r.flatMap(({ address }, at) => [address, z[at].address, byPlace[at]]))
    const run = (first: number, { length }: readonly unknown[], forwards: boolean): void => {
      const flags = [forwards, definite, r[0].space.type !== type].map(Number)
      const args = [ranges + 8 * first, table.byteOffset, r.length, ...flags]
      plan.rewind()
      if (length > 0) plan.share('sweep', Math.min(schedule.lanes, length), length, args)
    }
    let first = 0
    for (const stage of stages) {
      run(first, stage, true)
      first += stage.length
    }
    for (const stage of stages.toReversed()) {
      first -= stage.length
      run(first, stage, false)
    }
  }
}
