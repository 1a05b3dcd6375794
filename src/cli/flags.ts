import { Flags, type Interfaces } from '@oclif/core'
import { flagName } from '../options/command-line.js'
import { textOf } from '../options/declare.js'
import { OPTION_GROUPS, resolveOptions, type Settings } from '../options/schema.js'

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([ed][+-]?\d+)?$/i
/** A longer list of choices beside its flag would leave `--help` no room for the words. */
const WIDEST_PLACEHOLDER = 14

const OPTIONS = Object.entries(OPTION_GROUPS).flatMap(([group, options]) =>
  Object.entries(options).map(([name, schema]) => ({ group, name, schema })),
)

/** A flag for each option of a solve. They stay text here: the options' own schema judges them. */
export const optionFlags: Record<string, Interfaces.Flag<string | boolean | undefined>> = Object.fromEntries(
  OPTIONS.map(({ group, name, schema }) => {
    const { summary, placeholder, expects } = textOf(schema)
    const fallback = schema.parse(undefined)
    if (fallback === false) return [flagName(name), Flags.boolean({ summary, helpGroup: group })]
    const fits = placeholder.length <= WIDEST_PLACEHOLDER
    const text = [summary, !fits && `NAME is ${expects}.`, fallback !== undefined && `[default: ${fallback}]`]
    const help = { summary: text.filter(Boolean).join(' '), helpValue: fits ? placeholder : 'NAME', helpGroup: group }
    return [flagName(name), Flags.string(help)]
  }),
)

/** Those of them that say how to read a file. */
export const inputFlags = Object.fromEntries(
  Object.entries(optionFlags).filter(([, flag]) => flag.helpGroup === 'INPUT'),
)

export function settingsFrom(flags: Record<string, unknown>): Settings {
  const options = OPTIONS.map(({ name, schema }) => {
    const typed = flags[flagName(name)] as string | undefined
    // What an option takes as it was typed, such as a name, keeps its letter case and stays text.
    if (typed === undefined || schema.safeParse(typed).success) return [name, typed]
    const text = typed.trim().toLowerCase()
    return [name, NUMBER.test(text) ? Number(text.replace('d', 'e')) : text]
  })
  return resolveOptions(Object.fromEntries(options), (name) => `--${flagName(name)}`)
}
