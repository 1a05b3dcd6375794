// What becomes of the entries between ranks when each rank scales and reorders its own block.
import type { Pacer } from '../../runtime/pacer.js'
import { sameValues } from '../equality.js'
import { type Arrangement, identityOrder, placesOf, rearrange } from '../rearrange.js'
import { fetchValues, haloOf } from './halo.js'
import type { Share } from './share.js'

/** The share's block must be the rearranged one already. Either all ranks scale their columns, or none. */
export async function rearrangeShare(share: Share, { rows, columns }: Arrangement, pacer: Pacer): Promise<Share> {
  const { communicator, partition, firstRow, block } = share
  const placesIn = (order: Int32Array | undefined): Int32Array => (order ? placesOf(order) : identityOrder(block.rows))
  const [rowPlaces, columnPlaces] = [rows.order, columns.order].map(placesIn)
  const newRows = share.boundary.map((row) => rowPlaces[row])
  const ownColumns = columnPlaces.map((place) => firstRow + place)
  const newColumns = fetchValues(share, ownColumns)
  const ascending = (list: Int32Array): Int32Array => identityOrder(list.length).sort((a, b) => list[a] - list[b])
  const { scale } = rows
  const sides = {
    rows: { order: ascending(newRows), scale: scale && Float64Array.from(share.boundary, (row) => scale[row]) },
    columns: { order: ascending(newColumns), scale: columns.scale && fetchValues(share, columns.scale) },
  }
  const coupling = await rearrange(share.coupling, sides, pacer)
  return { ...share, ...haloOf(newColumns.sort(), partition, communicator), coupling, boundary: newRows.sort() }
}

/** Whether rows and columns are treated alike, so that a Hermitian matrix stays Hermitian. */
export function keepsHermitian({ rows, columns }: Arrangement): boolean {
  return (['order', 'scale'] as const).every((part) => {
    const [first, second] = [rows[part], columns[part]]
    return first && second ? sameValues(first, second) : first === second
  })
}
