// The row that a threshold factorization is eliminating.
import type { Pacer } from '../../runtime/pacer.js'
import { type CsrMatrix, type Field, widthOf } from '../../sparse/types.js'
import { magnitudeAt } from '../../sparse/values.js'
import { TooMuchWork } from '../preconditioner.js'
import type { Thresholds } from './thresholds.js'

/** Multiplications between two chances for the event loop to run. */
const WORK_PER_CHECKPOINT = 4e6

/** A sparse row held in a dense array, with a list of the columns in use. */
export class WorkingRow {
  readonly columns: Int32Array
  count = 0
  /** The multiplications so far. */
  work = 0
  readonly field: Field
  readonly values: Float64Array
  private readonly complex: boolean
  private readonly listed: Uint8Array
  private readonly sizes: Float64Array

  constructor({ rows, field }: CsrMatrix) {
    this.field = field
    this.complex = field === 'complex'
    this.columns = new Int32Array(rows)
    this.values = new Float64Array(widthOf(field) * rows)
    this.listed = new Uint8Array(rows)
    this.sizes = new Float64Array(rows)
  }

  re(column: number): number {
    return this.values[this.complex ? 2 * column : column]
  }

  im(column: number): number {
    return this.complex ? this.values[2 * column + 1] : 0
  }

  size(column: number): number {
    return this.complex ? magnitudeAt(this, column) : Math.abs(this.values[column])
  }

  clear(): void {
    const { columns, listed, values } = this
    for (let at = 0; at < this.count; at++) {
      const column = columns[at]
      listed[column] = 0
      if (this.complex) values[2 * column] = values[2 * column + 1] = 0
      else values[column] = 0
    }
    this.count = 0
  }

  /** Adds `share` of an entry to itself or, if it is zero, that share of `standIn`. */
  shift(column: number, share: number, standIn: number): void {
    const entry = this.size(column) > 0 ? [this.re(column), this.im(column)] : [standIn, 0]
    this.add(Int32Array.of(column), Float64Array.from(entry), 0, 1, share, 0)
  }

  /** Adds re + i·im times the entries `from`…`to` of some rows. Nearly all of a factorization's time is spent here. */
  add(colIdx: Int32Array, entries: Float64Array, from: number, to: number, re: number, im: number): void {
    const { columns, listed, values, complex } = this
    let { count } = this
    for (let k = from; k < to; k++) {
      const column = colIdx[k]
      if (listed[column] === 0) {
        listed[column] = 1
        columns[count++] = column
      }
      if (complex) {
        values[2 * column] += re * entries[2 * k] - im * entries[2 * k + 1]
        values[2 * column + 1] += re * entries[2 * k + 1] + im * entries[2 * k]
      } else {
        values[column] += re * entries[k]
      }
    }
    this.count = count
    this.work += to - from + 1
  }

  /** Keeps the `most` largest of the first `count` columns of a list, in their order, and returns how many that is. */
  keepLargest(list: Int32Array, count: number, most: number): number {
    if (count <= most) return count
    if (most <= 0) return 0
    const sizes = this.sizes.subarray(0, count)
    for (let at = 0; at < count; at++) sizes[at] = this.size(list[at])
    const least = sizes.sort()[count - most]
    let ties = sizes.lastIndexOf(least) + 1 - (count - most)
    let kept = 0
    for (let at = 0; at < count; at++) {
      const size = this.size(list[at])
      if (size > least || (size === least && ties-- > 0)) list[kept++] = list[at]
    }
    return kept
  }

  /** Calls `step` until it returns false, and yields to the event loop as the work adds up. */
  async repeat(pacer: Pacer, { mostWork = Number.POSITIVE_INFINITY }: Thresholds, step: () => boolean): Promise<void> {
    const stretch = (until: number): boolean => {
      while (this.work < until) if (!step()) return false
      return true
    }
    while (stretch(this.work + WORK_PER_CHECKPOINT)) {
      if (this.work > mostWork) throw new TooMuchWork()
      await pacer.checkpoint()
    }
  }
}
