// The two sides of the diagonal, for a square matrix that is spread over the ranks.
import { anywhere } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import type { Triangle } from '../halves.js'
import { locate } from '../search.js'
import { type Triplets, widthOf } from '../types.js'
import { deliver, entriesOf, transposed } from './delivery.js'
import type { Ranks } from './partition.js'

/** The entries on the diagonal and on one side of it. */
export function triangleOn(side: Triangle, entries: Triplets): Triplets {
  const { rowIdx, colIdx, values } = entries
  const width = widthOf(entries.field)
  const kept = (_: number, entry: number): boolean =>
    side === 'lower' ? colIdx[entry] <= rowIdx[entry] : colIdx[entry] >= rowIdx[entry]
  return {
    ...entries,
    rowIdx: rowIdx.filter(kept),
    colIdx: colIdx.filter(kept),
    values: values.filter((part, at) => kept(part, Math.floor(at / width))),
  }
}

/** An entry in this rank's rows whose mirror image is listed too. Keeping to one triangle costs only a pass. */
export async function findMirroredPair(
  batches: readonly Triplets[],
  ranks: Ranks,
  pacer: Pacer,
): Promise<{ row: number; column: number } | undefined> {
  let [lower, upper] = [false, false]
  for (const { rowIdx, colIdx } of batches) {
    for (let entry = 0; entry < rowIdx.length; entry++) {
      lower ||= colIdx[entry] < rowIdx[entry]
      upper ||= colIdx[entry] > rowIdx[entry]
    }
  }
  if ([lower, upper].map((side) => anywhere(ranks.communicator, side)).includes(false)) return undefined

  const listed = await deliver(batches, ranks, pacer)
  const images = await deliver(batches.map(transposed), ranks, pacer, { partition: listed.partition })
  const { rowIdx, colIdx } = entriesOf(listed)
  const entry = rowIdx.findIndex(
    (row, at) => row !== colIdx[at] && locate(images, row - listed.firstRow, colIdx[at]) >= 0,
  )
  return entry < 0 ? undefined : { row: rowIdx[entry], column: colIdx[entry] }
}
