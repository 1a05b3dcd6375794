// Globs and lists multiplied out.
import { combinations, type Given, namesFile, SPELLED_OPTIONS } from '../../options/command-line.js'
import { type Entry, mistake, OUTPUT_KEYS, type Value } from './entry.js'
import { type Input, inputsOf, placeholdersOf } from './names.js'

const MOST_JOBS = 100_000

/** What changes least of a solve's work varies fastest, so that neighbours share the most. */
const OPTIONS = ['reading', 'setup', 'stopping'].flatMap((stage) =>
  SPELLED_OPTIONS.filter((option) => option.stage === stage),
)

/** A job that has no id yet, and so no names for its outputs. */
export interface Draft {
  readonly entry: Entry
  readonly matrix: Input
  readonly rhs?: Input
  readonly x0?: Input
  readonly rhsExpr?: string
  readonly options: Given
  /** The files that options name, by their flags. `options` has their paths. */
  readonly attached: Readonly<Record<string, Input>>
}

export function draftsOf(entries: readonly Entry[]): Draft[] {
  const drafts: Draft[] = []
  for (const entry of entries) {
    const values = (key: string): readonly Value[] => entry.get(key) ?? []
    for (const key of ['id', ...OUTPUT_KEYS]) {
      if (values(key).length > 1) throw mistake(values(key)[1].place, `${key} takes one value, not a list.`)
    }
    for (const matrix of values('matrix').flatMap((value) => inputsOf(value))) {
      const lists = choicesOf(values, matrix)
      if (drafts.length + lists.reduce((count, [, items]) => count * items.length, 1) > MOST_JOBS) {
        throw mistake(values('matrix')[0].place, `with this, there are more than ${MOST_JOBS} jobs. Split the batch.`)
      }
      for (const { rhs, rhsExpr, x0, ...chosen } of combinations(lists)) {
        const files = Object.entries(chosen).filter((pair): pair is [string, Input] => typeof pair[1] === 'object')
        const options = { ...chosen, ...Object.fromEntries(files.map(([flag, { path }]) => [flag, path])) }
        drafts.push({ entry, matrix, rhs, rhsExpr, x0, options, attached: Object.fromEntries(files) } as Draft)
      }
    }
  }
  return drafts
}

/** Every file that a job reads, by its key. */
export function inputsIn({ matrix, rhs, x0, attached }: Draft): [string, Input][] {
  return Object.entries({ matrix, rhs, x0, ...attached }).filter((pair): pair is [string, Input] => !!pair[1])
}

/** What each key may be for this matrix. A file is an `Input`. */
function choicesOf(values: (key: string) => readonly Value[], matrix: Input): [string, unknown[]][] {
  const files = (value: Value): Input[] => inputsOf(value, placeholdersOf(matrix, value.base))
  const options = OPTIONS.map((option): [string, unknown[]] => [
    option.flag,
    values(option.flag).flatMap((value): unknown => (namesFile(option, value.meaning) ? files(value) : value.meaning)),
  ])
  const vectors = {
    rhs: values('rhs').flatMap(files),
    rhsExpr: values('rhs-expr').map(({ text }) => text),
    x0: values('x0').flatMap(files),
  }
  return [...options, ...Object.entries(vectors)].filter(([, items]) => items.length > 0)
}
