// Between the two shapes that data comes in.
import type { Pacer } from '../runtime/pacer.js'
import { requireIndexable, withMemory } from '../sparse/assembly/memory.js'
import { type CsrMatrix, type HostVector, lengthOf, widthOf } from '../sparse/types.js'
import type { Columns, Data, Dense } from './format.js'
import type { Place } from './messages.js'

export function isSparse(data: Data): data is CsrMatrix {
  return 'rowPtr' in data
}

/** From values that lie row after row. */
export async function fromRows(byRows: Dense, place: Place, pacer: Pacer): Promise<Dense> {
  const { rows, cols, field, values: given } = byRows
  if (rows <= 1 || cols <= 1) return byRows
  const width = widthOf(field)
  const values = withMemory(2 * given.byteLength, place.name, () => new Float64Array(rows * cols * width))
  await pacer.inSlices(rows, (begin, end) => {
    for (let column = 0; column < cols; column++) {
      for (let row = begin; row < end; row++) {
        const [to, from] = [(column * rows + row) * width, (row * cols + column) * width]
        for (let part = 0; part < width; part++) values[to + part] = given[from + part]
      }
    }
  })
  return { rows, cols, field, values }
}

/** Every position of dense data becomes an entry. */
export async function toCsr(data: Data, place: Place, pacer: Pacer): Promise<CsrMatrix> {
  if (isSparse(data)) return data
  const { rows, cols, field } = data
  requireIndexable({ rows, cols, field, entries: rows * cols }, `${place.name}: the matrix`)
  const { values } = await fromRows({ ...data, rows: cols, cols: rows }, place, pacer)
  const rowPtr = new Int32Array(rows + 1)
  const colIdx = new Int32Array(rows * cols)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let column = 0; column < cols; column++) colIdx[row * cols + column] = column
      rowPtr[row + 1] = (row + 1) * cols
    }
  })
  return { rows, cols, field, rowPtr, colIdx, values }
}

export async function toDense(data: Data, place: Place, pacer: Pacer): Promise<Dense> {
  if (!isSparse(data)) return data
  const { rows, cols, field, rowPtr, colIdx, values: stored } = data
  const width = widthOf(field)
  const values = withMemory(8 * width * rows * cols, place.name, () => new Float64Array(rows * cols * width))
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) {
        for (let part = 0; part < width; part++)
          values[(colIdx[at] * rows + row) * width + part] = stored[at * width + part]
      }
    }
  })
  return { rows, cols, field, values }
}

/** They share the block's values. */
export function columnsOf({ rows, cols, field, values }: Dense): HostVector[] {
  const size = rows * widthOf(field)
  return Array.from({ length: cols }, (_, at) => ({ field, values: values.subarray(at * size, (at + 1) * size) }))
}

/** The values of `columns` row after row, in runs of whole rows. */
export function* rowRuns(columns: Columns, valuesPerRun: number): Generator<Float64Array> {
  const width = widthOf(columns[0].field)
  const rows = lengthOf(columns[0])
  const perRow = width * columns.length
  const step = Math.ceil(valuesPerRun / perRow)
  for (let begin = 0; begin < rows; begin += step) {
    const count = Math.min(step, rows - begin)
    const run = new Float64Array(count * perRow)
    for (const [column, { values }] of columns.entries()) {
      for (let row = 0; row < count; row++) {
        for (let part = 0; part < width; part++) {
          run[row * perRow + column * width + part] = values[(begin + row) * width + part]
        }
      }
    }
    yield run
  }
}
