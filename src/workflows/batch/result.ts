// A line of results.jsonl. Every later version must go on reading these.
import { errorAt, printable } from '../../formats/messages.js'
import { type Given, SPELLED_OPTIONS } from '../../options/command-line.js'
import { type Columns, optionsCell, REPORT_COLUMNS } from '../../report/csv.js'
import type { Failure } from '../../report/failure.js'
import { type Report, SCHEMA_VERSION } from '../../report/schema.js'
import { describeJob, type Job } from './jobs.js'
import { orNothing } from './or-nothing.js'
import { areWhole, type Sizes, sizesOf } from './written.js'

/** Errors that say nothing of the job, which may well run on another day or another machine. */
const TRANSIENT = [
  'crashed',
  'out-of-memory',
  'backend-unavailable',
  'backend-failed',
  'write-failed',
  'bad-output',
  'internal',
  'interrupted',
]

/** How every result's line begins. */
const OPENING = '{"id":"'

export type Outcome = Report | Failure
export type Result = Outcome & {
  readonly id: string
  readonly job: Given
  readonly fingerprint: string
  readonly bytes?: Sizes
}

export function resultOf(job: Job, outcome: Outcome): Result {
  const bytes = 'error' in outcome ? undefined : sizesOf(job.files, outcome)
  return { id: job.id, ...outcome, job: describeJob(job), fingerprint: job.fingerprint, bytes }
}

/** Undefined for a line that is no result. */
export function parseResult(text: string, path: string): Result | undefined {
  const line: Partial<Result> | null | undefined = orNothing(() => JSON.parse(text.trim()))
  if (Number(line?.schemaVersion) > SCHEMA_VERSION) {
    throw errorAt(
      { name: printable(path) },
      'a later version of krylov wrote this. Use that one, or another --out.',
      'bad-output',
    )
  }
  const whole =
    typeof line?.id === 'string' && typeof line.fingerprint === 'string' && ('error' in line || 'seconds' in line)
  return whole ? (line as Result) : undefined
}

/** Whether this is what a process leaves of a result if it dies while writing it, or a machine if it loses power. */
export function isTorn(text: string): boolean {
  const beginning = text.replace(/\0+$/, '').slice(0, OPENING.length)
  return OPENING.startsWith(beginning) && orNothing(() => JSON.parse(text)) === undefined
}

/** Why a solve ended, or the code of the error that kept it from running. */
export function reasonOf(outcome: Outcome): string {
  return 'error' in outcome ? outcome.error.code : outcome.reason
}

export function isTransient(outcome: Outcome): boolean {
  return TRANSIENT.includes(reasonOf(outcome))
}

/** Whether the job need not run again. */
export async function settles(result: Result, { files }: Job): Promise<boolean> {
  if (isTransient(result)) return false
  return 'error' in result || areWhole(files, result)
}

const text = (key: string) => (result: Result) => result.job[key] as string | undefined

export const RESULT_COLUMNS: Columns<Result> = {
  id: ({ id }) => id,
  matrix: text('matrix'),
  rhs: (result) => text('rhs')(result) ?? text('rhs-expr')(result),
  options: (result) => optionsCell(optionsOf(result)),
  output: text('output'),
  ...REPORT_COLUMNS,
}

export function optionsOf({ job }: Result): Given {
  return Object.fromEntries(SPELLED_OPTIONS.flatMap(({ flag }) => (flag in job ? [[flag, job[flag]]] : [])))
}
