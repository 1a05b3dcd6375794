// A rank's rows of a square matrix with two layers of other ranks' around them, as a square matrix of its own.
import type { Communicator } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import type { CsrMatrix } from '../types.js'
import { exchangeLists, fetchRows, type Halo, haloOf } from './halo.js'
import { joinRows } from './local-matrix.js'
import { columnsOutside, Numbering } from './numbering.js'
import type { Slab } from './slab.js'

export interface Overlap {
  /** A principal submatrix, in which the rank's own rows and those of the first layer are complete. */
  readonly matrix: CsrMatrix
  readonly numbering: Numbering
  readonly halo: Halo
}

/** Layers are made of whole nodes. The first has those that are joined to the rank's own, in either direction. */
export async function overlapOf(A: Slab, nodeSize: number, ranks: Communicator, pacer: Pacer): Promise<Overlap> {
  const { partition } = A
  const own = partition.rangeOf(ranks.rank)
  const first = columnsOutside([A], own, nodeSize, referringRows(A, ranks))
  const both = columnsOutside([fetchRows(haloOf(first, partition, ranks), A)], own, nodeSize, first)
  const [halo, numbering] = [haloOf(both, partition, ranks), new Numbering(own, both)]
  return { matrix: await joinRows(A, fetchRows(halo, A), [numbering, numbering], pacer), numbering, halo }
}

/** Other ranks' rows with an entry in this rank's columns. */
function referringRows({ rows, rowPtr, colIdx, firstRow, partition }: Slab, ranks: Communicator): Int32Array {
  const lists = Array.from({ length: ranks.size }, (): number[] => [])
  for (let row = 0; row < rows; row++) {
    const last = rowPtr[row + 1]
    if (rowPtr[row] === last || (colIdx[rowPtr[row]] >= firstRow && colIdx[last - 1] < firstRow + rows)) continue
    for (let k = rowPtr[row], end = 0; k < last; k++) {
      if (colIdx[k] < end) continue
      const owner = partition.ownerOf(colIdx[k])
      if (owner !== ranks.rank) lists[owner].push(firstRow + row)
      end = partition.bounds[owner + 1]
    }
  }
  const counts = Float64Array.from(lists, ({ length }) => length)
  return exchangeLists(Int32Array.from(lists.flat()), counts, ranks).list
}
