// From the name that a user gives to the matrix that it stands for, or to each rank's own rows of that.
import { readSlab } from '../formats/distributed/read.js'
import { type Data, type FileContents, inputPlace, type ReadOptions, readFile, toCsr } from '../formats/index.js'
import { generate, isSpec, matrixOf } from '../gallery/index.js'
import type { Settings } from '../options/schema.js'
import { ALONE, type Communicator } from '../runtime/communicator.js'
import { Pacer } from '../runtime/pacer.js'
import type { Ranks } from '../sparse/distributed/partition.js'
import { type Share, shareOf, wholeShare } from '../sparse/distributed/share.js'
import { takeRows } from '../sparse/distributed/slab.js'
import { type PatternGrid, patternGrid } from '../sparse/pattern.js'
import type { CsrMatrix } from '../sparse/types.js'
import { isSlab, mirrorAsAsked, orient, type Rows, refuseHalf } from './orient.js'

const PICTURE_CELLS = 120

export interface LoadOptions extends ReadOptions {
  /** All that were started, under MPI. */
  readonly ranks?: Communicator
  readonly picture?: boolean
}

/** The matrix to solve with, and where it came from. */
export interface LoadedMatrix extends Pick<Stored, 'rhs' | 'variable' | 'heldWhole'> {
  readonly source: string
  readonly share: Share
  /** Where it has entries, if that was asked for. */
  readonly picture?: PatternGrid
}

interface Stored {
  readonly rows: Rows
  /** The right-hand sides in the same file. */
  readonly rhs?: Data
  /** The matrix's name there, if the file names its parts. */
  readonly variable?: string
  /** The file's format, if the first rank had to hold all of the matrix to read it. */
  readonly heldWhole?: string
  readonly mayBeHalf?: boolean
}

/** Ends the work of a rank that is left with no rows. */
export class NoRows extends Error {}

/** A square matrix, mirrored or transposed as the settings ask. */
export async function loadMatrix(source: string, settings: Settings, options: LoadOptions): Promise<LoadedMatrix> {
  const { ranks: everyone = ALONE, picture: withPicture, ...reading } = options
  const ranks = { communicator: everyone, blockSize: settings.blockSize }
  const pacer = new Pacer(options.signal)
  const { rows: stored, mayBeHalf, ...extras } = await readRows(source, settings, reading, ranks)
  await refuseHalf(stored, mayBeHalf, source, settings, pacer, everyone)
  const rows = await orient(stored, source, settings, pacer, ranks)

  const communicator = isSlab(rows) ? everyone.leading(rows.partition.owners) : everyone
  if (!communicator) throw new NoRows()
  const picture = withPicture ? await pictureOf(rows, communicator) : undefined
  const share = isSlab(rows) ? await shareOf(rows, communicator, pacer) : wholeShare(rows)
  return { ...extras, source, picture, share }
}

/** A matrix of any shape, mirrored if the settings ask. */
export async function loadStored(source: string, settings: Settings, options: ReadOptions): Promise<CsrMatrix> {
  const pacer = new Pacer(options.signal)
  const { rows, mayBeHalf } = await readRows(source, settings, options)
  await refuseHalf(rows, mayBeHalf, source, settings, pacer)
  return mirrorAsAsked(rows, source, settings, pacer)
}

/** The same where it may as well be vectors, and with what else the file holds. A triangle is not doubted. */
export async function loadAny(source: string, settings: Settings, options: ReadOptions): Promise<FileContents> {
  const format = settings.format === 'auto' ? settings.rhsFormat : settings.format
  const contents = await readContents(source, 'either', { ...settings, format }, options)
  if (settings.symmetry === 'auto' || settings.symmetry === 'general') return contents
  const pacer = new Pacer(options.signal)
  const stored = await toCsr(contents.main, inputPlace(source), pacer)
  return { ...contents, main: await mirrorAsAsked(stored, source, settings, pacer) }
}

/** The names in `--variable`. */
export function variablesOf({ variable }: Settings): (string | undefined)[] {
  return variable?.split(',').map((name) => name.trim()) ?? []
}

async function readRows(source: string, settings: Settings, options: ReadOptions, ranks?: Ranks): Promise<Stored> {
  const pacer = new Pacer(options.signal)
  if (!ranks || ranks.communicator.size === 1) {
    const { main, rhs, variable, mayBeHalf } = await readContents(source, 'matrix', settings, options)
    return { rows: await toCsr(main, inputPlace(source), pacer), rhs, variable, mayBeHalf }
  }
  if (isSpec(source)) return { rows: await takeRows(matrixOf(source, pacer), ranks) }
  const { slab, ...rest } = await readSlab(source, withHints(options, settings), ranks)
  return { ...rest, rows: slab }
}

/** All that is in a file, in `-` for standard input, or in a generated problem, as it is stored. */
async function readContents(
  source: string,
  wants: 'matrix' | 'either',
  settings: Settings,
  options: ReadOptions,
): Promise<FileContents> {
  if (isSpec(source)) return { format: 'generated', main: await generate(source, new Pacer(options.signal)) }
  return readFile(source, { ...withHints(options, settings), wants })
}

function withHints(options: ReadOptions, settings: Settings): ReadOptions {
  const { format, indexBase, symmetry, scalar, threads } = settings
  const [variable, rhsVariable] = variablesOf(settings)
  return { ...options, format, indexBase, symmetry, scalar, variable, rhsVariable, threads }
}

/** It is not cut short, as an interrupted run gets its page too. */
async function pictureOf(rows: Rows, communicator: Communicator): Promise<PatternGrid> {
  const own = await patternGrid(rows, PICTURE_CELLS, new Pacer(), { firstRow: rows.firstRow ?? 0, rows: rows.cols })
  return { ...own, counts: Uint32Array.from(communicator.sum(Float64Array.from(own.counts))) }
}
