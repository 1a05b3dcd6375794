import { KrylovError } from '../runtime/errors.js'
import { isStandardOutput } from '../workflows/outputs.js'

/** Where the text for people goes. Standard output carries one thing only: the JSON, one of these files, or that text. */
export async function textStream(outputs: readonly (string | undefined)[], json: boolean): Promise<NodeJS.WriteStream> {
  const takers: string[] = []
  for (const path of outputs) if (path !== undefined && (await isStandardOutput(path))) takers.push(path)
  const [first, second] = takers
  if (json && first) throw new KrylovError('bad-option', `--json needs stdout, so no file can be written to ${first}.`)
  if (second) throw new KrylovError('bad-output', `${first} and ${second} cannot both be standard output.`)
  return json || first ? process.stderr : process.stdout
}
