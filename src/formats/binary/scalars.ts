// PETSc's and rocALUTION's files do not name their type of values. Its width shows in their length, which a cut can
// fake, so the values are searched for signs of another type.
import { locate } from '../../sparse/search.js'
import { type CsrMatrix, type HostVector, lengthOf } from '../../sparse/types.js'
import { magnitudeAt } from '../../sparse/values.js'
import type { Scalar } from '../format.js'
import { errorAt, type Place } from '../messages.js'

export const SCALAR_TYPES = {
  single: { field: 'real', type: 'f4', noun: 'real singles' },
  double: { field: 'real', type: 'f8', noun: 'real doubles' },
  'complex-single': { field: 'complex', type: 'f4', noun: 'complex singles' },
  complex: { field: 'complex', type: 'f8', noun: 'complex doubles' },
} as const

/** A matrix's type of values is judged by no more rows and entries than this. */
export const SAMPLE = 1 << 16
/** Fewer values than this alternate with zeros by chance. */
const LEAST_ALTERNATING = 6
/** One in six of a double's lower halves is a moderate single, so this many different ones are no accident. */
const LEAST_IMAGINARY = 8

/** Where a sparse matrix's first rows start, and their columns, as yet unchecked. */
export interface Listed {
  readonly starts: ArrayLike<number>
  readonly indices: ArrayLike<number>
}

/** Refuses real values that end with the file and look like the first part of wider ones. */
export function refuseCut(place: Place, scalar: Scalar, values: Float64Array, listed?: Listed): void {
  const isCut =
    scalar === 'single'
      ? areHalvesOfDoubles(values)
      : alternateWithZeros(values) || (listed && fitBetterInPairs(values.subarray(0, SAMPLE), listed))
  if (!isCut) return
  const wider = scalar === 'single' ? 'doubles' : 'complex ones'
  throw doubt(place, scalar, `${wider} that were cut off. If they are, copy or save the file again`)
}

export function refuseComplexSingles(place: Place, values: Float64Array): void {
  if (arePairsOfSingles(values))
    throw doubt(place, 'double', 'complex singles. If they are, give --scalar complex-single')
}

function doubt(place: Place, scalar: Scalar, otherwise: string): Error {
  const fit = `the file's length fits ${SCALAR_TYPES[scalar].noun}`
  return errorAt(place, `${fit}, but its values look like ${otherwise}; if not, give --scalar ${scalar}.`)
}

function isModerate(single: number): boolean {
  return Math.abs(single) > 1e-6 && Math.abs(single) < 1e6
}

/** As a single, the upper half of nearly any double is moderate, while the lower half is zero or wild. */
function areHalvesOfDoubles(singles: Float64Array): boolean {
  let [pairs, upper, lower] = [0, 0, 0]
  for (let at = 0; at + 1 < singles.length; at += 2) {
    if (singles[at] === 0 && singles[at + 1] === 0) continue
    pairs++
    upper += Number(isModerate(singles[at]))
    lower += Number(isModerate(singles[at + 1]))
  }
  return upper > 0.95 * pairs && 2 * lower <= pairs
}

function arePairsOfSingles(doubles: Float64Array): boolean {
  const singles = new Float32Array(doubles.buffer, doubles.byteOffset, 2 * doubles.length)
  const lowerHalves = new Set<number>()
  for (let at = 0; at < singles.length && lowerHalves.size < 4 * LEAST_IMAGINARY; at += 2) {
    if (singles[at] !== 0) lowerHalves.add(Math.abs(singles[at]))
  }
  const moderate = [...lowerHalves].filter(isModerate).length
  return moderate >= LEAST_IMAGINARY && moderate >= 0.8 * lowerHalves.size
}

/** Real numbers, as a complex build saves them. */
function alternateWithZeros(values: Float64Array): boolean {
  return values.length >= LEAST_ALTERNATING && values.every((value, at) => (value === 0) === (at % 2 === 1))
}

/** Whether the matrix gains a symmetry or a dominant diagonal, or loses its stray zeros, if each two values are taken for one. */
function fitBetterInPairs(values: Float64Array, listed: Listed): boolean {
  const [single, paired] = (['real', 'complex'] as const).map((field) => filledRows(listed, { field, values }))
  const gains = (share: (matrix: CsrMatrix) => number): boolean => share(paired) > 0.9 && share(single) < 0.6
  // Blocks are padded with zeros too, but not on the diagonal.
  return gains(symmetricShare) || gains(dominantShare) || (gains(nonzeroShare) && zeroDiagonalShare(single) > 0.25)
}

/** The rows for which there are values. */
function filledRows({ starts, indices }: Listed, vector: HostVector): CsrMatrix {
  const count = lengthOf(vector)
  let rows = 0
  while (starts[rows] >= 0 && starts[rows] <= starts[rows + 1] && starts[rows + 1] <= count) rows++
  const rowPtr = new Int32Array(rows + 1).map((_, row) => starts[row])
  return { ...vector, rows, cols: rows, rowPtr, colIdx: new Int32Array(count).map((_, k) => indices[k]) }
}

function nonzeroShare(matrix: CsrMatrix): number {
  return matrix.colIdx.filter((_, k) => magnitudeAt(matrix, k) > 0).length / matrix.colIdx.length
}

/** Of those stored. NaN if there are too few to tell. */
function zeroDiagonalShare(matrix: CsrMatrix): number {
  const stored = Array.from({ length: matrix.rows }, (_, row) => locate(matrix, row, row)).filter((k) => k >= 0)
  return stored.length < 8 ? Number.NaN : stored.filter((k) => magnitudeAt(matrix, k) === 0).length / stored.length
}

/** Of the mirrored pairs that are not both zero. NaN if there are too few to tell. */
function symmetricShare(matrix: CsrMatrix): number {
  const { rows, field, rowPtr, colIdx, values } = matrix
  const real = (k: number): number => values[field === 'real' ? k : 2 * k]
  let [pairs, equal] = [0, 0]
  for (let row = 0; row < rows; row++) {
    for (let k = rowPtr[row]; k < rowPtr[row + 1] && colIdx[k] < row; k++) {
      const image = colIdx[k] < 0 ? -1 : locate(matrix, colIdx[k], row)
      if (image < 0) continue
      const [size, other] = [magnitudeAt(matrix, k), magnitudeAt(matrix, image)]
      if (size + other === 0) continue
      pairs++
      equal += Number(Math.abs(size - other) + Math.abs(real(k) - real(image)) <= 1e-10 * size)
    }
  }
  return pairs < 2 ? Number.NaN : equal / pairs
}

/** Of the rows with several entries. NaN if there are too few to tell. */
function dominantShare(matrix: CsrMatrix): number {
  const { rows, rowPtr, colIdx } = matrix
  let [coupled, dominant] = [0, 0]
  for (let row = 0; row < rows; row++) {
    if (rowPtr[row + 1] - rowPtr[row] < 2) continue
    let lead = 0
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) lead += (colIdx[k] === row ? 1.01 : -1) * magnitudeAt(matrix, k)
    coupled++
    dominant += Number(lead > 0)
  }
  return coupled < 3 ? Number.NaN : dominant / coupled
}
