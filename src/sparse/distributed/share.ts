// A rank's rows of a matrix, as the block on the diagonal and the coupling to other ranks' unknowns.
import { ALONE, type Communicator, total } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr } from '../assembly/memory.js'
import { placeIn, seek } from '../search.js'
import { type CsrMatrix, type HostVector, widthOf } from '../types.js'
import { fetchValues, type Halo, haloOf } from './halo.js'
import { columnsOutside } from './numbering.js'
import { Partition } from './partition.js'
import type { Slab } from './slab.js'

export interface Share extends Halo {
  readonly partition: Partition
  readonly firstRow: number
  /** The entries of the whole matrix. */
  readonly entries: number
  readonly block: CsrMatrix
  /** The other entries, with a row for each of `boundary` and a column for each of `ghosts`. */
  readonly coupling: CsrMatrix
  /** The rows that have entries outside the block, ascending. */
  readonly boundary: Int32Array
}

/** The share of a rank that is alone. */
export function wholeShare(block: CsrMatrix): Share {
  const none = new Int32Array(0)
  return {
    communicator: ALONE,
    partition: new Partition([0, block.rows]),
    firstRow: 0,
    entries: block.colIdx.length,
    block,
    coupling: allocateCsr({ rows: 0, cols: 0, field: block.field, entries: 0 }, 'Nothing'),
    ...{ boundary: none, ghosts: none, sources: [], sent: none, targets: [] },
  }
}

/** The block takes over the slab's arrays. `columns` says who has which, if the matrix is not square. */
export async function shareOf(
  slab: Slab,
  communicator: Communicator,
  pacer: Pacer,
  columns = slab.partition,
): Promise<Share> {
  const { partition, firstRow } = slab
  const entries = total(communicator, slab.colIdx.length)
  const own = columns.rangeOf(communicator.rank)
  const ghosts = columnsOutside([slab], own, 1)
  const { block, outside, boundary } = await split(slab, own, pacer)
  const coupling = { ...outside, cols: ghosts.length, colIdx: outside.colIdx.map((column) => placeIn(ghosts, column)) }
  return { ...haloOf(ghosts, columns, communicator), partition, firstRow, entries, block, coupling, boundary }
}

/** The reverse of `shareOf`, for a square matrix: `scale` times the share's rows, in arrays of their own. */
export async function slabOf(share: Share, scale: number, pacer: Pacer): Promise<Slab> {
  const { partition, firstRow, block, coupling, boundary, ghosts } = share
  const { rows, field } = block
  const width = widthOf(field)
  const entries = block.colIdx.length + coupling.colIdx.length
  const slab = allocateCsr({ rows, cols: partition.rows, field, entries }, 'A copy of the matrix')
  const { rowPtr, colIdx, values } = slab
  const outside = { ...coupling, colIdx: coupling.colIdx.map((at) => ghosts[at]) }
  const append = (from: CsrMatrix, begin: number, end: number, shift: number, next: number): number => {
    for (let k = begin; k < end; k++) colIdx[next + k - begin] = from.colIdx[k] + shift
    for (let k = width * begin, to = width * next; k < width * end; k++) values[to++] = scale * from.values[k]
    return next + end - begin
  }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin, at = placeIn(boundary, begin); row < end; row++) {
      let next = rowPtr[row]
      const coupled = at < boundary.length && boundary[at] === row
      const middle = coupled ? seek(outside, at, firstRow) : 0
      if (coupled) next = append(outside, outside.rowPtr[at], middle, 0, next)
      next = append(block, block.rowPtr[row], block.rowPtr[row + 1], firstRow, next)
      rowPtr[row + 1] = coupled ? append(outside, middle, outside.rowPtr[++at], 0, next) : next
    }
  })
  return { ...slab, firstRow, partition }
}

/** From each rank's rows of a vector, its values at this rank's ghosts. */
export function atGhosts(halo: Halo, { field, values }: HostVector): HostVector {
  return { field, values: fetchValues(halo, values, widthOf(field)) }
}

/** Moves the entries outside a range of columns to a matrix of their own, and closes up the rest in place. */
async function split(
  slab: Slab,
  [first, end]: readonly [number, number],
  pacer: Pacer,
): Promise<{ block: CsrMatrix; outside: CsrMatrix; boundary: Int32Array }> {
  const { rows, cols, field, rowPtr, colIdx, values } = slab
  const width = widthOf(field)
  const { boundary, entries } = await findBoundary(slab, first, end, pacer)
  const outside = allocateCsr({ rows: boundary.length, cols, field, entries }, 'The matrix')
  const progress = { read: 0, kept: 0, moved: 0, rows: 0 }
  await pacer.inSlices(rows, (begin, stop) => {
    let { read, kept, moved } = progress
    for (let row = begin; row < stop; row++) {
      for (const last = rowPtr[row + 1]; read < last; read++) {
        const column = colIdx[read]
        if (column >= first && column < end) {
          values[width * kept] = values[width * read]
          if (width > 1) values[2 * kept + 1] = values[2 * read + 1]
          colIdx[kept++] = column - first
        } else {
          for (let part = 0; part < width; part++) outside.values[width * moved + part] = values[width * read + part]
          outside.colIdx[moved++] = column
        }
      }
      rowPtr[row + 1] = kept
      if (moved > outside.rowPtr[progress.rows]) outside.rowPtr[++progress.rows] = moved
    }
    Object.assign(progress, { read, kept, moved })
  })
  const { kept } = progress
  const inside = { colIdx: colIdx.subarray(0, kept), values: values.subarray(0, width * kept) }
  return { block: { rows, cols: end - first, field, rowPtr, ...inside }, outside, boundary }
}

/** The rows with entries outside a range of columns, and how many of those they have. */
async function findBoundary(slab: Slab, left: number, right: number, pacer: Pacer) {
  const { rows, rowPtr, colIdx } = slab
  const boundary = new Int32Array(rows)
  let [found, entries] = [0, 0]
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const first = rowPtr[row]
      const last = rowPtr[row + 1]
      if (first === last || (colIdx[first] >= left && colIdx[last - 1] < right)) continue
      boundary[found++] = row
      entries += last - first - (seek(slab, row, right) - seek(slab, row, left))
    }
  })
  return { boundary: boundary.slice(0, found), entries }
}
