// What a job file or a command line says of some jobs, before globs and lists are multiplied out.
import { closest, distance } from 'fastest-levenshtein'
import { errorAt, type Place, quote } from '../../formats/messages.js'
import { commaList, flagName, type Given, readValue, SPELLED_OPTIONS } from '../../options/command-line.js'
import { KrylovError } from '../../runtime/errors.js'

export const OUTPUT_KEYS = ['output', 'history'] as const
export type OutputKey = (typeof OUTPUT_KEYS)[number]
export const KEYS = [
  'id',
  'matrix',
  'rhs',
  'x0',
  'rhs-expr',
  ...OUTPUT_KEYS,
  ...SPELLED_OPTIONS.map(({ flag }) => flag),
]

/** Flags that are of a whole run. */
const RUN_FLAGS = ['out', 'resume', 'shard', 'dry-run', 'report', 'json']

/** Words that people use for a key, though they look nothing like it. */
const SYNONYMS: Readonly<Record<string, string>> = {
  a: 'matrix',
  file: 'matrix',
  input: 'matrix',
  matrices: 'matrix',
  b: 'rhs',
  x: 'output',
  o: 'output',
  name: 'id',
  method: 'solver',
  pc: 'precond',
  tolerance: 'rtol',
  tol: 'rtol',
  timeout: 'time-limit',
}

/** One value of a key. */
export interface Value {
  readonly text: string
  readonly place: Place
  /** The folder that a relative input is in. */
  readonly base: string
  /** What the text means, if the key is an option. */
  readonly meaning?: unknown
}

/** The values of each key. None at all takes back a default. */
export type Entry = ReadonlyMap<string, readonly Value[]>

export function mistake(place: Place, cause: string): KrylovError {
  return errorAt(place, cause, 'bad-option')
}

/** Gives a place to the refusal of a check that knows of none. */
export function blame(place: Place | undefined, check: () => void): void {
  try {
    check()
  } catch (error) {
    throw place && error instanceof KrylovError ? mistake(place, error.message) : error
  }
}

/** A sentence that offers the known word nearest to this one, if any is near. */
export function suggestion(word: string, known: readonly string[]): string | undefined {
  const guess = (/[a-z]/.test(word) ? flagName(word) : word.toLowerCase()).replace(/[\s_]+/g, '-').replace(/^-+/, '')
  const nearest = closest(guess, known)
  const offered =
    known.find((each) => each === SYNONYMS[guess]) ??
    (distance(guess, nearest) <= Math.max(1, guess.length / 3) ? nearest : undefined) ??
    known.find((each) => Math.min(each.length, guess.length) > 2 && (guess.startsWith(each) || each.startsWith(guess)))
  return offered && `Did you mean ${offered}?`
}

export function checkKey(key: string, known: readonly string[], place: Place): void {
  if (known.includes(key)) return
  if (RUN_FLAGS.includes(key)) throw mistake(place, `${key} is not a job's to set. Give --${key} on the command line.`)
  const advice = /[:=]/.test(key)
    ? 'Write a key, a colon, a space and then the value.'
    : (suggestion(key, known) ?? `The keys here are ${known.join(', ')}.`)
  throw mistake(place, `there is no key ${quote(key)}. ${advice}`)
}

export function checkedValue(key: string, text: string, place: Place, base: string): Value {
  if (text.trim() === '') throw mistake(place, `${key} has no value.`)
  if (/^[“”„‘’]/.test(text)) throw mistake(place, `${quote(text)} has curly quotes. Use straight ones.`)
  const option = SPELLED_OPTIONS.find(({ flag }) => flag === key)
  if (!option) return { text, place, base }

  const meaning = readValue(option, text)
  if (option.schema.safeParse(meaning).success) return { text, place, base, meaning }
  const { expects, words = [] } = option
  const advice = text.includes(',')
    ? 'A list goes in brackets, as in [a, b], and a number has a decimal point.'
    : words.length > 0 && suggestion(text, words)
  throw mistake(place, `${key} must be ${expects}, not ${quote(text)}.${advice ? ` ${advice}` : ''}`)
}

/** Options may be comma lists there. */
export function entryOfFlags(flags: Given): Entry {
  const present = KEYS.filter((key) => flags[key] !== undefined)
  return new Map(
    present.map((key) => {
      const option = SPELLED_OPTIONS.find(({ flag }) => flag === key)
      const texts = option ? commaList(option, flags[key]) : [String(flags[key])]
      return [key, texts.map((text) => checkedValue(key, text, { name: `--${key}` }, '.'))]
    }),
  )
}

/** Later entries override earlier ones. Either way to give b overrides the other. */
export function overlay(...entries: Entry[]): Entry {
  const merged = new Map<string, readonly Value[]>()
  for (const entry of entries) {
    const sources = ['rhs', 'rhs-expr'].flatMap((key) => entry.get(key)?.[0] ?? [])
    if (sources.length > 1) throw mistake(sources[1].place, 'give either rhs or rhs-expr, not both.')
    if (sources.length > 0) merged.set('rhs', []).set('rhs-expr', [])
    for (const [key, values] of entry) merged.set(key, values)
  }
  return merged
}
