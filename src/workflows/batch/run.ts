// The work of `batch`.
import { setMaxListeners } from 'node:events'
import { join } from 'node:path'
import { settingsOf } from '../../options/command-line.js'
import { VERSIONS, type Versions, type Warning } from '../../report/schema.js'
import { availableCores } from '../../runtime/cgroup.js'
import type { SolveFiles } from '../solve/run.js'
import { partOf, RESULTS, type Shard, TABLE } from './folder.js'
import type { Job } from './jobs.js'
import { checkPage, numberedNamesakes } from './outputs.js'
import { Queue } from './queue.js'
import { isTransient, type Result, reasonOf, resultOf } from './result.js'
import { Runner } from './runner.js'
import { Store } from './store.js'

export interface BatchOptions {
  readonly out: string
  readonly shard: Shard
  readonly resume: boolean
  /** How many jobs run at once. */
  readonly processes: number
  /** A page that the caller will write. It is only checked here. */
  readonly report?: string
}

export interface BatchListeners {
  readonly signal: AbortSignal
  onBegin?(pending: number): void
  onStart?(job: Job): void
  onResult?(result: Result): void
  /** Called at the end for each result of the whole batch that the folder holds, in the order of the jobs. */
  onReview?(result: Result): void
}

type JobWarning = Warning & { readonly id: string }

/** How this run's share of the jobs stands, results kept from earlier runs included. */
export interface BatchSummary extends Versions {
  readonly jobs: number
  readonly converged: number
  readonly notConverged: number
  readonly errors: number
  /** Jobs that an interruption left without a result. */
  readonly unfinished: number
  /** Results that an earlier run left, and that still hold. */
  readonly kept: number
  /** Results that no longer hold, and were moved to earlier.jsonl. */
  readonly setAside: number
  readonly seconds: number
  readonly files: { readonly jsonl: string; readonly csv: string }
  /** The errors first, as those are likelier to be a slip. */
  readonly failures: readonly { id: string; reason: string; message: string }[]
  /** Those of every job, in their order. */
  readonly warnings: readonly JobWarning[]
}

export async function runBatch(
  jobs: readonly Job[],
  options: BatchOptions,
  listeners: BatchListeners,
): Promise<BatchSummary> {
  const { out, shard, resume, processes, report } = options
  const started = performance.now()
  const own = partOf(jobs, shard)
  const store = await Store.open(out, jobs, shard, listeners.signal)
  try {
    // Not before the folder is there, as the page may go into it.
    if (report !== undefined) await checkPage(report, out, jobs)
    const { pending, setAside } = await store.begin(own, resume)
    listeners.onBegin?.(pending.length)
    const namesakes = numberedNamesakes(jobs)
    const filesOf = ({ files }: Job): SolveFiles => ({ ...files, reserved: namesakes.get(files.output ?? '') })
    const unrecorded = await runAll(pending, { processes, filesOf }, store, listeners)

    return await store.finish((ledger) => {
      if (listeners.onReview) for (const result of ledger.results()) listeners.onReview(result)
      const { failures, warnings, ...counts } = tally(ledger.results(own), own.length)
      return {
        ...VERSIONS,
        ...counts,
        kept: own.length - pending.length,
        setAside,
        seconds: (performance.now() - started) / 1000,
        files: { jsonl: join(out, RESULTS), csv: join(out, TABLE) },
        failures,
        warnings: [...warnings, ...unrecorded],
      }
    })
  } finally {
    await store.close()
  }
}

/** Resolves to what must be said of the jobs that were interrupted, and so have no result to say it. */
async function runAll(
  jobs: readonly Job[],
  { processes, filesOf }: { processes: number; filesOf(job: Job): SolveFiles },
  store: Store,
  listeners: BatchListeners,
): Promise<JobWarning[]> {
  const unrecorded: JobWarning[] = []
  const queue = new Queue(jobs)
  const threads = Math.max(1, Math.floor(availableCores() / processes))
  // When results can no longer be recorded, every runner stops.
  const failed = new AbortController()
  const signal = AbortSignal.any([listeners.signal, failed.signal])
  setMaxListeners(0, signal)

  const work = async (_: unknown, number: number): Promise<void> => {
    const runner = new Runner()
    try {
      for (let job = queue.next(number); job && !signal.aborted; job = queue.next(number)) {
        listeners.onStart?.(job)
        const settings = settingsOf(job.options)
        if (job.options.threads === undefined) settings.threads = Math.min(settings.threads, threads)
        const outcome = await runner.run({ files: filesOf(job), settings }, signal)
        const result = resultOf(job, outcome)
        if (signal.aborted && isTransient(outcome)) {
          unrecorded.push(...warningsOf(result).filter(({ code }) => code === 'replaced'))
          return
        }
        store.record(result)
        listeners.onResult?.(result)
      }
    } catch (error) {
      failed.abort(error)
    } finally {
      await runner.close()
    }
  }
  await Promise.all(Array.from({ length: Math.min(processes, jobs.length) }, work))
  failed.signal.throwIfAborted()
  return unrecorded
}

function warningsOf(result: Result): JobWarning[] {
  return 'error' in result ? [] : result.warnings.map((warning) => ({ id: result.id, ...warning }))
}

function tally(results: Iterable<Result>, jobs: number) {
  const errors: BatchSummary['failures'][number][] = []
  const short: typeof errors = []
  const warnings: JobWarning[] = []
  let converged = 0
  for (const result of results) {
    warnings.push(...warningsOf(result))
    const named = { id: result.id, reason: reasonOf(result) }
    if ('error' in result) errors.push({ ...named, message: result.error.message })
    else if (result.converged) converged++
    else short.push({ ...named, message: result.message ?? '' })
  }
  const failures = [...errors, ...short]
  const unfinished = jobs - converged - failures.length
  return { jobs, converged, notConverged: short.length, errors: errors.length, unfinished, failures, warnings }
}
