// Which rank has which rows: consecutive ones, with about as many entries at each rank.
import type { Communicator } from '../../runtime/communicator.js'

/** Rows are weighed in buckets, so that no rank needs a number for each. These leave an imbalance under 1%. */
const BUCKETS = { least: 1 << 16, perRank: 256 }
/** Block sizes that a cut should respect if it can, the commonest first. */
const LIKELY_BLOCKS = [3, 2, 4, 5, 7]
/** A block size is respected only if that leaves each rank this many places to cut at. */
const LEAST_CHOICE = 64

/** The ranks that share a matrix, and the size of the blocks that no cut may go through. */
export interface Ranks {
  readonly communicator: Communicator
  readonly blockSize: number | 'auto'
}

export class Partition {
  /** Rank r has the rows from `bounds[r]` up to `bounds[r + 1]`. Ranks with none come last. */
  constructor(readonly bounds: readonly number[]) {}

  get rows(): number {
    return this.bounds[this.bounds.length - 1]
  }

  /** How many ranks have rows. */
  get owners(): number {
    return this.bounds.indexOf(this.rows)
  }

  rangeOf(rank: number): [begin: number, end: number] {
    return [this.bounds[rank], this.bounds[rank + 1]]
  }

  ownerOf(row: number): number {
    const { bounds } = this
    let low = 0
    for (let high = bounds.length - 1; high - low > 1; ) {
      const middle = (low + high) >>> 1
      if (bounds[middle] <= row) low = middle
      else high = middle
    }
    return low
  }
}

/** This rank's part of 0…count, if all parts are equal. */
export function evenPart(
  count: number,
  { rank, size }: Pick<Communicator, 'rank' | 'size'>,
): [begin: number, end: number] {
  return [Math.floor((count / size) * rank), rank + 1 === size ? count : Math.floor((count / size) * (rank + 1))]
}

/** Counts the entries that this rank knows of, in any rows. */
export class Census {
  private readonly span: number
  private readonly counts: Float64Array

  constructor(
    private readonly rows: number,
    private readonly ranks: Ranks,
  ) {
    const { size } = ranks.communicator
    const unit = ranks.blockSize === 'auto' ? likelyUnit(rows, size) : ranks.blockSize
    this.span = unit * Math.max(1, Math.floor(rows / unit / Math.max(BUCKETS.least, BUCKETS.perRank * size)))
    this.counts = new Float64Array(Math.ceil(rows / this.span))
  }

  add(row: number, entries: number): void {
    this.counts[Math.floor(row / this.span)] += entries
  }

  /** Adds up all ranks' counts, and cuts where each rank's share is most nearly reached. */
  partition(): Partition {
    const { communicator } = this.ranks
    const counts = communicator.sum(this.counts)
    const owners = Math.min(communicator.size, counts.length)
    const bounds = [0]
    let left = counts.reduce((sum, count) => sum + count, 0)
    for (let bucket = 0, rank = 0; rank + 1 < owners; rank++) {
      // A row that holds more than a share must not starve the ranks after it.
      const share = left / (owners - rank)
      const last = counts.length - (owners - rank - 1)
      let taken = counts[bucket++]
      while (bucket < last && taken + counts[bucket] / 2 < share) taken += counts[bucket++]
      left -= taken
      bounds.push(bucket * this.span)
    }
    while (bounds.length <= communicator.size) bounds.push(this.rows)
    return new Partition(bounds)
  }
}

function likelyUnit(rows: number, ranks: number): number {
  let unit = 1
  for (const size of LIKELY_BLOCKS) {
    let multiple = unit
    while (multiple % size !== 0) multiple += unit
    if (rows % multiple === 0 && rows / multiple >= LEAST_CHOICE * ranks) unit = multiple
  }
  return unit
}

/** Where each of these counts begins if they are laid end to end, and then their sum. */
export function startsOf(counts: ArrayLike<number>): Float64Array {
  const starts = new Float64Array(counts.length + 1)
  for (let at = 0; at < counts.length; at++) starts[at + 1] = starts[at] + counts[at]
  return starts
}
