// A matrix seen as square blocks. Where their size does not divide the matrix's, the last ones overhang it.
import type { Pacer } from '../runtime/pacer.js'
import { identityOrder } from './rearrange.js'
import type { Sparsity } from './types.js'

export const MAX_BLOCK_SIZE = 16

/** Entries that are looked at to judge one block size. */
const SAMPLE = 100_000
/** Block rows that are looked at first. If they are less full than this, the sample is not worth taking. */
const FIRST_SAMPLES = [
  { rows: 16, leastFull: 0.3 },
  { rows: 100, leastFull: 0.55 },
]
/** Blocks must be at least this full: their zeros cost time, though they also let a factor keep more. */
const LEAST_FULL = 0.6

/** Which blocks are stored. Its rows and columns count blocks. */
export interface BlockPattern extends Sparsity {
  readonly size: number
}

/** Lists the blocks that one block row has entries in. */
class BlockRows {
  readonly rows: number
  readonly cols: number
  /** For each block column, 1 + the last block row that had it. */
  private readonly seenIn: Int32Array

  constructor(
    private readonly matrix: Sparsity,
    private readonly size: number,
    private readonly withDiagonal: boolean,
  ) {
    this.rows = Math.ceil(matrix.rows / size)
    this.cols = Math.ceil(matrix.cols / size)
    this.seenIn = new Int32Array(this.cols)
  }

  /** Writes the block columns from `at` on, ascending, and returns where they end. */
  list(blockRow: number, columns: Int32Array, at: number): number {
    const { matrix, size, seenIn } = this
    const { rows, rowPtr, colIdx } = matrix
    const top = size * blockRow
    let end = at
    for (let row = top; row < Math.min(rows, top + size); row++) {
      if (row > top && repeatsRowAbove(matrix, row)) continue
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        const block = (colIdx[k] / size) | 0
        if (seenIn[block] === blockRow + 1) continue
        seenIn[block] = blockRow + 1
        columns[end++] = block
      }
    }
    if (this.withDiagonal && seenIn[blockRow] !== blockRow + 1) columns[end++] = blockRow
    let sorted = true
    for (let k = at + 1; k < end && sorted; k++) sorted = columns[k - 1] < columns[k]
    if (!sorted) columns.subarray(at, end).sort()
    return end
  }
}

function repeatsRowAbove({ rowPtr, colIdx }: Sparsity, row: number): boolean {
  const from = rowPtr[row]
  const to = rowPtr[row + 1]
  const length = to - from
  if (from - rowPtr[row - 1] !== length) return false
  for (let k = from; k < to; k++) if (colIdx[k] !== colIdx[k - length]) return false
  return true
}

/** The blocks that hold a stored entry and, `withDiagonal`, all the diagonal ones. */
export async function blockPattern(
  matrix: Sparsity,
  size: number,
  pacer: Pacer,
  withDiagonal = matrix.rows === matrix.cols,
): Promise<BlockPattern> {
  const blockRows = new BlockRows(matrix, size, withDiagonal)
  const { rows, cols } = blockRows
  const rowPtr = new Int32Array(rows + 1)
  // Room for the worst case, of which only the pages in use are ever touched.
  const room = new Int32Array(matrix.colIdx.length + rows)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) rowPtr[row + 1] = blockRows.list(row, room, rowPtr[row])
  })
  return { size, rows, cols, rowPtr, colIdx: room.subarray(0, rowPtr[rows]) }
}

/** Only the diagonal blocks of a square matrix. */
export function diagonalBlocks({ rows: order }: Sparsity, size: number): BlockPattern {
  const rows = Math.ceil(order / size)
  const rowPtr = identityOrder(rows + 1)
  return { size, rows, cols: rows, rowPtr, colIdx: rowPtr.subarray(0, rows) }
}

/** Whether the blocks hold nothing that the matrix does not store. */
export function isFull({ size, colIdx }: BlockPattern, matrix: Sparsity): boolean {
  return size * size * colIdx.length === matrix.colIdx.length
}

/** The size that divides the matrix into its fullest blocks, judged on a sample of rows, or 1 if none are full enough. */
export async function detectBlockSize(matrix: Sparsity, pacer: Pacer): Promise<number> {
  const { rows, cols, colIdx } = matrix
  let best = { size: 1, bytes: Number.POSITIVE_INFINITY }
  // A block row of blocks that are full enough has at least this many entries in each row.
  const largest = Math.min(MAX_BLOCK_SIZE, colIdx.length / rows / LEAST_FULL)
  for (let size = 2; size <= largest; size++) {
    if (rows % size !== 0 || cols % size !== 0) continue
    if (FIRST_SAMPLES.some((sample) => sampleFullness(matrix, size, rows / size / sample.rows) < sample.leastFull))
      continue
    const fullness = sampleFullness(matrix, size, colIdx.length / SAMPLE)
    const bytes = (8 + 4 / size ** 2) / fullness
    if (fullness >= LEAST_FULL && bytes < best.bytes) best = { size, bytes }
    await pacer.checkpoint()
  }
  return best.size
}

/** Looks at roughly one block row in `spacing`. The size divides the matrix's. */
function sampleFullness(matrix: Sparsity, size: number, spacing: number): number {
  const { rows, rowPtr } = matrix
  const cursors = new Int32Array(size)
  // A step that is no whole number does not fall in with a mesh's lines.
  const step = Math.max(1, Math.SQRT2 * spacing)
  let [entries, blocks] = [0, 0]
  for (let at = 0; at < rows / size; at += step) {
    const row = Math.floor(at)
    entries += rowPtr[size * (row + 1)] - rowPtr[size * row]
    blocks += countBlocks(matrix, size, row, cursors)
  }
  return entries / (size * size * blocks)
}

/**
 * Counts a block row's blocks by merging its rows. Marking columns would touch more fresh pages than a sample has
 * entries.
 */
function countBlocks(
  { rows, cols, rowPtr, colIdx }: Sparsity,
  size: number,
  blockRow: number,
  cursors: Int32Array,
): number {
  const top = size * blockRow
  for (let i = 0; i < size; i++) cursors[i] = rowPtr[top + i]
  for (let count = 0, passed = 0; ; count++) {
    let least = rows === cols && passed <= top ? top : cols
    for (let i = 0; i < size; i++) {
      const end = rowPtr[top + i + 1]
      let k = cursors[i]
      while (k < end && colIdx[k] < passed) k++
      if (k < end && colIdx[k] < least) least = colIdx[k]
      cursors[i] = k
    }
    if (least === cols) return count
    passed = least - (least % size) + size
  }
}
