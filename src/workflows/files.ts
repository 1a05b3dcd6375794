// The commands' work: from names of files to files written.
import { resolve } from 'node:path'
import {
  checkOutput,
  type ReadOptions,
  readMatrixFile,
  readVectorFile,
  writeMatrixFile,
  writeTextFile,
  writeVectorFile,
} from '../formats/index.js'
import { generate, isSpec } from '../gallery/index.js'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { inspect } from '../sparse/inspection.js'
import type { CsrMatrix } from '../sparse/types.js'
import { deadlineOf, type Settings } from './options.js'
import { orient } from './orient.js'
import { requireBackend } from './plan.js'
import { describeMatrix, type Progress, type Report, SCHEMA_VERSION, VERSION } from './report.js'
import { inventRhs, type RightHandSide } from './rhs.js'
import { Stopwatch } from './stopwatch.js'
import { System } from './system.js'

export interface SolveFiles {
  /** A file, `-` for standard input, or a generated problem. */
  readonly matrix: string
  readonly rhs?: string
  readonly rhsExpr?: string
  readonly x0?: string
  readonly output?: string
  readonly history?: string
}

export interface Listeners {
  readonly signal?: AbortSignal
  onRead?(bytesRead: number, totalBytes: number | undefined): void
  onSetup?(): void
  onProgress?(progress: Progress): void
}

/** A file, `-` for standard input, or a generated problem. */
export function loadMatrix(source: string, options: ReadOptions = {}): Promise<CsrMatrix> {
  return isSpec(source) ? generate(source, new Pacer(options.signal)) : readMatrixFile(source, options)
}

export async function solveFiles(files: SolveFiles, settings: Settings, listeners: Listeners): Promise<Report> {
  const { signal } = listeners
  const started = performance.now()
  const stopwatch = new Stopwatch()
  const pacer = new Pacer(signal)
  await checkFiles(files)
  stopwatch.enter('init')
  await requireBackend(settings)

  stopwatch.enter('read')
  const given = await loadMatrix(files.matrix, { signal, onProgress: listeners.onRead })
  listeners.onSetup?.()
  stopwatch.enter('setup')
  const matrix = await orient(given, files.matrix, settings, pacer)
  stopwatch.enter('read')
  const rhs = await loadRhs(files, matrix, signal)
  const x0 = files.x0 === undefined ? undefined : await readVectorFile(files.x0, matrix.rows, { signal })

  const history = ['iteration,residual,norm\n']
  const onProgress = (progress: Progress): void => {
    if (files.history) history.push(`${progress.iteration},${progress.relativeResidual},${progress.norm}\n`)
    listeners.onProgress?.(progress)
  }
  const system = await System.open({ matrix, source: files.matrix }, settings, stopwatch, pacer)
  const request = { rhs, x0, settings, onProgress, pacer: new Pacer(signal, deadlineOf(settings, started)) }
  const { x, report } = await system.solve(request).finally(() => system.dispose())

  if (files.output) await writeVectorFile(files.output, x)
  if (files.history) await writeTextFile(files.history, history)
  return { ...report, seconds: { ...report.seconds, total: (performance.now() - started) / 1000 } }
}

async function checkFiles({ matrix, rhs, rhsExpr, x0, output, history }: SolveFiles): Promise<void> {
  if (rhs !== undefined && rhsExpr !== undefined) {
    throw new KrylovError('bad-option', 'Give either a right-hand side file or --rhs-expr, not both.')
  }
  if ([matrix, rhs, x0].filter((name) => name === '-').length > 1) {
    throw new KrylovError('bad-option', 'Only one input can come from standard input.')
  }
  const present = (...names: (string | undefined)[]): string[] => names.filter((name) => name !== undefined)
  // x may replace x0: that is how a solve goes on.
  if (output !== undefined) await checkOutput(output, 'vector', present(matrix, rhs))
  if (history === undefined) return
  await checkOutput(history, 'text', present(matrix, rhs, x0))
  if (output !== undefined && resolve(output) === resolve(history)) {
    throw new KrylovError('bad-output', `--output and --history cannot both be ${output}.`)
  }
}

async function loadRhs({ rhs, rhsExpr }: SolveFiles, matrix: CsrMatrix, signal?: AbortSignal): Promise<RightHandSide> {
  if (rhs !== undefined) return { source: rhs, b: await readVectorFile(rhs, matrix.rows, { signal }) }
  if (rhsExpr === undefined) return inventRhs(matrix, new Pacer(signal))
  const { evaluateRhs } = await import('./expression.js')
  return { source: rhsExpr, b: await evaluateRhs(rhsExpr, matrix.rows, new Pacer(signal)) }
}

export interface Generated extends Pick<Report, 'schemaVersion' | 'version' | 'matrix'> {
  readonly output: string
}

/** Writes a generated matrix, as its lower triangle if it is symmetric. */
export async function generateFile(spec: string, output: string, signal?: AbortSignal): Promise<Generated> {
  await checkOutput(output, 'matrix', [])
  const pacer = new Pacer(signal)
  const matrix = await generate(spec, pacer)
  const { symmetry } = await inspect(matrix, pacer)
  const mirror = symmetry.kind === 'general' ? undefined : symmetry.kind
  await writeMatrixFile(output, matrix, { signal, mirror, comment: `krylov generate ${spec}` })
  return { schemaVersion: SCHEMA_VERSION, version: VERSION, matrix: describeMatrix(spec, matrix, symmetry), output }
}
