// The facts about a matrix that no rank can tell from its own block.
import { anywhere, firstOf } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import { type Analysis, judgeDiagonal, largestIn, unusedUnknowns } from '../analysis.js'
import { type RowMeasures, summarizeRows } from '../inspection.js'
import { locate } from '../search.js'
import { SYMMETRY_ROUNDING, type Symmetry, symmetryOf } from '../symmetry.js'
import { expandRows } from '../transforms.js'
import type { CsrMatrix, HostVector } from '../types.js'
import { magnitudeAt } from '../values.js'
import { deliver, transposed } from './delivery.js'
import { atGhosts, type Share } from './share.js'
import { ownRows, sumOverRow, wholeRows } from './whole.js'

/**
 * The analysis of the whole matrix, from that of the share's `block`, which may have been made complex. Its lists have
 * every rank's rows. `rowMax` is updated to cover the coupling too.
 */
export async function analyseWhole(
  share: Share,
  block: CsrMatrix,
  own: Analysis,
  { rowMax, diagonal }: RowMeasures,
  pacer: Pacer,
): Promise<Analysis> {
  const { communicator, boundary, coupling } = share
  for (const [at, row] of boundary.entries()) rowMax[row] = Math.max(rowMax[row], largestIn(coupling, at))
  const infinityNorm = boundary.reduce(
    (most, row) => Math.max(most, sumOverRow(share, row, magnitudeAt)),
    own.infinityNorm,
  )
  const { rowMaxRange, diagonalTraits: traits } = summarizeRows({ rowMax, diagonal })
  const [negatedLeast, greatest, norm] = communicator.max(
    Float64Array.of(-rowMaxRange[0], rowMaxRange[1], infinityNorm),
  )
  const diagonalTraits = communicator.gather(traits).reduce((all, each) => all | each)
  const emptyRows = own.emptyRows.filter((row) => rowMax[row] === 0)
  return {
    ...{ rows: share.partition.rows, entries: share.entries, infinityNorm: norm, diagonalTraits },
    ...judgeDiagonal(diagonalTraits),
    symmetry: await judgeWhole(share, block, own.symmetry, rowMax, pacer),
    rowMaxRange: [-negatedLeast, greatest],
    zeroDiagonals: wholeRows(share, own.zeroDiagonals),
    missingDiagonals: wholeRows(share, own.missingDiagonals),
    emptyRows: wholeRows(share, emptyRows),
  }
}

/** This rank's unknowns whose row is empty, and whose column is too, at every rank. */
export function ownUnusedUnknowns(share: Share, whole: Analysis): readonly number[] {
  const sent = new Set(share.sent)
  return unusedUnknowns(share.block, {
    ...whole,
    emptyRows: ownRows(share, whole.emptyRows).filter((row) => !sent.has(row)),
  })
}

/** Each rank is sent the mirror images of its coupling. An image with no entry here is noticed where it came from. */
async function judgeWhole(
  share: Share,
  block: CsrMatrix,
  own: Symmetry,
  rowMax: Float64Array,
  pacer: Pacer,
): Promise<Symmetry> {
  const { communicator, partition, firstRow, coupling, boundary, ghosts } = share
  const places = expandRows(coupling.rowPtr)
  const entries = {
    ...coupling,
    ...{ rows: partition.rows, rowIdx: places.map((at) => firstRow + boundary[at]) },
    ...{ cols: partition.rows, colIdx: coupling.colIdx.map((at) => ghosts[at]) },
  }
  const images = await deliver([transposed(entries)], { communicator, blockSize: 1 }, pacer, { partition })
  const ghostMax = atGhosts(share, { field: 'real', values: rowMax }).values

  let { paired, exact } = own
  let asymmetry = own.asymmetry && { row: firstRow + own.asymmetry.row, column: firstRow + own.asymmetry.column }
  let transposeEqual = own.kind === 'hermitian' ? isReal(block) : own.kind === 'symmetric'
  for (let k = 0; k < places.length; k++) {
    const [row, column] = [boundary[places[k]], entries.colIdx[k]]
    const image = locate(images, row, column)
    const allowed = SYMMETRY_ROUNDING * Math.min(rowMax[row], ghostMax[coupling.colIdx[k]])
    const conjugateGap = gap(coupling, k, images, image, -1)
    if (image < 0) paired = false
    if (conjugateGap > 0) exact = false
    if (conjugateGap > allowed) asymmetry ??= { row: firstRow + row, column }
    if (gap(coupling, k, images, image, 1) > allowed) transposeEqual = false
  }
  const nowhereNot = (holds: boolean): boolean => !anywhere(communicator, !holds)
  const found = { paired: nowhereNot(paired), exact: nowhereNot(exact) }
  return symmetryOf(block.field, firstOf(communicator, asymmetry), nowhereNot(transposeEqual), found)
}

/** How far value k is from value m of the others, or from its conjugate for the sign −1. An m of −1 is a zero. */
function gap({ field, values }: HostVector, k: number, others: HostVector, m: number, sign: 1 | -1): number {
  const other = (at: number): number => others.values[at] ?? 0
  if (field === 'real') return Math.abs(values[k] - other(m))
  return Math.abs(values[2 * k] - other(2 * m)) + Math.abs(values[2 * k + 1] - sign * other(2 * m + 1))
}

/** Whether all imaginary parts are zero. Only then does a Hermitian block equal its transpose. */
function isReal({ values }: HostVector): boolean {
  return values.every((part, at) => at % 2 === 0 || part === 0)
}
