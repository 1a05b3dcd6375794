// The work of `solve`: from names of files to files written.
import { resolve } from 'node:path'
import { checkOutput, writeTextFile, writeVectorFile } from '../formats/index.js'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { loadMatrix, loadVectors, type VectorNames } from './inputs.js'
import { deadlineOf, type Settings } from './options.js'
import { requireBackend } from './plan.js'
import type { Progress, Report } from './report.js'
import { Stopwatch } from './stopwatch.js'
import { System } from './system.js'

export interface SolveFiles extends VectorNames {
  /** A file, `-` for standard input, or a generated problem. */
  readonly matrix: string
  readonly output?: string
  readonly history?: string
}

export interface Listeners {
  readonly signal?: AbortSignal
  onRead?(bytesRead: number, totalBytes: number | undefined): void
  onSetup?(): void
  onProgress?(progress: Progress): void
  onWrite?(): void
}

export async function solveFiles(files: SolveFiles, settings: Settings, listeners: Listeners): Promise<Report> {
  const { signal } = listeners
  const started = performance.now()
  const stopwatch = new Stopwatch()
  const pacer = new Pacer(signal)
  stopwatch.enter('read')
  await checkFiles(files)
  stopwatch.enter('init')
  await requireBackend(settings)

  stopwatch.enter('read')
  const loaded = await loadMatrix(files.matrix, settings, { signal, onProgress: listeners.onRead })
  listeners.onSetup?.()
  const { rhs, x0 } = await loadVectors(files, loaded, settings, signal)

  const history = ['iteration,residual,norm\n']
  const onProgress = (progress: Progress): void => {
    if (files.history) history.push(`${progress.iteration},${progress.relativeResidual},${progress.norm}\n`)
    listeners.onProgress?.(progress)
  }
  const system = await System.open(loaded, settings, stopwatch, pacer)
  const request = { rhs, x0, settings, onProgress, pacer: new Pacer(signal, deadlineOf(settings, started)) }
  const { x, report } = await system.solve(request).finally(() => system.dispose())

  listeners.onWrite?.()
  if (files.output) await writeVectorFile(files.output, x)
  if (files.history) await writeTextFile(files.history, history)
  return { ...report, seconds: { ...report.seconds, total: (performance.now() - started) / 1000 } }
}

async function checkFiles({ matrix, rhs, rhsExpr, x0, output, history }: SolveFiles): Promise<void> {
  if (rhs !== undefined && rhsExpr !== undefined) {
    throw new KrylovError('bad-option', 'Give either a right-hand side file or --rhs-expr, not both.')
  }
  if (rhsExpr !== undefined) (await import('./expression.js')).compileRhs(rhsExpr)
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
