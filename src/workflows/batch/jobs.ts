// From the command line to the list of jobs. Every mistake that can be found without solving is found here.
import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { relative } from 'node:path'
import { laterParts } from '../../formats/index.js'
import { isSpec, parseSpec } from '../../gallery/index.js'
import { type Given, SPELLED_OPTIONS, settingsOf } from '../../options/command-line.js'
import { Pacer } from '../../runtime/pacer.js'
import type { SolveFiles } from '../solve/run.js'
import { type Draft, draftsOf, inputsIn } from './drafts.js'
import { blame, checkedValue, type Entry, entryOfFlags, overlay } from './entry.js'
import { idsOf } from './ids.js'
import type { Input } from './names.js'
import { orNothing } from './or-nothing.js'
import { Outputs } from './outputs.js'

const JOB_FILE = /\.(ya?ml|json)$/i
const DEFAULTS = new Map(SPELLED_OPTIONS.map(({ flag, schema }) => [flag, schema.parse(undefined)]))

export interface Job {
  readonly id: string
  readonly files: SolveFiles
  readonly options: Given
  /** Differs from that of every other job, and changes when an input, an option or an output's name does. */
  readonly fingerprint: string
  /** Inputs that are not there. */
  readonly missing: readonly string[]
}

/** `sources` are job files and matrices, and `flags` those of `solve`. */
export async function listJobs(
  sources: readonly string[],
  flags: Given,
  out: string,
  signal?: AbortSignal,
): Promise<Job[]> {
  const pacer = new Pacer(signal)
  const entries = await readEntries(sources, entryOfFlags(flags), signal)
  await checkExpressions(entries)
  const drafts = draftsOf(entries)
  const ids = idsOf(drafts)
  const outputs = new Outputs(out, sources, drafts)
  const twins = new Map<string, number>()

  const jobs: Job[] = []
  for (const [index, draft] of drafts.entries()) {
    const { entry, matrix, rhs, x0, rhsExpr, options } = draft
    blame(entry.get('matrix')?.[0].place, () => {
      if (isSpec(matrix.name)) parseSpec(matrix.name)
      settingsOf(options, '')
    })
    const id = ids[index]
    const written = outputs.claim(draft, id)
    const stamps = new Map(inputsIn(draft).map(([, input]) => [input, stampOf(input)]))
    const outputNames = Object.values(written).map((path) => path && relative(out, path))
    const digest = digestOf(draft, stamps, outputNames)
    const turn = (twins.get(digest) ?? 0) + 1
    twins.set(digest, turn)
    jobs.push({
      id,
      files: { matrix: matrix.path, rhs: rhs?.path, rhsExpr, x0: x0?.path, ...written },
      options,
      fingerprint: turn > 1 ? `${digest}-${turn}` : digest,
      missing: [...stamps].flatMap(([{ path }, stamp]) => (stamp === undefined ? path : [])),
    })
    await pacer.checkpoint()
  }
  return jobs
}

/** A job as the flags of `solve` and its two arguments, by the keys of a job file. */
export function describeJob({ files: { rhsExpr, ...files }, options }: Job): Given {
  return { ...files, 'rhs-expr': rhsExpr, ...options }
}

async function readEntries(sources: readonly string[], overrides: Entry, signal?: AbortSignal): Promise<Entry[]> {
  const entries: Entry[][] = []
  for (const source of sources) {
    if (JOB_FILE.test(source)) {
      entries.push(await (await import('./job-file.js')).readJobFile(source, overrides, signal))
    } else {
      const matrix = checkedValue('matrix', source, { name: 'The command line' }, '.')
      entries.push([overlay(overrides, new Map([['matrix', [matrix]]]))])
    }
  }
  return entries.flat()
}

async function checkExpressions(entries: readonly Entry[]): Promise<void> {
  for (const { text, place } of new Set(entries.flatMap((entry) => entry.get('rhs-expr') ?? []))) {
    const { compileRhs } = await import('../../inputs/expression.js')
    blame(place, () => compileRhs(text))
  }
}

/** A file counts as changed when its size or its time of writing has, or that of another rank's part. */
function stampOf({ path }: Input): string | undefined {
  if (isSpec(path)) return ''
  const files = orNothing(() => [path, ...laterParts(path)].map((each) => statSync(each, { bigint: true })))
  return files?.map(({ size, mtimeNs }) => `${size} ${mtimeNs}`).join()
}

/** Results are matched by this across versions, so defaults are left out: a new option then changes no old job. */
function digestOf(draft: Draft, stamps: ReadonlyMap<Input, string | undefined>, outputs: unknown[]): string {
  const { rhsExpr, options, attached } = draft
  const inputs = inputsIn(draft).map(([key, input]) => [key, input.name, stamps.get(input)])
  const chosen = Object.entries(options).filter(([flag, value]) => !(flag in attached) && value !== DEFAULTS.get(flag))
  const facts = [inputs.sort(), chosen.sort(), rhsExpr, outputs]
  return createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 24)
}
