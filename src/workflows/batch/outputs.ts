import { realpathSync } from 'node:fs'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import { checkVectorName } from '../../formats/index.js'
import { errorAt, printable, quote } from '../../formats/messages.js'
import { checkDocument } from '../outputs.js'
import type { SolveFiles } from '../solve/run.js'
import { type Draft, inputsIn } from './drafts.js'
import { blame, mistake, OUTPUT_KEYS, type OutputKey } from './entry.js'
import { isOwnName } from './folder.js'
import { slug } from './ids.js'
import { fillIn, placeholdersOf } from './names.js'
import { orNothing } from './or-nothing.js'

function realName(path: string): string {
  return orNothing(() => realpathSync.native(path)) ?? resolve(path)
}

type Jobs = readonly { readonly files: SolveFiles }[]

/** For each output such as x.npy, the files of any job that are named as its older copies would be, such as x.1.npy. */
export function numberedNamesakes(jobs: Jobs): Map<string, string[]> {
  const namesakes = new Map<string, string[]>()
  for (const path of jobs.flatMap(({ files }) => OUTPUT_KEYS.flatMap((key) => files[key] ?? []))) {
    const plain = path.replace(/\.\d+(?=\.\w+(\.gz)?$)/i, '')
    if (plain !== path && !namesakes.get(plain)?.push(path)) namesakes.set(plain, [path])
  }
  return namesakes
}

/** Refuses a page that would take the place of the results, or of any job's file. */
export async function checkPage(path: string, out: string, jobs: Jobs): Promise<void> {
  await checkDocument('report', path, [])
  const taken = jobs.some(({ files }) => OUTPUT_KEYS.some((key) => files[key] && resolve(files[key]) === resolve(path)))
  if (taken || isOwnName(relative(out, path))) {
    throw errorAt({ name: printable(path) }, '--report cannot be a file that the batch writes itself.', 'bad-output')
  }
}

/** Gives each job the names of its outputs, and sees that no file is written twice, or both written and read. */
export class Outputs {
  private readonly writers = new Map<string, string>()
  private readonly inputs: Set<string>

  constructor(
    private readonly out: string,
    sources: readonly string[],
    drafts: readonly Draft[],
  ) {
    const read = new Set([...sources, ...drafts.flatMap(inputsIn).map(([, { path }]) => path)])
    this.inputs = new Set([...read].map(realName))
  }

  claim(draft: Draft, id: string): Record<OutputKey, string | undefined> {
    return { output: this.nameOf('output', draft, id), history: this.nameOf('history', draft, id) }
  }

  private nameOf(key: OutputKey, { entry, matrix }: Draft, id: string): string | undefined {
    const value = entry.get(key)?.[0]
    if (!value) return undefined
    const placeholders = placeholdersOf(matrix, value.base)
    // The tree of the matrices' folders is repeated inside the output folder, wherever that tree begins.
    const dir = placeholders.dir.replace(/^(\w:|\.\.(?=[/\\]|$)|[/\\])+/, '') || '.'
    const name = fillIn(value, { ...placeholders, dir, id: slug(id) })
    const path = isAbsolute(name) ? name : join(this.out, name)
    const inside = relative(this.out, path)
    const refuse = (cause: string): never => {
      throw mistake(value.place, `${key} ${quote(name)} ${cause}`)
    }

    if (name === '-' || inside.split(sep)[0] === '..' || isAbsolute(inside))
      refuse('is not a file inside the --out folder.')
    if (isOwnName(inside)) refuse('is a name that the batch uses itself.')
    if (this.inputs.has(realName(path)))
      refuse('is also an input of this batch. Jobs may run in any order, so none can read what one writes.')
    const other = this.writers.get(inside)
    if (other) refuse(`would be written by both ${quote(other)} and ${quote(id)}. Put {id} in it, as in "{id}.npy".`)
    this.writers.set(inside, id)
    if (key === 'output') blame(value.place, () => checkVectorName(name))
    return path
  }
}
