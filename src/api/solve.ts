// The public functions: they check what a program hands in, and then do what the command does.
// Each takes all that it needs before its first `await`, as the program may then reuse its arrays.
import { fileURLToPath } from 'node:url'
import { PreparedSystem as Engine } from '../engine/prepared-system.js'
import type { Progress } from '../engine/refinement.js'
import { loadStored } from '../inputs/matrix.js'
import { orient, requireSquare } from '../inputs/orient.js'
import { inventRhs, type RightHandSide } from '../inputs/rhs.js'
import { loadSystem } from '../inputs/system.js'
import {
  deadlineOf,
  type Options,
  overrideStopping,
  resolveOptions,
  type Settings,
  type StoppingOptions,
} from '../options/schema.js'
import { buildReport } from '../report/build.js'
import type { Report } from '../report/schema.js'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { Stopwatch } from '../runtime/stopwatch.js'
import { wholeShare } from '../sparse/distributed/share.js'
import {
  isVectorList,
  joinMatrix,
  type MatrixInput,
  type Pattern,
  takeMatrix,
  takeValues,
  takeVectors,
  type Values,
  type VectorInput,
  type VectorList,
} from '../sparse/input.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { takeLists } from './lists.js'

/** What a report calls a matrix or vector that a program handed in. */
const IN_MEMORY = 'memory'
/** The solves that a prepared system is taken to serve, when its device is chosen. */
const PREPARED_SOLVES = 10

interface RunOptions {
  /** Where to start; zero by default. One serves every right-hand side of a list, or each has its own. */
  x0?: VectorInput | VectorList
  /** Ends the iteration early, with the best x so far and the reason `interrupted`. */
  signal?: AbortSignal
  /** Called at the start and for every step. */
  onProgress?: (progress: Progress) => void
}

export type SolveOptions = Options & RunOptions
export type PrepareOptions = Options & Pick<RunOptions, 'signal'>
export type ReadMatrixOptions = Pick<
  PrepareOptions,
  'format' | 'indexBase' | 'symmetry' | 'scalar' | 'variable' | 'threads' | 'signal'
>
export type SystemSolveOptions = StoppingOptions & RunOptions

export interface UpdateOptions {
  keepPrecond?: boolean
  /** Leaves the preconditioner for the next solve to build. The new values are taken all the same. */
  signal?: AbortSignal
}

export interface SolveResult<X extends Float64Array | Float64Array[] = Float64Array> {
  /** The best x found, interleaved if A, b or x0 is complex. For a list of right-hand sides, a list. */
  x: X
  report: Report
}

type EitherResult = SolveResult<Float64Array | Float64Array[]>

/** A matrix that has been set up once, for many right-hand sides. Calls on it run in the order they were made. */
export interface PreparedSystem {
  solve(b?: VectorInput, options?: SystemSolveOptions): Promise<SolveResult>
  solve(b: VectorList, options?: SystemSolveOptions): Promise<SolveResult<Float64Array[]>>
  solve(b?: VectorInput | VectorList, options?: SystemSolveOptions): Promise<EitherResult>
  /**
   * New values for the same pattern, in the order of those that `prepare` got. For a mathjs matrix that is its stored
   * entries column by column if it is sparse, and its nonzero entries row by row if it is dense.
   */
  update(values: Values, options?: UpdateOptions): Promise<void>
  /** Frees the backend's memory, once the calls already made have ended. */
  dispose(): void
}

/** Reads the matrix in a file of any format, plain or gzipped, or generates a problem such as `poisson3d:64`. */
export async function readMatrix(source: string | URL, options: ReadMatrixOptions = {}): Promise<CsrMatrix> {
  if (typeof source !== 'string' && !(source instanceof URL && source.protocol === 'file:')) {
    throw new KrylovError('bad-option', 'readMatrix takes a path, a file URL or a generated problem.')
  }
  const { signal, ...rest } = checked(options)
  return loadStored(source instanceof URL ? fileURLToPath(source) : source, resolveOptions(rest), { signal })
}

/** Solves Ax = b. Falling short resolves with `report.converged` false; bad input throws. With no b, b = A·ones. */
export function solve(A: MatrixInput, b?: VectorInput, options?: SolveOptions): Promise<SolveResult>
/** The same for a list of right-hand sides, which share one set-up and one report. */
export function solve(A: MatrixInput, b: VectorList, options?: SolveOptions): Promise<SolveResult<Float64Array[]>>
export function solve(A: MatrixInput, b?: VectorInput | VectorList, options?: SolveOptions): Promise<EitherResult>
export async function solve(
  A: MatrixInput,
  b?: VectorInput | VectorList,
  options: SolveOptions = {},
): Promise<EitherResult> {
  const started = performance.now()
  const { x0, signal, onProgress, ...rest } = checked(options)
  const { pattern, values, settings, stopwatch } = takeSystem(A, rest)
  const task = takeTask(b, { x0, signal, onProgress }, settings, pattern.rows)
  // Without the signal, so that even the earliest abort ends in a report.
  const matrix = await toMatrix(pattern, values, settings, new Pacer())
  const columns = await columnsOf(matrix, task)
  const system = await open(matrix, settings, columns.length, stopwatch)
  return run(system, columns, task, stopwatch, started).finally(() => system.dispose())
}

/** Analyses, uploads and factors A. */
export async function prepare(A: MatrixInput, options: PrepareOptions = {}): Promise<PreparedSystem> {
  const { signal, ...rest } = checked(options)
  const { pattern, values, settings, stopwatch } = takeSystem(A, rest)

  const setupPacer = new Pacer(signal)
  let matrix = await toMatrix(pattern, values, settings, setupPacer)
  const system = await open(matrix, settings, PREPARED_SOLVES, stopwatch, signal)
  await system.precondition(setupPacer).catch((error: unknown) => {
    system.dispose()
    throw error
  })
  stopwatch.enter()

  let last: Promise<unknown> = Promise.resolve()
  let disposed = false
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    if (disposed) return Promise.reject(new KrylovError('disposed', 'This system has been disposed.'))
    const result = last.then(work).finally(() => stopwatch.enter())
    last = result.catch(() => {})
    return result
  }
  const solveInTurn = async (b?: VectorInput | VectorList, runOptions: SystemSolveOptions = {}) => {
    const { x0, signal, onProgress, ...stopping } = checked(runOptions)
    const task = takeTask(b, { x0, signal, onProgress }, overrideStopping(settings, stopping), pattern.rows)
    return inTurn(async () => run(system, await columnsOf(matrix, task), task, stopwatch, performance.now()))
  }
  return {
    solve: solveInTurn as PreparedSystem['solve'],
    async update(newValues, updateOptions = {}) {
      const { keepPrecond = false, signal, ...others } = checked(updateOptions)
      if (typeof keepPrecond !== 'boolean' || Object.keys(others).length > 0) {
        throw new KrylovError('bad-option', 'The only options of update are signal, and keepPrecond: true or false.')
      }
      const taken = takeValues(pattern, newValues)
      return inTurn(async () => {
        const pacer = new Pacer()
        const updated = await toMatrix(pattern, taken, settings, pacer)
        await system.update(updated, keepPrecond, pacer)
        matrix = updated
        await system.precondition(new Pacer(signal))
      })
    },
    dispose() {
      if (!disposed) void inTurn(async () => system.dispose())
      disposed = true
    },
  }
}

/** Checks what the options' schema does not cover. */
function checked<Given extends object>(options: Given): Given {
  if (typeof options !== 'object' || options === null) throw new KrylovError('bad-option', 'options must be an object.')
  const { signal, onProgress }: RunOptions = options
  if (signal !== undefined && typeof signal?.aborted !== 'boolean') {
    throw new KrylovError('bad-option', 'signal must be an AbortSignal.')
  }
  if (onProgress !== undefined && typeof onProgress !== 'function') {
    throw new KrylovError('bad-option', 'onProgress must be a function.')
  }
  return options
}

/** Checks and copies a matrix and its options, and starts the clock. */
function takeSystem(A: MatrixInput, options: object) {
  const resolved = resolveOptions(options)
  const stopwatch = new Stopwatch()
  stopwatch.enter('read')
  const { pattern, values } = takeMatrix(A)
  requireSquare(pattern, 'The matrix')
  return { pattern, values, settings: takeLists(resolved, pattern.rows), stopwatch }
}

async function toMatrix(pattern: Pattern, values: HostVector, settings: Settings, pacer: Pacer): Promise<CsrMatrix> {
  return orient(await joinMatrix(pattern, values, pacer), 'The matrix', settings, pacer)
}

/** One solve as it was asked for, in arrays of our own. */
interface Task extends Omit<RunOptions, 'x0'> {
  readonly b?: readonly HostVector[]
  /** None, one for all of b, or one for each. */
  readonly x0: readonly HostVector[]
  /** Whether b was given as a list. */
  readonly listed: boolean
  readonly settings: Settings
}

function takeTask(
  given: VectorInput | VectorList | undefined,
  options: RunOptions,
  settings: Settings,
  rows: number,
): Task {
  const b = given === undefined ? undefined : takeVectors('b', given, rows)
  const x0 = options.x0 === undefined ? [] : takeVectors('x0', options.x0, rows)
  const count = b?.length ?? 1
  if (x0.length > 1 && x0.length !== count) {
    throw new KrylovError('size-mismatch', `x0 has ${x0.length} vectors, but b has ${count}.`)
  }
  return { ...options, b, x0, listed: isVectorList(given), settings }
}

async function open(
  matrix: CsrMatrix,
  settings: Settings,
  solves: number,
  stopwatch: Stopwatch,
  signal?: AbortSignal,
): Promise<Engine> {
  const data = await loadSystem(wholeShare(matrix), settings, signal)
  return Engine.open({ ...data, solves }, settings, stopwatch, new Pacer(signal))
}

async function columnsOf(matrix: CsrMatrix, { b, x0 }: Task): Promise<RightHandSide[]> {
  const sides = b?.map((b) => ({ b, source: IN_MEMORY })) ?? [await inventRhs(wholeShare(matrix), new Pacer())]
  return sides.map((side, at) => ({ ...side, x0: x0[at] ?? x0[0] }))
}

async function run(
  system: Engine,
  columns: readonly RightHandSide[],
  task: Task,
  stopwatch: Stopwatch,
  started: number,
): Promise<EitherResult> {
  const { settings, signal, onProgress } = task
  const pacer = new Pacer(signal, deadlineOf(settings, started))
  const facts = await system.solve(columns, { settings, onProgress, pacer })
  const report = buildReport(facts, { source: IN_MEMORY, columns, seconds: stopwatch.collect() })
  const x = facts.map((each) => each.x.values)
  return { x: task.listed ? x : x[0], report }
}
