import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScratch } from '../../runtime/scope.js'
import { widthOf } from '../../sparse/types.js'
import { patternOf, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import type { Heap } from './heap.js'
import type { KernelName, Machine } from './machine.js'
import { shareRows, type WindowWork } from './window.js'

/** The pieces of a row, to be added together. The middle three lie in the diagonal part that the row belongs to. */
export const PIECES = { before: 1, lower: 2, diagonal: 4, upper: 8, after: 16, all: 31 }

/** Which entries or blocks of every row are wanted. */
export interface Selection {
  readonly pieces: number
  /** Where the diagonal parts begin and end. Without them the whole matrix is one. */
  readonly parts?: readonly number[]
  /** Whether the last row is stored first; see `rowBegin` in kernels/memory.ts. */
  readonly reversed?: boolean
}

/** A selection as CSR arrays on the heap. */
export interface Rows extends Selection {
  readonly count: number
  readonly starts: number
  readonly columns: number
  readonly values: number
  /** Two bytes for each row, which `rearrangeRows` in layouts.ts fills. */
  readonly codes: number
}

export function rowBegins(heap: Heap, { starts, reversed }: Rows, rows: number): Int32Array {
  return heap.integers(reversed ? starts + 4 : starts, rows)
}

export function rowEnds(heap: Heap, { starts, reversed }: Rows, rows: number): Int32Array {
  return heap.integers(reversed ? starts : starts + 4, rows)
}

/** Brings selections of a source to the heap, scaled and rounded to `type`. One pass over it serves them all. */
export class RowCopier {
  private readonly heap: Heap
  private readonly blockBytes: number

  constructor(
    private readonly machine: Machine,
    private readonly source: Source,
    private readonly type: ValueType,
    private readonly pacer: Pacer,
  ) {
    this.heap = machine.heap
    this.blockBytes = VALUE_TYPES[type].bytes * patternOf(source).size ** 2
  }

  /** Makes room for the selections, and writes their row starts. */
  async layOut(scope: Scope, selections: readonly Selection[]): Promise<Rows[]> {
    const { heap } = this
    const pattern = patternOf(this.source)
    const { rows } = pattern
    const tallies = selections.map((selection) => {
      const starts = heap.allocate(scope, 4 * (rows + 1))
      heap.clear(starts, 4)
      return { ...selection, reversed: false, count: 0, starts, columns: 0, values: 0, codes: 0 }
    })
    const hostStarts = pattern.rowPtr.length > rows + 1 ? pattern.rowPtr.subarray(0, rows + 1) : pattern.rowPtr
    for (const { pieces, starts } of tallies) if (pieces === PIECES.all) this.machine.write(starts, hostStarts)
    const partial = tallies.filter(({ pieces }) => pieces !== PIECES.all)
    if (partial.length > 0) await shareRows(this.machine, pattern, this.pacer, this.copying(partial))
    for (const { starts } of partial) this.run('sumLengths', [0, rows], [starts])
    return tallies.map(({ starts }, index) => {
      const count = heap.integers(starts, rows + 1)[rows]
      if (selections[index].reversed) this.run('reverseStarts', [0, rows + 1], [starts, count])
      const [columns, values] = [4, this.blockBytes].map((bytes) => heap.allocate(scope, bytes * count))
      return { ...selections[index], count, starts, columns, values, codes: heap.allocate(scope, 2 * rows) }
    })
  }

  /** Writes the columns and values and, if there is an address for it, the diagonal: zero where it is not stored. */
  async fill(targets: readonly Rows[], diagonal?: number): Promise<void> {
    const { staged, scale, blocks } = this.source
    if (blocks) return this.fillBlocks(targets, diagonal)
    const copy = this.copying(targets)
    await shareRows(this.machine, staged.host, this.pacer, (bounds, arrays) => {
      copy(bounds, arrays)
      if (diagonal) this.run('copyDiagonal', bounds, [...arrays, scale, diagonal])
    })
  }

  private async fillBlocks(targets: readonly Rows[], diagonal?: number): Promise<void> {
    const { machine, heap, pacer, source, type, blockBytes } = this
    const { host } = source.staged
    const pattern = patternOf(source)
    const { size, rows } = pattern
    await shareRows(machine, pattern, pacer, this.copying(targets.map((target) => ({ ...target, values: 0 }))))

    const all = diagonal
      ? [...targets, { reversed: false, count: rows, starts: 0, columns: 0, values: diagonal }]
      : targets
    for (const { values, count } of all) {
      await pacer.inSlices(count, (begin, end) =>
        machine.clear(values + blockBytes * begin, blockBytes * (end - begin)),
      )
      heap.clear(values + blockBytes * count, VALUE_TYPES[type].bytes) // Kernels load one value past the last block.
    }
    await shareRows(machine, host, pacer, (bounds, arrays) => {
      for (const { reversed, starts, columns, values } of all) {
        this.run('copyBlocks', bounds, [...arrays, source.scale, size, Number(!reversed), starts, columns, values])
      }
    })
    if (!diagonal) return
    // Where the last block overhangs the matrix, its diagonal has ones.
    const reals = heap.reals(diagonal, size * size * rows, type)
    for (let row = host.rows; row < size * rows; row++) reals[widthOf(host.field) * (size * row + (row % size))] = 1
  }

  private copying(targets: readonly Rows[]): WindowWork {
    const { rows, cols } = patternOf(this.source)
    return (bounds, arrays) =>
      withScratch((scratch) => {
        for (const { pieces, parts = [0, Math.max(rows, cols)], reversed, starts, columns, values } of targets) {
          const cuts = this.heap.put(scratch, Int32Array.from(parts))
          const args = [...arrays, this.source.scale, pieces, cuts, Number(!reversed), starts, columns, values]
          this.run('copyRows', bounds, args)
        }
      })
  }

  private run(name: KernelName, bounds: readonly number[], args: readonly number[]): void {
    this.machine.pool.run(this.machine.kernel(this.type, name), bounds, args)
  }
}
