// The pages and tables that a command writes beside its result.
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { checkOutput, targetOf } from '../formats/index.js'
import { errorAt, printable } from '../formats/messages.js'
import { KrylovError } from '../runtime/errors.js'

export { isStandardOutput, writeTextFile as writeDocument } from '../formats/index.js'

const ENDINGS = { report: /\.html?(\.gz)?$/i, csv: /\.csv(\.gz)?$/i }

/** Refuses two outputs that lead to one file. Each has been checked alone, and its key is what the message calls it. */
export async function checkDistinct(outputs: Record<string, string | undefined>): Promise<void> {
  const names = new Map<string, string>()
  for (const [name, path] of Object.entries(outputs)) {
    if (path === undefined) continue
    const target = await targetOf(path)
    const place = target.type === 'file' ? target.path : resolve(path)
    const other = names.get(place)
    if (other) throw new KrylovError('bad-output', `${other} and ${name} cannot both be ${printable(path)}.`)
    names.set(place, name)
  }
}

/** Refuses, before any work, a document that could not be written or would replace something else. */
export async function checkDocument(
  flag: keyof typeof ENDINGS,
  path: string,
  inputs: readonly string[],
): Promise<void> {
  await checkOutput(path, 'text', inputs)
  // With its own name forgotten, as in `--report *.mtx`, the flag takes that of a matrix.
  const existing = await stat(path).catch(() => undefined)
  if (existing?.isFile() && existing.size > 0 && !path.startsWith('/dev/') && !ENDINGS[flag].test(path)) {
    const cause = `--${flag} would replace this file, whose ending says that it is something else. Name another.`
    throw errorAt({ name: printable(path) }, cause, 'bad-output')
  }
}
