// The work of `solve`: from names of files to files written.
import { requireBackend } from '../../auto/devices.js'
import type { Progress } from '../../engine/refinement.js'
import { checkOutput, writeTextFile } from '../../formats/index.js'
import { isSpec } from '../../gallery/index.js'
import type { LoadedMatrix } from '../../inputs/matrix.js'
import { loadVectors, type VectorNames } from '../../inputs/vectors.js'
import { filesIn } from '../../options/command-line.js'
import { deadlineOf, type Settings } from '../../options/schema.js'
import { buildReport, hasProgressed } from '../../report/build.js'
import { type Report, type Warning, warningsOf } from '../../report/schema.js'
import type { Communicator } from '../../runtime/communicator.js'
import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import { collect } from '../../sparse/distributed/whole.js'
import { checkDistinct, checkDocument } from '../outputs.js'
import { SolveCache } from './cache.js'
import { saveX } from './saving.js'
import { standingBy } from './stand-by.js'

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
  onWork?: Pacer['onWork']
  onProgress?(progress: Progress): void
  onWrite?(): void
}

export async function solveFiles(
  files: SolveFiles,
  settings: Settings,
  listeners: Listeners,
  ranks?: Communicator,
): Promise<Report> {
  const cache = new SolveCache()
  return solveFilesIn(cache, files, settings, listeners, ranks).finally(() => cache.clear())
}

/** The same, with whatever the cache still holds of the solve before. Of several ranks, only the first writes files. */
export async function solveFilesIn(
  cache: SolveCache,
  files: SolveFiles,
  settings: Settings,
  listeners: Listeners,
  ranks?: Communicator,
): Promise<Report> {
  const { signal } = listeners
  const { stopwatch } = cache
  const own = ranks?.rank ? { ...files, output: undefined, history: undefined, report: undefined } : files
  const started = performance.now()
  // A solve that failed leaves its time behind.
  stopwatch.collect()
  stopwatch.enter('read')
  await checkFiles(own, settings)
  stopwatch.enter('init')
  await requireBackend(settings)

  stopwatch.enter('read')
  const picture = files.report !== undefined
  const reading = { signal, onProgress: listeners.onRead, ranks, picture }
  const loaded = await standingBy(settings, () => cache.load(files.matrix, settings, reading))
  listeners.onSetup?.(loaded)
  const { source, share } = loaded
  const columns = await loadVectors(files, loaded, settings, signal)

  const history = ['iteration,residual,norm\n']
  const onProgress = (progress: Progress): void => {
    if (own.history) history.push(`${progress.iteration},${progress.relativeResidual},${progress.norm}\n`)
    listeners.onProgress?.(progress)
  }
  const pacer = share.communicator.pace(new Pacer(signal, deadlineOf(settings, started)))
  pacer.own.onWork = listeners.onWork
  const system = await cache.prepare(loaded, settings, columns.length, signal)
  const facts = await system.solve(columns, { settings, pacer, onProgress }).catch((error: unknown) => {
    cache.dropSystem()
    throw error
  })
  const phases = stopwatch.collect()

  listeners.onWrite?.()
  const x = files.output === undefined ? [] : facts.map((each) => collect(share, each.x))
  const madeUp = columns[0].solution && !isSpec(source) ? columns[0].source : undefined
  const answer = { x, converged: facts.every(({ success }) => success), progressed: hasProgressed(facts), madeUp }
  const reserved = (own.reserved ?? []).concat(own.history ?? [], own.report ?? [])
  const saved = own.output ? await saveX(answer, { output: own.output, x0: own.x0, reserved }) : undefined
  if (own.history) await writeTextFile(own.history, history)
  return buildReport(facts, {
    ...{ source, columns, ranks: ranks?.size, replaced: saved?.replaced },
    seconds: { ...phases, total: (performance.now() - started) / 1000 },
    warnings: { before: ranks ? warningsOnRanks(loaded, ranks) : [], after: saved?.warnings ?? [] },
  })
}

function warningsOnRanks({ share: { communicator }, heldWhole }: LoadedMatrix, { size }: Communicator): Warning[] {
  return warningsOf({
    'idle-ranks': communicator.size < size && `The matrix has rows for only ${communicator.size} of the ${size} ranks.`,
    'read-whole':
      heldWhole &&
      `The first rank read all of this ${heldWhole} file. Ranks read only their parts of Matrix Market coordinates ` +
        'and of PETSc binary that is not compressed; `krylov convert` writes both.',
  })
}

export async function checkFiles(
  { matrix, rhs, rhsExpr, x0, output, history, report }: SolveFiles,
  settings?: Settings,
): Promise<void> {
  if (rhs !== undefined && rhsExpr !== undefined) {
    throw new KrylovError('bad-option', 'Give either a right-hand side file or --rhs-expr, not both.')
  }
  if (rhsExpr !== undefined) (await import('../../inputs/expression.js')).compileRhs(rhsExpr)
  const kept = [matrix].concat(rhs ?? [], settings ? filesIn(settings) : [])
  const inputs = x0 === undefined ? kept : [...kept, x0]
  if (inputs.filter((name) => name === '-').length > 1) {
    throw new KrylovError('bad-option', 'Only one input can come from standard input.')
  }
  // x may replace x0: that is how a solve goes on.
  if (output !== undefined) await checkOutput(output, 'vector', kept)
  if (history !== undefined) await checkOutput(history, 'text', inputs)
  if (report !== undefined) await checkDocument('report', report, inputs)
  await checkDistinct({ '--output': output, '--history': history, '--report': report })
}
