// Whether a square matrix looks like one half of a symmetric one: a triangle, or a block triangle.
import { ALONE, anywhere, type Communicator, total } from '../runtime/communicator.js'
import type { Pacer } from '../runtime/pacer.js'
import { MIRROR_SIGNS } from './assembly/scatter.js'
import { locate, seek } from './search.js'
import { type CsrMatrix, type Mirror, widthOf } from './types.js'
import { magnitudeAt } from './values.js'

/** Blocks up to a shell's unknowns at one node count even if their zeros were dropped. Larger ones must be whole. */
const NODE_UNKNOWNS = 6
/** Mirrored entries may differ by this share of their row's largest in the block: a single's rounding. */
const ROUNDING = 1e-6

export type Triangle = 'lower' | 'upper'

export interface Half {
  readonly side: Triangle
  /** The size of the diagonal blocks, which have both their triangles. 1 for a plain triangle. */
  readonly blockSize: number
}

/** A matrix, or one rank's rows of it. */
type Rows = CsrMatrix & { readonly firstRow?: number }

/**
 * The side on which all nonzeros outside the diagonal blocks lie, if those blocks have one of these symmetries.
 * Stored zeros do not count, and a block diagonal matrix is no half.
 */
export async function findHalf(
  matrix: Rows,
  mirrors: readonly Mirror[],
  pacer: Pacer,
  communicator = ALONE,
): Promise<Half | undefined> {
  for (const blockSize of properDivisors(matrix.cols)) {
    await pacer.checkpoint()
    const [side, other] = (['lower', 'upper'] as const).filter((each) =>
      anywhere(communicator, leavesBlocks(matrix, blockSize, each)),
    )
    if (!side) return undefined
    if (other || (blockSize > NODE_UNKNOWNS && !hasWholeBlocks(matrix, blockSize, communicator))) continue
    if (blockSize === 1 || mirrors.some((mirror) => blocksHave(mirror, matrix, blockSize, communicator)))
      return { side, blockSize }
  }
  return undefined
}

function properDivisors(number: number): number[] {
  const small = Array.from({ length: Math.sqrt(number) }, (_, at) => at + 1).filter((each) => number % each === 0)
  return [...new Set([...small, ...small.map((each) => number / each).reverse()])].slice(0, -1)
}

/** The positions of a row's entries in its diagonal block. */
function inBlock(matrix: Rows, row: number, size: number): [begin: number, end: number] {
  const left = size * Math.floor((row + (matrix.firstRow ?? 0)) / size)
  return [seek(matrix, row, left), seek(matrix, row, left + size)]
}

function leavesBlocks(matrix: Rows, size: number, side: Triangle): boolean {
  const { rows, rowPtr } = matrix
  for (let row = 0; row < rows; row++) {
    const [begin, end] = inBlock(matrix, row, size)
    const [from, to] = side === 'lower' ? [rowPtr[row], begin] : [end, rowPtr[row + 1]]
    for (let k = from; k < to; k++) if (magnitudeAt(matrix, k) > 0) return true
  }
  return false
}

function hasWholeBlocks(matrix: Rows, size: number, communicator: Communicator): boolean {
  let stored = 0
  for (let row = 0; row < matrix.rows; row++) {
    const [begin, end] = inBlock(matrix, row, size)
    stored += end - begin
  }
  return total(communicator, stored) === size * matrix.cols
}

function blocksHave(mirror: Mirror, matrix: Rows, size: number, communicator: Communicator): boolean {
  const { rows, firstRow = 0, colIdx, values } = matrix
  const width = widthOf(matrix.field)
  const partsAt = (k: number): number[] => (k < 0 ? [] : [...values.subarray(width * k, width * (k + 1))])
  const isOwn = (row: number): boolean => row >= firstRow && row < firstRow + rows

  // A block may lie across two ranks.
  const lent: [string, number[]][] = []
  for (let row = 0; row < rows; row++) {
    const [begin, end] = inBlock(matrix, row, size)
    for (let k = begin; k < end; k++) if (!isOwn(colIdx[k])) lent.push([`${firstRow + row} ${colIdx[k]}`, partsAt(k)])
  }
  const borrowed = new Map(communicator.gather(lent).flat())
  const entryAt = (row: number, column: number): number[] =>
    isOwn(row) ? partsAt(locate(matrix, row - firstRow, column)) : (borrowed.get(`${row} ${column}`) ?? [])

  let differs = false
  for (let row = 0; row < rows && !differs; row++) {
    const [begin, end] = inBlock(matrix, row, size)
    const largest = values
      .subarray(width * begin, width * end)
      .reduce((most, part) => Math.max(most, Math.abs(part)), 0)
    for (let k = begin; k < end; k++) {
      const image = entryAt(colIdx[k], firstRow + row)
      const gaps = partsAt(k).map((part, at) => Math.abs(part - MIRROR_SIGNS[mirror][at] * (image[at] ?? 0)))
      differs ||= Math.max(...gaps) > ROUNDING * largest
    }
  }
  return !anywhere(communicator, differs)
}
