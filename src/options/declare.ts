// How an option is declared: a schema, and the words that go with it.
import * as z from 'zod'
import type { Parameter } from '../preconditioners/preconditioner.js'

export interface Option<Schema extends z.ZodType = z.ZodType> {
  readonly schema: Schema
  readonly summary: string
  /** The values it takes, as they follow "must be". */
  readonly expects: string
  /** The same as it follows the flag. */
  readonly placeholder: string
  /** The single words among those values. */
  readonly words?: readonly string[]
  /** Whether any other text is the name of a file to read. */
  readonly file?: boolean
}

export function option<Schema extends z.ZodType>(
  schema: Schema,
  placeholder: string,
  expects: string,
  summary: string,
  more: Pick<Option, 'words' | 'file'> = {},
): Option<Schema> {
  return { schema, summary, expects, placeholder, ...more }
}

/** A number, whose schema gives the words for its range. */
export function numeric<Schema extends Parameter['schema']>(schema: Schema, placeholder: string, summary: string) {
  const { minValue: least, maxValue: most, format } = schema.unwrap()
  const bounded = schema.safeParse(least).success ? `from ${least} to ${most}` : `between ${least} and ${most}`
  const range = Number(most) < Number.MAX_SAFE_INTEGER ? bounded : `of at least ${least}`
  return option(schema, placeholder, `a ${format ? 'whole ' : ''}number ${range}`, summary)
}

export function optionsFor<All extends Record<string, Parameter>>(parameters: All) {
  const declare = ({ schema, placeholder, summary }: Parameter): Option => numeric(schema, placeholder, summary)
  const options = Object.entries(parameters).map(([name, parameter]) => [name, declare(parameter)])
  return Object.fromEntries(options) as { [Name in keyof All]: Option<All[Name]['schema']> }
}

/** One of these words. */
export function oneOf<Schema extends z.ZodType>(schema: Schema, words: readonly string[], summary: string) {
  return option(schema, words.join('|'), `one of ${words.join(', ')}`, summary, { words })
}

/** The same, with the first as its default. */
export function choice<const Name extends string>(names: readonly [Name, ...Name[]], summary: string) {
  return oneOf(z.enum(names).default(names[0] as never), names, summary)
}

/** Off unless it is given. Its flag takes no value. */
export function toggle(summary: string) {
  return option(z.boolean().default(false), '', 'true or false', summary, { words: ['true', 'false'] })
}

/** The schema of an object that has these options. */
export function schemaOf<Options extends Record<string, Option>>(options: Options) {
  const shape = Object.fromEntries(Object.entries(options).map(([name, { schema }]) => [name, schema]))
  return z.strictObject(shape as { [Name in keyof Options]: Options[Name]['schema'] })
}
