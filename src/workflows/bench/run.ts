// The work of `bench`.
import { existsSync } from 'node:fs'
import { requireBackend } from '../../auto/devices.js'
import { printable } from '../../formats/messages.js'
import { isSpec, parseSpec } from '../../gallery/index.js'
import { loadMatrix } from '../../inputs/matrix.js'
import { loadVectors, type VectorNames } from '../../inputs/vectors.js'
import { filesIn, settingsOf } from '../../options/command-line.js'
import type { Settings } from '../../options/schema.js'
import { type Failure, failure, failureOf } from '../../report/failure.js'
import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import type { PatternGrid } from '../../sparse/pattern.js'
import { checkDistinct, checkDocument } from '../outputs.js'
import { checkFiles, type Listeners } from '../solve/run.js'
import { type Lists, listEntries } from './entries.js'
import { notRun, type RaceInputs, race } from './race.js'
import { type Standing, standingsOf } from './standings.js'

export interface BenchRequest {
  readonly names: VectorNames
  readonly lists: Lists
  readonly repeat: number
}

export interface Race {
  readonly source: string
  readonly standings: readonly Standing[]
  /** Absent if the matrix could not be read, or a signal came first. The one standing then says why. */
  readonly picture?: PatternGrid
}

export interface BenchListeners extends Pick<Listeners, 'onRead'>, Pick<RaceInputs, 'signal' | 'onRun'> {}

/** Among several matrices, one that cannot be read does not cost the results of the rest. */
export async function runBench(
  sources: readonly string[],
  request: BenchRequest,
  listeners: BenchListeners,
): Promise<Race[]> {
  const { signal } = listeners
  const unraced = (source: string, why?: Failure): Race => {
    const outcome = why ?? failure('interrupted', `${printable(source)}: interrupted before its race.`)
    const finish = { entrants: [notRun({}, outcome)], interrupted: !why }
    return { source, standings: standingsOf(finish, source, request.names, 0) }
  }
  const attempt = (source: string): Promise<Race> =>
    benchMatrix(source, request, listeners).catch((error: unknown) => {
      if (sources.length === 1 || !(error instanceof KrylovError)) throw error
      return unraced(source, signal.aborted ? undefined : failureOf(error))
    })

  const races: Race[] = []
  for (const source of sources) races.push(signal.aborted ? unraced(source) : await attempt(source))
  return races
}

async function benchMatrix(
  source: string,
  { names, lists, repeat }: BenchRequest,
  { signal, onRead, onRun }: BenchListeners,
): Promise<Race> {
  const settings = firstSettings(lists)
  const started = performance.now()
  const loaded = await loadMatrix(source, settings, { signal, onProgress: onRead, picture: true })
  const vectors = await loadVectors(names, loaded, settings, signal)
  const read = (performance.now() - started) / 1000

  const entries = await listEntries(loaded.share.block, lists, new Pacer(signal))
  const finish = await race(entries, { loaded, vectors, repeat, signal, onRun })
  return { source, standings: standingsOf(finish, source, names, read), picture: loaded.picture }
}

/** The settings of the first entry, which reads its inputs as every other does. */
export function firstSettings(lists: Lists): Settings {
  return settingsOf(Object.fromEntries([...lists].map(([flag, [first]]) => [flag, first])))
}

/** Refuses what can be seen to be wrong before any race is run. */
export async function checkBench(
  sources: readonly string[],
  { names, lists }: BenchRequest,
  documents: Record<'csv' | 'report', string | undefined>,
): Promise<void> {
  const settings = firstSettings(lists)
  const optionFiles = filesIn(settings)
  if (optionFiles.includes('-')) {
    throw new KrylovError('bad-option', "Each run reads an option's file anew, so that cannot be standard input.")
  }
  const inputs = sources.flatMap((matrix) => [matrix, names.rhs ?? [], names.x0 ?? [], optionFiles].flat())
  const piped = inputs.filter((name) => name === '-')
  if (piped.length > 1) throw new KrylovError('bad-option', 'Standard input can be read only once.')
  for (const matrix of sources) {
    await checkFiles({ matrix, ...names })
    if (isSpec(matrix)) parseSpec(matrix)
    // Reading what is not there gives the error that it would give later.
    else if (matrix !== '-' && !existsSync(matrix)) await loadMatrix(matrix, settings, {})
  }
  for (const flag of ['csv', 'report'] as const) {
    if (documents[flag] !== undefined) await checkDocument(flag, documents[flag], inputs)
  }
  await checkDistinct({ '--csv': documents.csv, '--report': documents.report })
  // An absent backend is one failure among the entries, unless there is no other.
  if (lists.get('backend')?.length === 1 && (lists.get('device')?.length ?? 1) === 1) await requireBackend(settings)
}
