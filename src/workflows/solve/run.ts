// The work of `solve`: from names of files to files written.

import { requireBackend } from '../../auto/devices.js'
import { checkOutput, writeTextFile } from '../../formats/index.js'
import { isSpec } from '../../gallery/index.js'
import { type LoadedMatrix, loadVectors, type VectorNames } from '../../inputs/matrix.js'
import type { RightHandSide } from '../../inputs/rhs.js'
import { deadlineOf, type Settings } from '../../options/schema.js'
import type { Answers } from '../../report/combine.js'
import type { Progress, Report } from '../../report/schema.js'
import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import { checkDistinct, checkDocument } from '../outputs.js'
import { Workspace } from './cache.js'
import { isWritten, saveX, warned } from './saving.js'

export interface SolveFiles extends VectorNames {
  /** A file, `-` for standard input, or a generated problem. */
  readonly matrix: string
  readonly output?: string
  readonly history?: string
  /** A page that the caller will write. It is only checked here. */
  readonly report?: string
  /** The outputs of other jobs, whose names an older x must not be kept under. */
  readonly reserved?: readonly string[]
}

export interface Listeners {
  readonly signal?: AbortSignal
  onRead?(bytesRead: number, totalBytes: number | undefined): void
  onSetup?(loaded: LoadedMatrix): void
  onProgress?(progress: Progress): void
  onWrite?(): void
}

export async function solveFiles(files: SolveFiles, settings: Settings, listeners: Listeners): Promise<Report> {
  const workspace = new Workspace()
  return solveFilesIn(workspace, files, settings, listeners).finally(() => workspace.clear())
}

/** The same, with whatever the workspace still holds of the solve before. */
export async function solveFilesIn(
  workspace: Workspace,
  files: SolveFiles,
  settings: Settings,
  listeners: Listeners,
): Promise<Report> {
  const { signal } = listeners
  const { stopwatch } = workspace
  const started = performance.now()
  // A solve that failed leaves its time behind.
  stopwatch.collect()
  stopwatch.enter('read')
  await checkFiles(files, settings)
  stopwatch.enter('init')
  await requireBackend(settings)

  stopwatch.enter('read')
  const loaded = await workspace.load(files.matrix, settings, { signal, onProgress: listeners.onRead })
  listeners.onSetup?.(loaded)
  const columns = await loadVectors(files, loaded, settings, signal)

  const history = ['iteration,residual,norm\n']
  const onProgress = (progress: Progress): void => {
    if (files.history) history.push(`${progress.iteration},${progress.relativeResidual},${progress.norm}\n`)
    listeners.onProgress?.(progress)
  }
  const request = { columns, settings, onProgress, pacer: new Pacer(signal, deadlineOf(settings, started)) }
  const answers = await workspace.solve(loaded, request, new Pacer(signal))

  listeners.onWrite?.()
  const report = await writeOutput(answers, files, columns[0].rhs)
  if (files.history) await writeTextFile(files.history, history)
  return { ...report, seconds: { ...report.seconds, total: (performance.now() - started) / 1000 } }
}

async function writeOutput(answers: Answers, files: SolveFiles, rhs: RightHandSide): Promise<Report> {
  const { matrix, output, x0, history, reserved = [] } = files
  if (!output) return answers.report
  const report = await saveX(answers, { output, x0, reserved: reserved.concat(history ?? [], files.report ?? []) })
  if (!rhs.solution || isSpec(matrix) || !isWritten(report)) return report
  return warned(report, 'no-rhs', `No right-hand side was given, so the x written is for a made-up b = ${rhs.source}.`)
}

export async function checkFiles(
  { matrix, rhs, rhsExpr, x0, output, history, report }: SolveFiles,
  settings?: Settings,
): Promise<void> {
  if (rhs !== undefined && rhsExpr !== undefined) {
    throw new KrylovError('bad-option', 'Give either a right-hand side file or --rhs-expr, not both.')
  }
  if (rhsExpr !== undefined) (await import('../../inputs/expression.js')).compileRhs(rhsExpr)
  const named = [matrix, rhs, settings?.nullSpace, settings?.nearNullSpace, settings?.coordinates]
  const kept = named.filter((name) => typeof name === 'string')
  const inputs = x0 === undefined ? kept : [...kept, x0]
  if (inputs.filter((name) => name === '-').length > 1) {
    throw new KrylovError('bad-option', 'Only one input can come from standard input.')
  }
  // x may replace x0: that is how a solve goes on.
  if (output !== undefined) await checkOutput(output, 'vector', kept)
  if (history !== undefined) await checkOutput(history, 'text', inputs)
  if (report !== undefined) await checkDocument('report', report, inputs)
  await checkDistinct({ output, history, report })
}
