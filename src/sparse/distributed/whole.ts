// What the host works out about the whole system, from each rank's rows. Every rank must ask, and all get the answer.
import { anywhere, type Communicator, firstOf, largest } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { onlySide, sidesOf } from '../analysis.js'
import { multiplyReal } from '../product.js'
import { placeIn } from '../search.js'
import { type CsrMatrix, type Field, type HostVector, widthOf } from '../types.js'
import { largestOf, norm2 } from '../values.js'
import type { Partition } from './partition.js'
import { atGhosts, type Share } from './share.js'

export function wholeNorm({ communicator }: Share, values: Float64Array): number {
  return norm2(Float64Array.from(communicator.gather(norm2(values))))
}

export function wholeLargest({ communicator }: Share, values: Float64Array): number {
  return largest(communicator, largestOf(values))
}

/** Every rank's listed rows, as rows of the whole matrix. */
export function wholeRows({ communicator, firstRow }: Share, rows: readonly number[]): number[] {
  return communicator.gather(rows.map((row) => firstRow + row)).flat()
}

/** This rank's among listed rows of the whole matrix. No other rank is asked. */
export function ownRows({ firstRow, block }: Share, rows: readonly number[]): number[] {
  return rows.map((row) => row - firstRow).filter((row) => row >= 0 && row < block.rows)
}

/** The narrowest field that holds every rank's. */
export function wholeField(communicator: Communicator, field: Field): Field {
  return anywhere(communicator, field === 'complex') ? 'complex' : 'real'
}

export function wholeTriangle({ communicator, block, ghosts, firstRow }: Share): 'lower' | 'upper' | undefined {
  const [lower, upper] = sidesOf(block)
  const sides = [lower || ghosts[0] < firstRow, upper || ghosts[ghosts.length - 1] > firstRow]
  return onlySide(sides.map((side) => anywhere(communicator, side)))
}

/** The value, if every rank has the same. */
export function common<Value>(communicator: Communicator, value: Value): Value | undefined {
  return communicator.gather(value).every((each) => each === value) ? value : undefined
}

/** This rank's rows of Ax, for its rows of a real x. */
export async function wholeProduct(share: Share, x: Float64Array, pacer: Pacer): Promise<HostVector> {
  const terms = await multiplyReal(share.coupling, atGhosts(share, { field: 'real', values: x }).values, pacer)
  const y = await multiplyReal(share.block, x, pacer)
  addAtBoundary(share, terms.values, y.values, widthOf(y.field))
  return y
}

/** Adds up a term for each entry k in one of this rank's rows. No other rank is asked. */
export function sumOverRow(
  { block, coupling, boundary }: Share,
  row: number,
  term: (matrix: CsrMatrix, k: number) => number,
): number {
  let sum = 0
  for (let k = block.rowPtr[row]; k < block.rowPtr[row + 1]; k++) sum += term(block, k)
  const at = placeIn(boundary, row)
  if (boundary[at] === row) for (let k = coupling.rowPtr[at]; k < coupling.rowPtr[at + 1]; k++) sum += term(coupling, k)
  return sum
}

function addAtBoundary({ boundary }: Share, terms: Float64Array, y: Float64Array, width: number): void {
  for (let at = 0; at < terms.length; at++) y[width * boundary[Math.floor(at / width)] + (at % width)] += terms[at]
}

/** Each rank's rows of the columns that the first rank gets from `read`. */
export async function scatter(
  { communicator, partition }: Share,
  read: () => Promise<readonly HostVector[]>,
): Promise<readonly HostVector[]> {
  if (communicator.size === 1) return read()
  const columns = communicator.rank === 0 ? await read() : undefined
  const known = columns?.map(({ field }) => field)
  const fields = firstOf(communicator, known) ?? []
  const [begin, end] = partition.rangeOf(communicator.rank)
  return fields.map((field, at) => {
    const [own, ...others] = columns ? piecesOf(columns[at], partition) : []
    const values = own?.data.slice() ?? new Float64Array(widthOf(field) * (end - begin))
    communicator.transfer(others, own ? [] : [{ rank: 0, data: values }])()
    return { field, values }
  })
}

/** The whole vector at the first rank. The others keep their rows. */
export function collect({ communicator, partition }: Share, own: HostVector): HostVector {
  if (communicator.rank > 0) {
    communicator.transfer([{ rank: 0, data: own.values }], [])()
    return own
  }
  const whole = { field: own.field, values: new Float64Array(widthOf(own.field) * partition.rows) }
  whole.values.set(own.values)
  communicator.transfer([], piecesOf(whole, partition).slice(1))()
  return whole
}

function piecesOf({ field, values }: HostVector, partition: Partition): { rank: number; data: Float64Array }[] {
  return Array.from({ length: partition.owners }, (_, rank) => ({
    rank,
    data: values.subarray(...partition.rangeOf(rank).map((row) => widthOf(field) * row)),
  }))
}
