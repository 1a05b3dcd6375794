// From the names that a user gives to the matrix and vectors that they stand for.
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
import { Pacer } from '../runtime/pacer.js'
import { toVector } from '../sparse/input.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { Column } from './columns.js'
import type { NullSpaceChoice } from './null-space.js'
import type { Settings } from './options.js'
import { mirrorAsAsked, orient } from './orient.js'
import { inventRhs, type RightHandSide } from './rhs.js'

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
  /** The right-hand sides in the same file. */
  readonly rhs?: Data
  /** The matrix's name there, if the file names its parts. */
  readonly variable?: string
}

/** All that is in a file, in `-` for standard input, or in a generated problem, as it is stored. */
async function loadContents(
  source: string,
  wants: 'matrix' | 'either',
  { format, indexBase, symmetry, variable, threads }: Settings,
  options: ReadOptions,
): Promise<FileContents> {
  if (isSpec(source)) return { format: 'generated', main: await generate(source, new Pacer(options.signal)) }
  const [name, rhsVariable] = namesIn(variable)
  return readFile(source, { ...options, wants, format, indexBase, symmetry, variable: name, rhsVariable, threads })
}

/** A matrix of any shape, mirrored if the settings ask. */
export async function loadStored(source: string, settings: Settings, options: ReadOptions): Promise<CsrMatrix> {
  const { main } = await loadContents(source, 'matrix', settings, options)
  const pacer = new Pacer(options.signal)
  return mirrorAsAsked(await toCsr(main, inputPlace(source), pacer), source, settings, pacer)
}

/** The same where it may as well be vectors, and with what else the file holds. */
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
  const { main, rhs, variable } = await loadContents(source, 'matrix', settings, options)
  const pacer = new Pacer(options.signal)
  const matrix = await orient(await toCsr(main, inputPlace(source), pacer), source, settings, pacer)
  return { source, matrix, rhs, variable }
}

export async function loadVectors(
  names: VectorNames,
  loaded: LoadedMatrix,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Column[]> {
  const sides = await loadRhs(names, loaded, settings, signal)
  if (names.x0 === undefined) return sides.map((rhs) => ({ rhs }))
  const options = { ...WITHOUT_FLAG, role: 'guess', threads: settings.threads, signal } as const
  return withGuesses(sides, await readVectorsFile(names.x0, loaded.matrix.rows, options), names.x0)
}

/** One x0 serves every right-hand side, or each has its own. */
function withGuesses(sides: readonly RightHandSide[], guesses: Columns, path: string): Column[] {
  if (guesses.length === 1 || guesses.length === sides.length)
    return sides.map((rhs, at) => ({ rhs, x0: guesses[at] ?? guesses[0] }))
  const cause = `there are ${guesses.length} columns of vectors, but b has ${sides.length}.`
  throw errorAt(inputPlace(path), cause, 'size-mismatch')
}

export async function loadNullSpace(
  { nullSpace, threads }: Settings,
  { rows, field }: CsrMatrix,
): Promise<NullSpaceChoice> {
  if (typeof nullSpace !== 'string') return nullSpace.map((vector, at) => toVector(`nullSpace[${at}]`, vector, rows))
  const name = nullSpace.toLowerCase()
  if (name === 'auto' || name === 'none' || name === 'constant') return name
  // Only beside a complex matrix may two columns of text be one vector's parts.
  return readVectorsFile(nullSpace, rows, { ...WITHOUT_FLAG, format: field === 'real' ? 'dense' : 'auto', threads })
}

async function loadRhs(
  { rhs, rhsExpr }: VectorNames,
  loaded: LoadedMatrix,
  { rhsFormat, indexBase, variable, threads }: Settings,
  signal?: AbortSignal,
): Promise<RightHandSide[]> {
  const { matrix, source } = loaded
  const pacer = new Pacer(signal)
  if (rhs !== undefined) {
    // A single name is the right-hand side's only if the matrix's file had no use for it.
    const [first, second = loaded.variable === undefined ? first : undefined] = namesIn(variable)
    const options = { format: rhsFormat, formatFlag: '--rhs-format', indexBase, variable: second, threads, signal }
    return (await readVectorsFile(rhs, matrix.rows, options)).map((b) => ({ source: rhs, b }))
  }
  if (rhsExpr !== undefined) {
    const { evaluateRhs } = await import('./expression.js')
    return [{ source: rhsExpr, b: await evaluateRhs(rhsExpr, matrix.rows, pacer) }]
  }
  if (!loaded.rhs) return [await inventRhs(matrix, pacer)]
  return (await toColumns(loaded.rhs, matrix.rows, inputPlace(source), pacer)).map((b) => ({ source, b }))
}

function namesIn(variable: string | undefined): (string | undefined)[] {
  return variable?.split(',').map((name) => name.trim()) ?? []
}
