// A batch in the terminal.
import type { Job } from '../workflows/batch/jobs.js'
import type { BatchListeners, BatchSummary } from '../workflows/batch/run.js'
import { solveCommand } from '../workflows/bench/standings.js'
import type { ProgressBar } from './progress.js'
import { paletteOf, printRow } from './terminal.js'
import { count, duration, grouped, oneLine, plain, wrap } from './text.js'

const LISTED_FAILURES = 10
/** Of each kind, so that a common warning does not crowd out a rare one. */
const LISTED_WARNINGS = 3

/** Shows the jobs done, those that failed, and the one begun last. */
export function progressOn(bar: ProgressBar): Omit<BatchListeners, 'signal'> {
  let [total, done, failed] = [0, 0, 0]
  return {
    onBegin(pending) {
      total = pending
    },
    onStart({ id }) {
      const failures = failed > 0 ? `, ${grouped(failed)} failed` : ''
      bar.show('jobs', done / total, `${grouped(done)} of ${grouped(total)}${failures}  ${oneLine(id)}`)
    },
    onResult({ converged }) {
      done++
      if (!converged) failed++
    },
  }
}

export function printJobs(jobs: readonly Job[]): void {
  const { stdout } = process
  const { bold, yellow } = paletteOf(stdout)
  for (const { id, files, options, missing } of jobs) {
    const { matrix, output, history } = files
    stdout.write(`${bold(oneLine(id))}\n  ${solveCommand(matrix, files, { ...options, output, history })}\n`)
    for (const path of missing) stdout.write(`  ${yellow('missing:')} ${oneLine(path)}\n`)
  }
  stdout.write(`\n${count(jobs.length, 'job')}. Nothing was run.\n`)
}

export function printJobWarnings({ warnings, files }: BatchSummary): void {
  const warn = (text: string): void => printRow(process.stderr, 'warning:', text, paletteOf(process.stderr).yellow)
  for (const kind of new Set(warnings.map(({ code }) => code))) {
    const alike = warnings.filter(({ code }) => code === kind)
    for (const { id, message } of alike.slice(0, LISTED_WARNINGS)) warn(`${oneLine(id)}: ${message}`)
    const more = alike.length - LISTED_WARNINGS
    if (more > 0) warn(`${kind} in ${count(more, 'more job')}; see ${oneLine(files.jsonl)}.`)
  }
}

export function printBatch(summary: BatchSummary, report: string | undefined, stream: NodeJS.WriteStream): void {
  const { jobs, converged, notConverged, errors, unfinished, kept, setAside, seconds, files, failures } = summary
  const { bold, dim, green, red } = paletteOf(stream)
  for (const { id, reason, message } of failures.slice(0, LISTED_FAILURES)) {
    stream.write(`${bold(oneLine(id))}  ${red(oneLine(reason))}\n  ${wrap(plain(message), 2, stream)}\n`)
  }
  if (failures.length > LISTED_FAILURES) stream.write(dim(`and ${grouped(failures.length - LISTED_FAILURES)} more\n`))
  if (failures.length > 0) stream.write('\n')

  const ran = jobs - kept - unfinished
  const earlier = kept > 0 ? `, and kept ${count(kept, 'earlier result')}` : ''
  printRow(stream, 'ran', `${count(ran, 'job')} in ${duration(seconds)}${earlier}`)
  if (setAside > 0) printRow(stream, 'moved', `${count(setAside, 'result')} that no longer held, to earlier.jsonl`)
  printRow(stream, 'results', [files.jsonl, files.csv, report ?? []].flat().map(oneLine).join(', '))

  const rest = [
    notConverged > 0 && `${grouped(notConverged)} did not`,
    errors > 0 && `${grouped(errors)} could not run`,
    unfinished > 0 && `${grouped(unfinished)} left for --resume`,
  ].filter(Boolean)
  const verdict = (converged === jobs ? green : red).bold(`${grouped(converged)} of ${count(jobs, 'job')} converged`)
  stream.write(`\n${verdict}${rest.length > 0 ? `; ${rest.join(', ')}` : ''}.\n`)
}
