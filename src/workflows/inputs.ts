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
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import type { Settings } from './options.js'
import { mirrorAsAsked, orient } from './orient.js'
import { inventRhs, type RightHandSide } from './rhs.js'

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
): Promise<{ rhs: RightHandSide; x0?: HostVector }> {
  const rhs = await loadRhs(names, loaded, settings, signal)
  if (names.x0 === undefined) return { rhs }
  // No flag is x0's, so that the x of a solve can be handed back under the same flags.
  const hints: Hints = { formatFlag: '`krylov convert` the file and --format' }
  const options = { ...hints, role: 'guess', threads: settings.threads, signal } as const
  return { rhs, x0: onlyColumn(await readVectorsFile(names.x0, loaded.matrix.rows, options), names.x0) }
}

async function loadRhs(
  { rhs, rhsExpr }: VectorNames,
  loaded: LoadedMatrix,
  { rhsFormat, indexBase, variable, threads }: Settings,
  signal?: AbortSignal,
): Promise<RightHandSide> {
  const { matrix, source } = loaded
  const pacer = new Pacer(signal)
  if (rhs !== undefined) {
    // A single name is the right-hand side's only if the matrix's file had no use for it.
    const [first, second = loaded.variable === undefined ? first : undefined] = namesIn(variable)
    const options = { format: rhsFormat, formatFlag: '--rhs-format', indexBase, variable: second, threads, signal }
    return { source: rhs, b: onlyColumn(await readVectorsFile(rhs, matrix.rows, options), rhs) }
  }
  if (rhsExpr !== undefined) {
    const { evaluateRhs } = await import('./expression.js')
    return { source: rhsExpr, b: await evaluateRhs(rhsExpr, matrix.rows, pacer) }
  }
  if (!loaded.rhs) return inventRhs(matrix, pacer)
  return { source, b: onlyColumn(await toColumns(loaded.rhs, matrix.rows, inputPlace(source), pacer), source) }
}

function namesIn(variable: string | undefined): (string | undefined)[] {
  return variable?.split(',').map((name) => name.trim()) ?? []
}

function onlyColumn(columns: Columns, path: string): HostVector {
  if (columns.length === 1) return columns[0]
  const parts = columns.length === 2 ? ' If two columns of text are real and imaginary parts, label them "re im".' : ''
  const cause = `there are ${columns.length} columns of vectors, but a solve takes one. Give each a file of its own.`
  throw errorAt(inputPlace(path), cause + parts, 'bad-vector')
}
