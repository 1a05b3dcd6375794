// How many bytes a factor and its updates take, and where each front has its part of them.
import { withScratch } from '../../../runtime/scope.js'
import type { FrontTree } from '../../../sparse/symbolic/supernodes.js'
import type { ValueType } from '../../handles.js'
import type { Machine } from '../machine.js'
import { type Schedule, scheduleFronts } from './schedule.js'

/** Offsets into one region of `bytes`. It starts with a stack for each lane, and −1 − offset stands for a place on that. */
export interface Updates {
  readonly offsets: Float64Array
  readonly stackBytes: number
  readonly bytes: number
}

export class Layout {
  readonly schedule: Schedule
  /** Where each front starts in the factor, and then the end. */
  readonly offsets: Float64Array
  /** The most rows of a front, with their padding. */
  readonly height: number
  readonly updates: Updates

  constructor(
    private readonly machine: Machine,
    readonly type: ValueType,
    private readonly tree: FrontTree,
    readonly sides: number,
  ) {
    const { heap, threads } = machine
    const { count, firstColumn, below, parent } = tree
    const sized = withScratch((scope) => {
      const sizes = [count + 1, count, 2]
      const results = sizes.map((size) => heap.zeros(scope, 8 * size))
      this.run(
        'sizeFronts',
        sides,
        [firstColumn, below, parent].map((array) => heap.put(scope, array)),
        results,
      )
      return results.map((address, at) => heap.doubles(address, sizes[at]).slice())
    })
    const [offsets, subtree, [work, height]] = sized
    this.offsets = offsets
    this.height = height
    this.schedule = scheduleFronts(parent, subtree, work, threads)
    this.updates = this.placeUpdates(sides, 0)
  }

  /** The WebAssembly module of its value type. */
  get module(): string {
    return `direct-${this.type}`
  }

  get factorBytes(): number {
    return this.offsets[this.tree.count]
  }

  /** Where the updates lie that a forward sweep makes for this many vectors. */
  vectorUpdates(vectors: number): Updates {
    return this.placeUpdates(0, vectors)
  }

  private placeUpdates(sides: number, vectors: number): Updates {
    const { heap } = this.machine
    const { count, below, parent } = this.tree
    const isTop = new Uint8Array(count)
    for (const front of this.schedule.top) isTop[front] = 1
    return withScratch((scope) => {
      const arrays = [below, parent, isTop].map((array) => heap.put(scope, array))
      const [ends, ofChildren, peaks, offsets] = [count, 8 * count, 8 * 6, 8 * count].map((bytes) =>
        heap.zeros(scope, bytes),
      )
      const bytes = this.run('placeUpdates', this.schedule.lanes, arrays, [
        sides,
        vectors,
        ends,
        ofChildren,
        peaks,
        offsets,
      ])
      return { offsets: heap.doubles(offsets, count).slice(), stackBytes: heap.doubles(peaks, 1)[0], bytes }
    })
  }

  private run(
    name: 'sizeFronts' | 'placeUpdates',
    first: number,
    arrays: readonly number[],
    rest: readonly number[],
  ): number {
    const { pool } = this.machine
    return pool.runHere(pool.find(`${this.module}.${name}`), first, this.tree.count, [...arrays, ...rest]) as number
  }
}
