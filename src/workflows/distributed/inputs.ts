// The system's files and generated problems, as each rank's own rows of them.
import { readSlab, type SlabContents } from '../../formats/distributed/read.js'
import type { ReadOptions } from '../../formats/index.js'
import { isSpec, matrixOf } from '../../gallery/index.js'
import { anywhere, type Communicator, firstOf } from '../../runtime/communicator.js'
import { Pacer } from '../../runtime/pacer.js'
import type { Crew } from '../../sparse/distributed/partition.js'
import { type Share, shareOf } from '../../sparse/distributed/share.js'
import { deliver, entriesOf, type Slab, takeRows, transposed } from '../../sparse/distributed/slab.js'
import { lowerTriangle, triangleOfSlabs } from '../../sparse/distributed/triangles.js'
import { scatter } from '../../sparse/distributed/whole.js'
import type { HostVector } from '../../sparse/types.js'
import { hintsOf, type LoadedMatrix, readRhs, readX0, type VectorNames } from '../inputs.js'
import type { Settings } from '../options.js'
import { notMirrored, requireSquare, sameEntries } from '../orient.js'
import type { Warning } from '../report.js'
import { computeRhs, type RightHandSide } from '../rhs.js'

export interface LoadedShare extends LoadedMatrix {
  readonly share: Share
  readonly warnings: readonly Warning[]
}

/** Undefined at a rank that is left with no rows. */
export async function loadShare(
  source: string,
  settings: Settings,
  options: ReadOptions,
  everyone: Communicator,
): Promise<LoadedShare | undefined> {
  const crew = { communicator: everyone, blockSize: settings.blockSize }
  const pacer = new Pacer(options.signal)
  const { slab: stored, heldWhole, ...extras }: SlabContents = isSpec(source)
    ? { slab: await takeRows(matrixOf(source, pacer), crew) }
    : await readSlab(source, { ...options, ...hintsOf(settings) }, crew)
  requireSquare({ rows: stored.partition.rows, cols: stored.cols }, source)
  const slab = await transposeAsAsked(await mirrorAsAsked(stored, source, settings, crew, pacer), settings, crew, pacer)

  const { owners } = slab.partition
  const communicator = everyone.leading(owners)
  if (!communicator) return undefined
  const share = await shareOf(slab, communicator, pacer)
  const messages = {
    'idle-ranks': owners < everyone.size && `The matrix has rows for only ${owners} of the ${everyone.size} ranks.`,
    'read-whole':
      heldWhole &&
      `The first rank read all of this ${heldWhole} file. Ranks read only their parts of Matrix Market coordinates ` +
        'and of PETSc binary that is not compressed; `krylov convert` writes both.',
  }
  const warnings = Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []))
  return { ...extras, source, matrix: share.block, share, warnings }
}

async function mirrorAsAsked(slab: Slab, name: string, { symmetry }: Settings, crew: Crew, pacer: Pacer): Promise<Slab> {
  if (symmetry === 'auto' || symmetry === 'general') return slab
  if (triangleOfSlabs(slab, crew.communicator)) return deliver([entriesOf(slab)], crew, pacer, { mirror: symmetry })
  const mirrored = await deliver([lowerTriangle(entriesOf(slab))], crew, pacer, { mirror: symmetry, partition: slab.partition })
  if (anywhere(crew.communicator, !sameEntries(mirrored, slab))) throw notMirrored(name, symmetry)
  return slab
}

async function transposeAsAsked(slab: Slab, { transpose }: Settings, crew: Crew, pacer: Pacer): Promise<Slab> {
  if (transpose === 'none') return slab
  const result = await deliver([transposed(entriesOf(slab))], crew, pacer)
  const { field, values } = result
  if (transpose === 'conjugate' && field === 'complex') for (let at = 1; at < values.length; at += 2) values[at] *= -1
  return result
}

/** The first rank reads the files of vectors, which may be pipes, and sends each rank its rows. */
export async function loadSharedVectors(
  names: VectorNames,
  loaded: LoadedShare,
  settings: Settings,
  signal?: AbortSignal,
): Promise<{ rhs: RightHandSide; x0?: HostVector }> {
  const { share } = loaded
  const { communicator, partition } = share
  const first = communicator.rank === 0
  const given = first ? await readRhs(names, loaded, partition.rows, settings, signal) : undefined
  const source = firstOf(communicator, given?.source)
  const [b] = scatter(share, given && [given.b])
  const rhs = source === undefined ? await computeRhs(names.rhsExpr, share, new Pacer(signal)) : { source, b }
  const guess = first ? await readX0(names, partition.rows, settings, signal) : undefined
  return { rhs, x0: scatter(share, guess && [guess]).at(0) }
}
