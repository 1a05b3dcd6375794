// Options as people type them: on a command line, in a comma list or in a job file.
import type { Option } from './declare.js'
import { OPTION_GROUPS, resolveOptions, type Settings } from './schema.js'

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([ed][+-]?\d+)?$/
const TRUTHS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
])

export interface SpelledOption extends Option {
  /** In camelCase, as the library has it. */
  readonly name: string
  /** In kebab-case, without the dashes before it. */
  readonly flag: string
  /** Which stage of a solve is the first that it changes. */
  readonly stage: 'reading' | 'setup' | 'stopping'
  /** The heading that `--help` lists it under. */
  readonly group: string
}

/** The options that were given, by their flags' names. */
export type Given = Readonly<Record<string, unknown>>

export function flagName(option: string): string {
  return option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)
}

function stageOf(name: string): SpelledOption['stage'] {
  if (name in OPTION_GROUPS.STOPPING) return 'stopping'
  return name in OPTION_GROUPS.INPUT || name === 'transpose' ? 'reading' : 'setup'
}

export const SPELLED_OPTIONS: readonly SpelledOption[] = Object.entries(OPTION_GROUPS).flatMap(([group, options]) =>
  Object.entries(options).map(([name, option]) => ({
    ...option,
    name,
    flag: flagName(name),
    stage: stageOf(name),
    group,
  })),
)

/** What the text means to this option: the first reading that it takes, or else the one to complain of. */
export function readValue({ schema }: SpelledOption, text: string): unknown {
  const word = text.trim().toLowerCase()
  const typed = NUMBER.test(word) ? Number(word.replace('d', 'e')) : text
  return [TRUTHS.get(word) ?? typed, text.trim(), word].find((reading) => schema.safeParse(reading).success) ?? typed
}

/** The items of a flag's comma list, each once. What the option takes whole, such as a file's name, is one item. */
export function commaList({ schema }: SpelledOption, value: unknown): string[] {
  const text = String(value)
  const items = schema.safeParse(text).success ? [] : text.split(',').flatMap((item) => item.trim() || [])
  return items.length > 0 ? [...new Set(items)] : [text]
}

/** Whether this value of the option is the name of a file to read. */
export function namesFile({ file = false, words }: SpelledOption, value: unknown): boolean {
  return file && typeof value === 'string' && !words?.includes(value.toLowerCase())
}

/** Those that the settings name. */
export function filesIn(settings: Settings): string[] {
  return SPELLED_OPTIONS.flatMap((option) => {
    const value = settings[option.name as keyof Settings]
    return namesFile(option, value) ? [String(value)] : []
  })
}

export function settingsOf(given: Given, dashes = '--'): Settings {
  const options = Object.fromEntries(SPELLED_OPTIONS.map(({ name, flag }) => [name, given[flag]]))
  return resolveOptions(options, (name) => dashes + flagName(name))
}

/** Every way to take one item of each list. The last list varies fastest. */
export function combinations<Item>(lists: Iterable<readonly [string, readonly Item[]]>): Record<string, Item>[] {
  let found: Record<string, Item>[] = [{}]
  for (const [key, items] of lists) found = found.flatMap((start) => items.map((item) => ({ ...start, [key]: item })))
  return found
}

/** The keys whose values are not the same in all the records. */
export function varyingKeys(records: readonly Given[]): string[] {
  const keys = new Set(records.flatMap((record) => Object.keys(record)))
  return [...keys].filter((key) => records.some((record) => record[key] !== records[0][key]))
}

/** The words of a command line that give these flags. */
export function flagWords(given: Given): string[] {
  return Object.entries(given).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return []
    if (value === true) return [`--${flag}`]
    return String(value).startsWith('-') && value !== '-' ? [`--${flag}=${value}`] : [`--${flag}`, String(value)]
  })
}

/** One line that a shell splits into these very words, and that shows no control character. */
export function commandLine(words: readonly string[]): string {
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')
  const quoted = (word: string): string => {
    if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word
    return /\p{C}/u.test(word) ? `$'${word.replace(/[\p{C}'\\]/gu, octal)}'` : `'${word.replaceAll("'", "'\\''")}'`
  }
  return words.map(quoted).join(' ')
}
