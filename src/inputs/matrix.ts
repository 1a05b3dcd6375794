// From the names that a user gives to the matrix and vectors that they stand for.

import type { NullSpaceChoice } from '../engine/null-space.js'
import {
  type Columns,
  type Data,
  errorAt,
  type FileContents,
  type Hints,
  inputPlace,
  type ReadOptions,
  readFile,
  readVectorsFile,
  toColumns,
  toCsr,
} from '../formats/index.js'
import { generate, isSpec } from '../gallery/index.js'
import type { Settings } from '../options/schema.js'
import type { Column } from '../report/combine.js'
import { Pacer } from '../runtime/pacer.js'
import { type Share, wholeShare } from '../sparse/distributed/share.js'
import { scatter } from '../sparse/distributed/whole.js'
import { toVector } from '../sparse/input.js'
import type { PatternGrid } from '../sparse/pattern.js'
import type { CsrMatrix } from '../sparse/types.js'
import { doubtfulHalf, halfOrWhole, mirrorAsAsked, orient } from './orient.js'
import { expressRhs, inventRhs, type RightHandSide } from './rhs.js'

/** For a file that no flag describes, such as x0: the x of a solve can then be handed back under the same flags. */
const WITHOUT_FLAG: Hints = { formatFlag: '`krylov convert` the file and --format' }

export interface VectorNames {
  readonly rhs?: string
  readonly rhsExpr?: string
  readonly x0?: string
}

/** The matrix to solve with, and where it came from. */
export interface LoadedMatrix {
  readonly matrix: CsrMatrix
  readonly source: string
  /** This rank's part of it. Under MPI, `matrix` is only the block on the diagonal, and `picture` shows them all. */
  readonly share: Share
  readonly picture?: PatternGrid
  /** The right-hand sides in the same file. */
  readonly rhs?: Data
  /** The matrix's name there, if the file names its parts. */
  readonly variable?: string
}

/** All that is in a file, in `-` for standard input, or in a generated problem, as it is stored. */
async function loadContents(
  source: string,
  wants: 'matrix' | 'either',
  settings: Settings,
  options: ReadOptions,
): Promise<FileContents> {
  if (isSpec(source)) return { format: 'generated', main: await generate(source, new Pacer(options.signal)) }
  return readFile(source, { ...options, ...hintsOf(settings), wants })
}

/** What the settings say of the matrix's file. */
export function hintsOf({ format, indexBase, symmetry, scalar, variable, threads }: Settings): ReadOptions {
  const [name, rhsVariable] = namesIn(variable)
  return { format, indexBase, symmetry, scalar, variable: name, rhsVariable, threads }
}

/** Refuses a triangle of which neither the file nor the settings say whether it is all of the matrix. */
export async function requireWhole(
  { main, mayBeHalf }: FileContents,
  source: string,
  settings: Settings,
  pacer: Pacer,
): Promise<void> {
  if (!mayBeHalf || main.rows !== main.cols) return
  const matrix = await toCsr(main, inputPlace(source), pacer)
  const half = await doubtfulHalf(matrix, settings, pacer)
  if (half) throw halfOrWhole(source, matrix, half)
}

async function loadWhole(
  source: string,
  settings: Settings,
  options: ReadOptions,
): Promise<FileContents & { main: CsrMatrix }> {
  const pacer = new Pacer(options.signal)
  const stored = await loadContents(source, 'matrix', settings, options)
  const contents = { ...stored, main: await toCsr(stored.main, inputPlace(source), pacer) }
  await requireWhole(contents, source, settings, pacer)
  return contents
}

/** A matrix of any shape, mirrored if the settings ask. */
export async function loadStored(source: string, settings: Settings, options: ReadOptions): Promise<CsrMatrix> {
  const { main } = await loadWhole(source, settings, options)
  return mirrorAsAsked(main, source, settings, new Pacer(options.signal))
}

/** The same where it may as well be vectors, and with what else the file holds. A triangle is not doubted. */
export async function loadAny(source: string, settings: Settings, options: ReadOptions): Promise<FileContents> {
  const format = settings.format === 'auto' ? settings.rhsFormat : settings.format
  const contents = await loadContents(source, 'either', { ...settings, format }, options)
  if (settings.symmetry === 'auto' || settings.symmetry === 'general') return contents
  const pacer = new Pacer(options.signal)
  const stored = await toCsr(contents.main, inputPlace(source), pacer)
  return { ...contents, main: await mirrorAsAsked(stored, source, settings, pacer) }
}

/** A square matrix, mirrored or transposed as the settings ask. */
export async function loadMatrix(source: string, settings: Settings, options: ReadOptions): Promise<LoadedMatrix> {
  const { main, rhs, variable } = await loadWhole(source, settings, options)
  const matrix = await orient(main, source, settings, new Pacer(options.signal))
  return { source, matrix, share: wholeShare(matrix), rhs, variable }
}

export async function loadVectors(
  names: VectorNames,
  loaded: LoadedMatrix,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Column[]> {
  const sides = await loadRhs(names, loaded, settings, signal)
  if (names.x0 === undefined) return sides.map((rhs) => ({ rhs }))
  const options = {
    ...WITHOUT_FLAG,
    role: 'guess',
    scalar: settings.scalar,
    threads: settings.threads,
    signal,
  } as const
  return withGuesses(sides, await readShared(names.x0, loaded.share, options), names.x0)
}

/** One x0 serves every right-hand side, or each has its own. */
function withGuesses(sides: readonly RightHandSide[], guesses: Columns, path: string): Column[] {
  if (guesses.length === 1 || guesses.length === sides.length)
    return sides.map((rhs, at) => ({ rhs, x0: guesses[at] ?? guesses[0] }))
  const cause = `there are ${guesses.length} columns of vectors, but b has ${sides.length}.`
  throw errorAt(inputPlace(path), cause, 'size-mismatch')
}

export async function loadNullSpace({ nullSpace, scalar, threads }: Settings, share: Share): Promise<NullSpaceChoice> {
  const { rows, field } = share.block
  if (typeof nullSpace !== 'string') return nullSpace.map((vector, at) => toVector(`nullSpace[${at}]`, vector, rows))
  const name = nullSpace.toLowerCase()
  if (name === 'auto' || name === 'none' || name === 'constant') return name
  // Only beside a complex matrix may two columns of text be one vector's parts.
  return readShared(nullSpace, share, { ...WITHOUT_FLAG, format: field === 'real' ? 'dense' : 'auto', scalar, threads })
}

/** This rank's rows of the vectors in a file, which may be a pipe. */
function readShared(path: string, share: Share, options: Parameters<typeof readVectorsFile>[2]): Promise<Columns> {
  return scatter(share, () => readVectorsFile(path, share.partition.rows, options))
}

async function loadRhs(
  { rhs, rhsExpr }: VectorNames,
  loaded: LoadedMatrix,
  { rhsFormat, indexBase, scalar, variable, threads }: Settings,
  signal?: AbortSignal,
): Promise<RightHandSide[]> {
  const { share, source, rhs: beside } = loaded
  const pacer = new Pacer(signal)
  if (rhs !== undefined) {
    // A single name is the right-hand side's only if the matrix's file had no use for it.
    const [first, second = loaded.variable === undefined ? first : undefined] = namesIn(variable)
    const options = {
      format: rhsFormat,
      formatFlag: '--rhs-format',
      indexBase,
      scalar,
      variable: second,
      threads,
      signal,
    }
    return (await readShared(rhs, share, options)).map((b) => ({ source: rhs, b }))
  }
  if (rhsExpr !== undefined) return [await expressRhs(rhsExpr, share, pacer)]
  const columns = await scatter(share, async () =>
    beside ? toColumns(beside, share.partition.rows, inputPlace(source), pacer) : [],
  )
  return columns.length > 0 ? columns.map((b) => ({ source, b })) : [await inventRhs(share, pacer)]
}

function namesIn(variable: string | undefined): (string | undefined)[] {
  return variable?.split(',').map((name) => name.trim()) ?? []
}
