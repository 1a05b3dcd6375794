// The moves of a counting sort by row. Finding the places apart from filling them keeps many cache misses in flight.
import type { CsrMatrix, Mirror, Triplets } from '../types.js'

const RUN = 4096
const NOWHERE = -1

/** What mirroring multiplies the real and the imaginary part by. */
export const MIRROR_SIGNS: Record<Mirror, readonly [number, number]> = {
  symmetric: [1, 1],
  hermitian: [1, -1],
  skew: [-1, -1],
}

/** Where the entries of the run at hand go, and their mirror images. */
const places = new Int32Array(RUN)
const images = new Int32Array(RUN)

/** Appends the entries begin…end to their rows. Meanwhile `rowPtr[row + 1]` is where the row's next entry goes. */
export function scatter(from: Triplets, begin: number, end: number, to: CsrMatrix, mirror?: Mirror): void {
  const { rowIdx, colIdx, values } = from
  const move = from.field === 'complex' ? moveComplex : moveReal
  for (let first = begin; first < end; first += RUN) {
    const count = Math.min(RUN, end - first)
    if (mirror) {
      placeWithImages(from, first, count, to.rowPtr)
      move(rowIdx, values, first, count, images, to, ...MIRROR_SIGNS[mirror])
    } else {
      place(rowIdx, first, count, to.rowPtr)
    }
    move(colIdx, values, first, count, places, to, 1, 1)
  }
}

function place(rowIdx: Int32Array, first: number, count: number, rowPtr: Int32Array): void {
  for (let k = 0; k < count; k++) places[k] = rowPtr[rowIdx[first + k] + 1]++
}

function placeWithImages({ rowIdx, colIdx }: Triplets, first: number, count: number, rowPtr: Int32Array): void {
  for (let k = 0; k < count; k++) {
    const row = rowIdx[first + k]
    const column = colIdx[first + k]
    places[k] = rowPtr[row + 1]++
    images[k] = row === column ? NOWHERE : rowPtr[column + 1]++
  }
}

type Move = (
  columns: Int32Array,
  given: Float64Array,
  first: number,
  count: number,
  targets: Int32Array,
  to: CsrMatrix,
  realSign: number,
  imaginarySign: number,
) => void

const moveReal: Move = (columns, given, first, count, targets, { colIdx, values }, sign) => {
  for (let k = 0; k < count; k++) {
    const at = targets[k]
    if (at === NOWHERE) continue
    colIdx[at] = columns[first + k]
    values[at] = sign * given[first + k]
  }
}

const moveComplex: Move = (columns, given, first, count, targets, { colIdx, values }, realSign, imaginarySign) => {
  for (let k = 0; k < count; k++) {
    const at = targets[k]
    if (at === NOWHERE) continue
    colIdx[at] = columns[first + k]
    values[2 * at] = realSign * given[2 * (first + k)]
    values[2 * at + 1] = imaginarySign * given[2 * (first + k) + 1]
  }
}
