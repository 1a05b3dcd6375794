// The cpu backend's complete factor.
import type { Pacer } from '../../../runtime/pacer.js'
import { type Scope, withScope, withScratch } from '../../../runtime/scope.js'
import { machineMemory } from '../../../sparse/assembly/memory.js'
import type { Fronts } from '../../../sparse/symbolic/fronts.js'
import type { FrontTree } from '../../../sparse/symbolic/supernodes.js'
import {
  type DirectFactor,
  type DirectKernels,
  type DirectSource,
  FORMS,
  type Form,
  pivotLimits,
  sidesOf,
} from '../../direct.js'
import { VALUE_TYPES, type ValueType, valueTypeOf } from '../../handles.js'
import type { CpuVector } from '../heap.js'
import type { Machine } from '../machine.js'
import { eliminate, listEntries } from './factorize.js'
import { MOST_VECTORS, Slot } from './kernels/layout.js'
import { Layout } from './layout.js'
import { Plan } from './plan.js'
import { allocate } from './storage.js'
import { planSweeps } from './sweeps.js'

/**
 * The share of the machine's memory that a factorization may take. The rest is for the matrix, the vectors and the
 * system.
 */
const SHARE_OF_MEMORY = 0.85
/** The heap keeps room for a solver's vectors, and for the lanes and the lists of the factorization itself. */
const SPARE = { vectors: 100, bytes: 2 ** 28 }
/** For a smaller factor, asking for huge pages costs more than it saves. */
const LARGE_BYTES = 3e7

export class CpuDirect implements DirectKernels {
  readonly speed = 1000
  /**
   * A tree is sized several times before it is factored, so its layout is kept. The key is `below`, which its `Fronts`
   * share.
   */
  private readonly layouts = new WeakMap<Int32Array, Layout>()

  constructor(
    private readonly machine: Machine,
    private readonly enqueue: (task: () => void) => void,
  ) {}

  get room(): DirectKernels['room'] {
    return { bytes: SHARE_OF_MEMORY * machineMemory(), owner: 'this machine' }
  }

  async load(): Promise<void> {}

  bytes(tree: FrontTree, form: Form, type: ValueType): number {
    const { factorBytes, updates } = this.layoutOf(tree, form, type)
    return factorBytes + updates.bytes
  }

  factor(scope: Scope, fronts: Fronts, source: DirectSource, type: ValueType, pacer: Pacer): Promise<DirectFactor> {
    return this.factorIn(type, scope, fronts, source, type, pacer) as Promise<DirectFactor>
  }

  factorInSingle(
    scope: Scope,
    fronts: Fronts,
    source: DirectSource,
    type: ValueType,
    pacer: Pacer,
  ): Promise<DirectFactor | undefined> {
    return this.factorIn(valueTypeOf(VALUE_TYPES[type].field, 'single'), scope, fronts, source, type, pacer)
  }

  private factorIn(
    type: ValueType,
    scope: Scope,
    fronts: Fronts,
    source: DirectSource,
    ofVectors: ValueType,
    pacer: Pacer,
  ): Promise<DirectFactor | undefined> {
    const { machine } = this
    const { heap } = machine
    const { bytes } = VALUE_TYPES[ofVectors]
    const { rows, colIdx } = source.staged.host
    const layout = this.layoutOf(fronts, source.form, type)
    const { schedule, offsets, updates, module } = layout
    const spare = SPARE.bytes + bytes * SPARE.vectors * rows + (4 + bytes) * colIdx.length + 8 * fronts.rowsBelow.length

    return withScope(async (scratch) => {
      if (layout.factorBytes > LARGE_BYTES) await heap.useHugePages()
      const { factorAt, updatesAt, pool } = await allocate(machine, { scope, scratch }, layout, spare)
      void pool.startWorkers(schedule.lanes)
      const plan = new Plan(heap, scope, pool, module)
      describe(plan, scope, fronts, source, type)
      plan.slots[Slot.Factor] = factorAt
      plan.put(scope, Slot.FactorAt, offsets)
      plan.addUpdates(scratch, updates, updatesAt)
      await listEntries(plan, scratch, source, type, pacer)
      const needsDouble = (): boolean => type !== ofVectors && plan.slots[Slot.SawTiny] > 0
      await eliminate(plan, fronts, layout, needsDouble, pacer)
      if (needsDouble()) return undefined
      scratch.clear()

      const sweepOne = planSweeps(plan, scope, fronts, layout, type, 1)
      const solve = (r: readonly CpuVector[], z: readonly CpuVector[], definite: boolean): void =>
        withScratch((own) => {
          const most = Math.min(r.length, MOST_VECTORS)
          const sweep = most === 1 ? sweepOne : planSweeps(plan, own, fronts, layout, type, most)
          for (let at = 0; at < r.length; at += most) sweep(r.slice(at, at + most), z.slice(at, at + most), definite)
          // A real vector of odd length is followed by a zero.
          for (const { address } of z) heap.reals(address + bytes * rows, 1, ofVectors)[0] = 0
        })
      return {
        pivots: new Uint8Array(heap.memory.buffer, plan.slots[Slot.Pivots], rows),
        solve: (r: readonly CpuVector[], z: readonly CpuVector[], definite) =>
          this.enqueue(() => solve(r, z, definite)),
      }
    })
  }

  private layoutOf(tree: FrontTree, form: Form, type: ValueType): Layout {
    const [sides, known] = [sidesOf(form), this.layouts.get(tree.below)]
    const layout = known?.type === type && known.sides === sides ? known : new Layout(this.machine, type, tree, sides)
    this.layouts.set(tree.below, layout)
    return layout
  }
}

/** Fills the slots that both the factorization and the sweeps read. */
function describe(plan: Plan, scope: Scope, fronts: Fronts, source: DirectSource, type: ValueType): void {
  const { heap, slots } = plan
  const { form, scale, rows, columns } = source
  const { tiny, vanished, inRoot } = pivotLimits(type, rows.order.length)
  slots[Slot.Form] = FORMS.indexOf(form)
  slots[Slot.Scale] = scale
  slots[Slot.Tiny] = tiny
  slots[Slot.Vanished] = vanished
  slots[Slot.VanishedInRoot] = inRoot
  slots[Slot.Inverses] = heap.allocate(scope, VALUE_TYPES[type].bytes * rows.order.length)
  slots[Slot.Pivots] = heap.allocate(scope, rows.order.length)
  const arrays: [Slot, ArrayBufferView][] = [
    [Slot.FirstColumn, fronts.firstColumn],
    [Slot.RowStart, fronts.rowStart],
    [Slot.RowsBelow, fronts.rowsBelow],
    [Slot.InParent, fronts.inParent],
    [Slot.ChildStart, fronts.childStart],
    [Slot.Children, fronts.children],
    [Slot.RowOrder, rows.order],
    [Slot.RowScale, rows.scale],
    [Slot.ColumnOrder, columns.order],
    [Slot.ColumnScale, columns.scale],
  ]
  for (const [slot, array] of arrays) plan.put(scope, slot, array)
}
