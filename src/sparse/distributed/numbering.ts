// A rank's own numbers for its indices and its ghosts. They ascend as those of the whole do, so rows stay sorted.
import { inRuns } from '../rearrange.js'
import { placeIn } from '../search.js'
import type { Sparsity } from '../types.js'

type Range = readonly [begin: number, end: number]

export class Numbering {
  /** The ghosts that come before the rank's own indices. */
  readonly below: number
  readonly count: number
  readonly length: number

  /** `own` and `ghosts` are indices of the whole. */
  constructor(
    readonly own: Range,
    readonly ghosts: Int32Array,
  ) {
    this.below = placeIn(ghosts, own[0])
    this.count = own[1] - own[0]
    this.length = this.count + ghosts.length
  }

  /** −1 for an index that has no number here. */
  localOf(index: number): number {
    const { own, ghosts, below } = this
    if (index >= own[0] && index < own[1]) return index - own[0] + below
    const place = placeIn(ghosts, index)
    if (place === ghosts.length || ghosts[place] !== index) return -1
    return place < below ? place : place + this.count
  }

  /** `localOf`, in place. */
  toLocal(indices: Int32Array): void {
    const { own, below } = this
    const [begin, end] = own
    for (let at = 0; at < indices.length; at++) {
      const index = indices[at]
      indices[at] = index >= begin && index < end ? index - begin + below : this.localOf(index)
    }
  }

  /** The reverse of `toLocal`. */
  toWhole(indices: Int32Array): void {
    const { own, ghosts, below, count } = this
    const [first] = own
    for (let at = 0; at < indices.length; at++) {
      const local = indices[at]
      if (local >= below && local < below + count) indices[at] = local - below + first
      else indices[at] = ghosts[local < below ? local : local - count]
    }
  }

  /** One table of the rank's own rows and those of its ghosts, with `width` numbers to a row. */
  join<Table extends Int32Array | Float64Array>(own: Table, ghosts: Table, width = 1): Table {
    const joined = new (own instanceof Int32Array ? Int32Array : Float64Array)(own.length + ghosts.length)
    const cut = width * this.below
    joined.set(ghosts.subarray(0, cut))
    joined.set(own, cut)
    joined.set(ghosts.subarray(cut), cut + own.length)
    return joined as Table
  }
}

/** The columns outside a range in which these matrices have entries, ascending, in whole runs of `size`. */
export function columnsOutside(matrices: readonly Sparsity[], [begin, end]: Range, size: number, more?: Int32Array) {
  const runs = new Set<number>(more?.map((column) => column / size))
  for (const matrix of matrices) addOutside(matrix, begin, end, size, runs)
  return inRuns(Int32Array.from(runs).sort(), size)
}

function addOutside({ rows, rowPtr, colIdx }: Sparsity, begin: number, end: number, size: number, runs: Set<number>) {
  for (let row = 0; row < rows; row++) {
    const first = rowPtr[row]
    const last = rowPtr[row + 1]
    for (let k = first; k < last && colIdx[k] < begin; k++) runs.add((colIdx[k] / size) | 0)
    for (let k = last - 1; k >= first && colIdx[k] >= end; k--) runs.add((colIdx[k] / size) | 0)
  }
}
