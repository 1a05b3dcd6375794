// Block CSR as programs hand it in and get it back.
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { assemble } from './assembly/assemble.js'
import { blockPattern, MAX_BLOCK_SIZE } from './blocks.js'
import { type CsrInput, hostValues, requireShape, splitMatrix } from './input.js'
import { seek } from './search.js'
import { expandRows } from './transforms.js'
import { type CsrMatrix, type Triplets, widthOf } from './types.js'

/** The order of the values inside a block. */
export const LAYOUTS = ['row-major', 'column-major'] as const
export type Layout = (typeof LAYOUTS)[number]

/** `rows` and `cols` count entries, `rowPtr` and `colIdx` blocks. What the last blocks have beyond the edge is ignored. */
export interface BsrInput extends CsrInput {
  readonly blockSize: number
  /** Default: `row-major`. */
  readonly layout?: Layout
}

export interface BsrMatrix extends CsrMatrix {
  readonly blockSize: number
  readonly layout: Layout
}

/** How far apart a block's values lie from one row to the next, and from one column to the next. */
function stepsOf(size: number, layout: Layout): [number, number] {
  return layout === 'row-major' ? [size, 1] : [1, size]
}

export function fromBsr(input: BsrInput, pacer: Pacer): Promise<CsrMatrix> {
  const { rows, cols, blockSize: size, layout = 'row-major' } = input
  if (!Number.isInteger(size) || size < 1 || size > MAX_BLOCK_SIZE || !LAYOUTS.includes(layout)) {
    const message = `blockSize must be from 1 to ${MAX_BLOCK_SIZE}, and layout ${LAYOUTS.join(' or ')}.`
    throw new KrylovError('bad-matrix', message)
  }
  requireShape(rows, cols)
  const { pattern } = splitMatrix({ ...input, rows: Math.ceil(rows / size), cols: Math.ceil(cols / size) })
  const blockRows = pattern.rowIdx ?? expandRows(pattern.rowPtr as Int32Array)
  const most = size * size * blockRows.length
  const { field, values: given } = hostValues("The matrix's values", 'bad-matrix', input.values, most)
  const width = widthOf(field)
  const [down, across] = stepsOf(size, layout)

  const [rowIdx, colIdx, values] = [new Int32Array(most), new Int32Array(most), new Float64Array(width * most)]
  let count = 0
  blockRows.forEach((blockRow, block) => {
    const [top, left] = [size * blockRow, size * pattern.colIdx[block]]
    for (let i = 0; i < size && top + i < rows; i++) {
      for (let j = 0; j < size && left + j < cols; j++, count++) {
        const at = size * size * block + down * i + across * j
        rowIdx[count] = top + i
        colIdx[count] = left + j
        for (let part = 0; part < width; part++) values[width * count + part] = given[width * at + part]
      }
    }
  })
  const places = { rowIdx: rowIdx.subarray(0, count), colIdx: colIdx.subarray(0, count) }
  const entries: Triplets = { rows, cols, field, ...places, values: values.subarray(0, width * count) }
  return assemble(entries, pacer)
}

/** The blocks that hold a stored entry, filled up with zeros. */
export async function toBsr(matrix: CsrMatrix, size: number, layout: Layout, pacer: Pacer): Promise<BsrMatrix> {
  const { rows, cols, field } = matrix
  const blocks = await blockPattern(matrix, size, pacer, false)
  const width = widthOf(field)
  const [down, across] = stepsOf(size, layout)
  const values = new Float64Array(width * size * size * blocks.colIdx.length)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let k = matrix.rowPtr[row]; k < matrix.rowPtr[row + 1]; k++) {
        const column = matrix.colIdx[k]
        const block = seek(blocks, Math.floor(row / size), Math.floor(column / size))
        const at = size * size * block + down * (row % size) + across * (column % size)
        for (let part = 0; part < width; part++) values[width * at + part] = matrix.values[width * k + part]
      }
    }
  })
  return { rows, cols, field, blockSize: size, layout, rowPtr: blocks.rowPtr, colIdx: blocks.colIdx.slice(), values }
}
