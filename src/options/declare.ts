// How an option is declared: a schema, and the words that go with it.
import * as z from 'zod'

/** What `--help` and error messages say of an option. */
export interface OptionText {
  readonly summary: string
  /** The values it takes, as they follow "must be". */
  readonly expects: string
  /** The same as it follows the flag. */
  readonly placeholder: string
}

const texts = z.registry<OptionText>()

export function option<Schema extends z.ZodType>(
  schema: Schema,
  placeholder: string,
  expects: string,
  summary: string,
): Schema {
  texts.add(schema as z.ZodType, { summary, expects, placeholder })
  return schema
}

/** The first of the names is the default. */
export function choice<const Name extends string>(names: readonly [Name, ...Name[]], summary: string) {
  const schema = z.enum(names).default(names[0] as never)
  return option(schema, names.join('|'), `one of ${names.join(', ')}`, summary)
}

/** Off unless it is given. Its flag takes no value. */
export function toggle(summary: string) {
  return option(z.boolean().default(false), '', 'true or false', summary)
}

export function textOf(optionSchema: z.ZodType): OptionText {
  return texts.get(optionSchema) as OptionText
}
