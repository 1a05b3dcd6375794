import type { Pacer } from '../runtime/pacer.js'
import { allocateCsr } from './assembly/memory.js'
import { canonicalRows } from './assembly/rows.js'
import { type CsrMatrix, widthOf } from './types.js'

/** What becomes of a matrix's rows, or of its columns. What is absent stays as it is. */
export interface Side {
  /** The old index at each new place. */
  readonly order?: Int32Array
  /** The factor for each old index. */
  readonly scale?: Float64Array
}

export interface Arrangement {
  readonly rows: Side
  readonly columns: Side
}

export function identityOrder(length: number): Int32Array {
  const order = new Int32Array(length)
  for (let at = 0; at < length; at++) order[at] = at
  return order
}

/** The new place of each old index. */
export function placesOf(order: Int32Array): Int32Array {
  const places = new Int32Array(order.length)
  for (let at = 0; at < order.length; at++) places[order[at]] = at
  return places
}

/** All the indices in these runs of `size` consecutive ones, such as the unknowns of these nodes. */
export function inRuns(runs: Int32Array, size: number): Int32Array {
  return new Int32Array(size * runs.length).map((_, at) => size * runs[Math.floor(at / size)] + (at % size))
}

/** The matrix scaled and permuted. With the same on both sides, one that is Hermitian stays so to the last bit. */
export async function rearrange(matrix: CsrMatrix, { rows, columns }: Arrangement, pacer: Pacer): Promise<CsrMatrix> {
  const { rowPtr, colIdx, values } = matrix
  const result = allocateCsr({ ...matrix, entries: colIdx.length }, 'The rearranged matrix')
  const complex = widthOf(matrix.field) === 2
  const places = columns.order && placesOf(columns.order)
  await pacer.inSlices(matrix.rows, (begin, end) => {
    const { rowPtr: starts, colIdx: newColumns, values: newValues } = result
    for (let place = begin, next = starts[begin]; place < end; place++) {
      const row = rows.order ? rows.order[place] : place
      const rowScale = rows.scale ? rows.scale[row] : 1
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++, next++) {
        const column = colIdx[k]
        const factor = columns.scale ? rowScale * columns.scale[column] : rowScale
        newColumns[next] = places ? places[column] : column
        if (complex) {
          newValues[2 * next] = factor * values[2 * k]
          newValues[2 * next + 1] = factor * values[2 * k + 1]
        } else {
          newValues[next] = factor * values[k]
        }
      }
      starts[place + 1] = next
    }
  })
  return places ? canonicalRows(result, pacer) : result
}
