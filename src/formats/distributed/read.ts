// Reading a matrix so that each rank ends with its own rows.
import { stat } from 'node:fs/promises'
import { Pacer } from '../../runtime/pacer.js'
import { deliver, entriesAt } from '../../sparse/distributed/delivery.js'
import type { Ranks } from '../../sparse/distributed/partition.js'
import type { Slab } from '../../sparse/distributed/slab.js'
import { expandRows } from '../../sparse/transforms.js'
import { naming } from '../checks.js'
import { withUnpacked } from '../containers/unpack.js'
import { toCsr } from '../dense.js'
import { withSource } from '../io/open.js'
import type { ByteSource, Stored } from '../io/source.js'
import { inputPlace } from '../messages.js'
import type { FileContents, ReadOptions } from '../read.js'
import { recognise } from '../table.js'
import { listsEntries, readStretch, scatterListed, slabOfListed } from './matrix-market.js'
import { readPetscRows } from './petsc.js'
import { type LocalEntries, receiveEntries, scatterEntries } from './scatter.js'

/** Only the first rank has more than the slab. */
export interface SlabContents extends Pick<FileContents, 'rhs' | 'variable' | 'mayBeHalf'> {
  readonly slab: Slab
  /** The file's format, if the first rank had to hold all of the matrix to read it. */
  readonly heldWhole?: string
}

export async function readSlab(path: string, options: ReadOptions, ranks: Ranks): Promise<SlabContents> {
  const place = inputPlace(path)
  const pacer = new Pacer(options.signal)
  const inParts = <Result>(read: (file: Stored) => Promise<Result>): Promise<Result> =>
    withSource(path, options, async (source) => read(await source.stored()))

  const [seen, ...seenByOthers] = ranks.communicator.gather(await kindAndSize(path))
  const kind = seenByOthers.every((each) => each?.kind === seen?.kind && each?.size === seen?.size) && seen?.kind
  const rows = kind === 'PETSc binary' && (await inParts((file) => readPetscRows(file, options, ranks)))
  if (rows) return { ...rows, mayBeHalf: true }

  const stretch = kind === LISTED && (await inParts((file) => readStretch(file, ranks.communicator)))
  const { local, ...rest } = stretch ? { local: stretch } : await readAtFirst(path, options, ranks, pacer)
  const slab = local.mirror
    ? slabOfListed(local, options, ranks, place, pacer)
    : naming(place, deliver(local.batches, ranks, pacer))
  return { ...rest, slab: await slab }
}

const LISTED = 'Matrix Market coordinates'

async function kindOf(source: ByteSource, format: string): Promise<string> {
  return format === 'Matrix Market' && (await listsEntries(source)) ? LISTED : format
}

/** What this rank finds under the name, if that is a plain file. Opening a pipe could take bytes from the first rank. */
async function kindAndSize(path: string): Promise<{ kind: string; size: number } | undefined> {
  try {
    if (path === '-' || path.startsWith('/dev/std') || !(await stat(path)).isFile()) return undefined
    return await withSource(path, {}, async (source) => ({
      kind: await kindOf(source, (await recognise(source, { wants: 'matrix' })).name),
      size: source.mostBytes,
    }))
  } catch {
    // The first rank will say what is wrong, or else read it for all.
    return undefined
  }
}

/** For what cannot be read in parts: the first rank reads it from front to back, and scatters the entries. */
async function readAtFirst(
  path: string,
  options: ReadOptions,
  { communicator }: Ranks,
  pacer: Pacer,
): Promise<Omit<SlabContents, 'slab'> & { local: LocalEntries }> {
  if (communicator.rank > 0) return { local: receiveEntries(communicator) }
  return withUnpacked(path, options, async (source) => {
    const request = { ...options, wants: 'matrix' } as const
    const format = await recognise(source, request)
    if ((await kindOf(source, format.name)) === LISTED) return { local: await scatterListed(source, communicator) }
    const { main, rhs, variable, mayBeHalf } = await format.read(source, request)
    const { rows, cols, field, rowPtr, colIdx, values } = await toCsr(main, source, pacer)
    const all = { rows, cols, field, rowIdx: expandRows(rowPtr), colIdx, values }
    const shape = { rows, cols, field, entries: colIdx.length }
    const local = await scatterEntries(communicator, shape, async (begin, end) => entriesAt(all, begin, end))
    return { local, rhs, variable, heldWhole: format.name, mayBeHalf }
  })
}
