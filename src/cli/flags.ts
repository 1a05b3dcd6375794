import { Args, Flags, type Interfaces } from '@oclif/core'
import { readValue, SPELLED_OPTIONS, settingsOf } from '../options/command-line.js'
import type { Settings } from '../options/schema.js'

/** A longer list of choices beside its flag would leave `--help` no room for the words. */
const WIDEST_PLACEHOLDER = 14

/** It is never taken from standard input, which may hold a matrix. */
export function requiredArgument(description: string): Interfaces.Arg<string> {
  return Args.string({ required: true, ignoreStdin: true, description })
}

export const matrixArgument = requiredArgument('A file, - for stdin, or a generated problem such as poisson3d:64.')

export const vectorFlags = {
  'rhs-expr': Flags.string({ helpValue: 'EXPR', summary: 'b from an expression in k (the row, from 1) and n.' }),
  x0: Flags.string({ helpValue: 'FILE', summary: 'Where to start. [default: zero]' }),
}

/** A flag for each option of a solve. They stay text here: the options' own schema judges them. */
export const optionFlags: Record<string, Interfaces.Flag<string | boolean | undefined>> = Object.fromEntries(
  SPELLED_OPTIONS.map(({ group, flag, schema, summary, placeholder, expects }) => {
    const fallback = schema.parse(undefined)
    if (fallback === false) return [flag, Flags.boolean({ summary, helpGroup: group })]
    const fits = placeholder.length <= WIDEST_PLACEHOLDER
    const text = [summary, !fits && `NAME is ${expects}.`, fallback !== undefined && `[default: ${fallback}]`]
    const help = { summary: text.filter(Boolean).join(' '), helpValue: fits ? placeholder : 'NAME', helpGroup: group }
    return [flag, Flags.string(help)]
  }),
)

/** Those of them that say how to read a file. */
export const inputFlags = Object.fromEntries(
  Object.entries(optionFlags).filter(([, flag]) => flag.helpGroup === 'INPUT'),
)

export function settingsFrom(flags: Record<string, unknown>): Settings {
  const given = SPELLED_OPTIONS.map((option) => {
    const typed = flags[option.flag]
    // What an option takes as it was typed, such as a file's name, stays so.
    return [option.flag, option.schema.safeParse(typed).success ? typed : readValue(option, String(typed))]
  })
  return settingsOf(Object.fromEntries(given))
}
