// Cuts a matrix's rows into stripes, which a pass takes one after another, and a stripe into a part for each thread.
import { placeIn } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'

/** Where threads share a stripe, each gets enough entries to be worth waking. */
const SHARED_ENTRIES = 1 << 18
/** By default a matrix has `count` stripes, unless they would have fewer than `least` or more than `most` entries. */
const STRIPES = { count: 16, least: 250_000, most: 8e6 }

/** Rows or other units `begin`…`end`. */
export type Range = readonly [begin: number, end: number]

/** The entries of a stripe that this many threads share. */
export function stripeEntries(parts: number): number {
  return Math.min(STRIPES.most, SHARED_ENTRIES * parts)
}

/** The bounds that cut some rows into parts with about as many entries each. */
export function cutRows({ rowPtr }: Pick<Sparsity, 'rowPtr'>, [begin, end]: Range, parts: number): number[] {
  const share = (rowPtr[end] - rowPtr[begin]) / parts
  const cutAt = (part: number): number => placeIn(rowPtr, rowPtr[begin] + Math.floor(share * part), begin, end)
  return [...Array.from({ length: parts }, (_, part) => cutAt(part)), end]
}

/** Cuts a matrix into stripes of about this many entries. The ranges count units of `height` rows. */
export function* stripesOf(
  { rows, rowPtr }: Pick<Sparsity, 'rows' | 'rowPtr'>,
  height = 1,
  entries = Math.min(STRIPES.most, Math.max(STRIPES.least, rowPtr[rows] / STRIPES.count)),
): Generator<Range> {
  for (let begin = 0, end = 0; begin < rows; begin = end) {
    end = height * Math.ceil(placeIn(rowPtr, Math.floor(rowPtr[begin] + entries) + 1, begin, rows) / height)
    yield [begin / height, end / height]
  }
}

export function rowsOf([begin, end]: Range, height: number): Range {
  return [height * begin, height * end]
}
