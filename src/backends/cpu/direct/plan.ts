// A factorization as its kernels see it, and the calls that share its work among lanes.
import type { Pool } from '../../../runtime/pool.js'
import type { Scope } from '../../../runtime/scope.js'
import { CACHE_LINE, type Heap, wholeLines } from '../heap.js'
import { LANE_BYTES, NEXT_TASK, SIGNAL_COUNT, Slot } from './kernels/layout.js'
import type { Updates } from './layout.js'

/** The exports of kernels/index.ts that take a plan. */
type KernelName = 'invertOrder' | 'listEntries' | 'sumCounts' | 'runJobs' | 'runPhase' | 'countTasks' | 'sweep'

export class Plan {
  readonly address: number
  readonly slots: Float64Array
  readonly signals: Int32Array

  constructor(
    readonly heap: Heap,
    scope: Scope,
    readonly pool: Pool,
    private readonly module: string,
  ) {
    this.address = heap.zeros(scope, 8 * Slot.COUNT)
    this.slots = heap.doubles(this.address, Slot.COUNT)
    this.signals = heap.integers(heap.zeros(scope, 4 * SIGNAL_COUNT), SIGNAL_COUNT)
  }

  /** A copy whose slots can be changed without affecting this plan. */
  copy(scope: Scope): Plan {
    const copy = new Plan(this.heap, scope, this.pool, this.module)
    copy.slots.set(this.slots)
    return copy
  }

  put(scope: Scope, slot: Slot, array: ArrayBufferView): void {
    this.slots[slot] = this.heap.put(scope, array)
  }

  /** Gives each lane its memory, with `ownBytes` beyond the fixed part, and returns where each starts. */
  addLanes(scope: Scope, lanes: number, ownBytes: number): number[] {
    const bytes = LANE_BYTES + wholeLines(ownBytes)
    const first = this.heap.allocate(scope, lanes * bytes)
    this.slots[Slot.Lanes] = first
    this.slots[Slot.LaneBytes] = bytes
    const starts = Array.from({ length: lanes }, (_, lane) => first + lane * bytes)
    for (const start of starts) this.heap.clear(start, CACHE_LINE)
    return starts
  }

  addUpdates(scope: Scope, { offsets, stackBytes }: Updates, address: number): void {
    this.slots[Slot.Updates] = address
    this.slots[Slot.StackBytes] = stackBytes
    this.put(scope, Slot.UpdateAt, offsets)
  }

  runHere(name: KernelName, begin: number, end: number, args: readonly number[]): number {
    return this.pool.runHere(this.pool.find(`${this.module}.${name}`), begin, end, [this.address, ...args]) as number
  }

  /** Starts on a new list of tasks. */
  rewind(): void {
    this.signals[NEXT_TASK] = 0
  }

  /** Has lanes claim tasks, from where the list stands up to `count`. */
  share(name: KernelName, lanes: number, count: number, args: readonly number[]): void {
    const bounds = new Array<number>(lanes + 1).fill(count)
    this.pool.run(this.pool.find(`${this.module}.${name}`), bounds, [this.address, this.signals.byteOffset, ...args])
  }
}
