// The system's files and generated problems, as each rank's own rows of them.
import { readSlab, type SlabContents } from '../formats/distributed/read.js'
import type { ReadOptions } from '../formats/index.js'
import { isSpec, matrixOf } from '../gallery/index.js'
import type { Settings } from '../options/schema.js'
import type { Warning } from '../report/schema.js'
import { anywhere, type Communicator } from '../runtime/communicator.js'
import { Pacer } from '../runtime/pacer.js'
import type { Ranks } from '../sparse/distributed/partition.js'
import { shareOf } from '../sparse/distributed/share.js'
import { deliver, entriesOf, type Slab, takeRows, transposed } from '../sparse/distributed/slab.js'
import { triangleOfSlabs, triangleOn } from '../sparse/distributed/triangles.js'
import { findHalf } from '../sparse/halves.js'
import { type PatternGrid, patternGrid } from '../sparse/pattern.js'
import { PICTURE_CELLS } from '../workflows/outputs.js'
import { hintsOf, type LoadedMatrix } from './matrix.js'
import { doubtfulHalf, halfOrWhole, notMirrored, requireSquare, sameEntries } from './orient.js'

export interface LoadedShare extends LoadedMatrix {
  readonly warnings: readonly Warning[]
}

/** Undefined at a rank that is left with no rows. */
export async function loadShare(
  source: string,
  settings: Settings,
  options: ReadOptions,
  everyone: Communicator,
  withPicture: boolean,
): Promise<LoadedShare | undefined> {
  const ranks = { communicator: everyone, blockSize: settings.blockSize }
  const pacer = new Pacer(options.signal)
  const {
    slab: stored,
    heldWhole,
    mayBeHalf = false,
    ...extras
  }: SlabContents = isSpec(source)
    ? { slab: await takeRows(matrixOf(source, pacer), ranks) }
    : await readSlab(source, { ...options, ...hintsOf(settings) }, ranks)
  requireSquare({ rows: stored.partition.rows, cols: stored.cols }, source)
  const half = anywhere(everyone, mayBeHalf) && (await doubtfulHalf(stored, settings, pacer, everyone))
  if (half) throw halfOrWhole(source, stored, half)
  const slab = await transposeAsAsked(
    await mirrorAsAsked(stored, source, settings, ranks, pacer),
    settings,
    ranks,
    pacer,
  )

  const { owners } = slab.partition
  const communicator = everyone.leading(owners)
  if (!communicator) return undefined
  const picture = withPicture ? await pictureOfSlabs(slab, communicator) : undefined
  const share = await shareOf(slab, communicator, pacer)
  const messages = {
    'idle-ranks': owners < everyone.size && `The matrix has rows for only ${owners} of the ${everyone.size} ranks.`,
    'read-whole':
      heldWhole &&
      `The first rank read all of this ${heldWhole} file. Ranks read only their parts of Matrix Market coordinates ` +
        'and of PETSc binary that is not compressed; `krylov convert` writes both.',
  }
  const warnings = Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []))
  return { ...extras, source, matrix: share.block, share, picture, warnings }
}

async function mirrorAsAsked(
  slab: Slab,
  name: string,
  { symmetry }: Settings,
  ranks: Ranks,
  pacer: Pacer,
): Promise<Slab> {
  if (symmetry === 'auto' || symmetry === 'general') return slab
  const { communicator } = ranks
  const side = (await findHalf(slab, [symmetry], pacer, communicator))?.side ?? triangleOfSlabs(slab, communicator)
  if (side) return deliver([triangleOn(side, entriesOf(slab))], ranks, pacer, { mirror: symmetry })
  const mirrored = await deliver([triangleOn('lower', entriesOf(slab))], ranks, pacer, {
    mirror: symmetry,
    partition: slab.partition,
  })
  if (anywhere(communicator, !sameEntries(mirrored, slab))) throw notMirrored(name, symmetry)
  return slab
}

async function transposeAsAsked(slab: Slab, { transpose }: Settings, ranks: Ranks, pacer: Pacer): Promise<Slab> {
  if (transpose === 'none') return slab
  const result = await deliver([transposed(entriesOf(slab))], ranks, pacer)
  const { field, values } = result
  if (transpose === 'conjugate' && field === 'complex') for (let at = 1; at < values.length; at += 2) values[at] *= -1
  return result
}

async function pictureOfSlabs(slab: Slab, communicator: Communicator): Promise<PatternGrid> {
  const own = await patternGrid(slab, PICTURE_CELLS, new Pacer(), {
    firstRow: slab.firstRow,
    rows: slab.partition.rows,
  })
  return { ...own, counts: Uint32Array.from(communicator.sum(Float64Array.from(own.counts))) }
}
