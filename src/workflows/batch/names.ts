// From the patterns of a job to the names of files.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, extname, isAbsolute, join, normalize, relative } from 'node:path'
import { quote } from '../../formats/messages.js'
import { isSpec } from '../../gallery/index.js'
import { mistake, suggestion, type Value } from './entry.js'
import { glob } from './glob.js'

const PLACEHOLDER = /\{([^{}]*)\}/g

export interface Input {
  /** Relative to its job file, so the same wherever the batch is run from. */
  readonly name: string
  /** Relative to the working folder. */
  readonly path: string
  /** What each `*` of its glob matched. */
  readonly captures: readonly string[]
}

export type Placeholders = Readonly<Record<string, string>>

export function stemOf(name: string): string {
  if (isSpec(name)) return name.replace(':', '-')
  const file = basename(name).replace(/\.gz$/i, '')
  return basename(file, extname(file))
}

/** `{dir}` is the matrix's folder as seen from `base`. */
export function placeholdersOf({ name, path, captures }: Input, base: string): Placeholders {
  const dir = isAbsolute(name) ? dirname(name) : relative(base, dirname(path)) || '.'
  const numbered = Object.fromEntries(captures.map((text, index) => [index + 1, text]))
  return { ...numbered, dir: isSpec(name) ? '.' : dir, stem: stemOf(name) }
}

export function fillIn({ text, place }: Value, placeholders: Placeholders): string {
  return text.replace(PLACEHOLDER, (whole, key: string) => {
    if (Object.hasOwn(placeholders, key)) return placeholders[key]
    const known = Object.keys(placeholders).map((each) => `{${each}}`)
    const advice = /^\d+$/.test(key)
      ? "It stands for what a * in the matrix's name matched, counting from 1."
      : (suggestion(whole, known) ?? `Here there are ${known.join(', ')}.`)
    throw mistake(place, `there is no placeholder ${quote(whole)}. ${advice}`)
  })
}

/** The one file that a value names, there or not, or all that its glob matches. A matrix has no placeholders. */
export function inputsOf(value: Value, placeholders?: Placeholders): Input[] {
  const { text, place, base } = value
  if (text === '-' || text === '/dev/stdin') throw mistake(place, 'a batch cannot read standard input. Name a file.')
  if (!placeholders && isSpec(text)) return [{ name: text, path: text, captures: [] }]
  const input = (name: string, captures: string[] = []): Input => {
    const path = isAbsolute(name) ? name : join(base, name)
    return { name: normalize(name), path: path === '-' || isSpec(path) ? `./${path}` : path, captures }
  }
  const name = (placeholders ? fillIn(value, placeholders) : text).replace(/^~(?=\/)/, homedir)
  if (!text.includes('*') || existsSync(input(name).path)) return [input(name)]

  const found = glob(name, base)
  const where = isAbsolute(name) || base === '.' ? '' : ` in the folder ${quote(base)}`
  if (found.length === 0) throw mistake(place, `no file matches ${quote(name)}${where}.`)
  return found.map((match) => input(match.name, match.captures))
}
