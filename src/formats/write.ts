import { constants } from 'node:fs'
import { access } from 'node:fs/promises'
import { dirname } from 'node:path'
import { Pacer } from '../runtime/pacer.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import type { Columns, MatrixExtras } from './format.js'
import { type Chunk, writeChunks } from './io/sink.js'
import { isInput, type Target, targetOf } from './io/target.js'
import { errorAt, type Place, printable, systemReason } from './messages.js'
import { FORMATS, type Output } from './table.js'

const GZIP = /\.gz$/i

const OUTPUTS = FORMATS.flatMap(({ name, output }) => (output ? { ...output, name } : []))

export const ENDINGS = OUTPUTS.flatMap(({ endings }) => endings).sort()

/** Refuses, before any work is spent, an output that could not be written or that is one of the inputs. */
export async function checkOutput(
  path: string,
  kind: 'vector' | 'matrix' | 'text',
  inputs: readonly string[],
): Promise<void> {
  const refusal = (cause: string) => errorAt(placeOf(path), cause, 'bad-output')
  if (path === '') throw errorAt({ name: 'The output' }, 'its name is empty.', 'bad-output')
  const target = await writableTarget(path).catch((error: NodeJS.ErrnoException) => {
    throw refusal(`cannot be written: ${error.code === 'ENOENT' ? 'its folder does not exist' : systemReason(error)}.`)
  })
  if (target.type === 'directory') throw refusal('this is a directory. Name a file in it.')
  if (kind !== 'text') outputFor(path, target)
  if (target.type !== 'file' || !target.existing) return

  for (const input of inputs) {
    if (await isInput(input, target.existing)) {
      throw refusal(
        `writing here would overwrite ${input === '-' ? 'standard input' : `the input ${printable(input)}`}.`,
      )
    }
  }
}

/** Refuses a name whose ending is that of no format, without looking at any folder. */
export function checkVectorName(path: string): void {
  outputFor(path, { type: 'file', path })
}

/** The format that an output which has been checked will get. */
export async function outputFormatOf(path: string): Promise<Output & { name: string }> {
  return outputFor(path, await targetOf(path))
}

/** Writes a vector or several, every bit of them, in the format that the path's ending names. */
export function writeVectorFile(path: string, vectors: HostVector | Columns, signal?: AbortSignal): Promise<void> {
  const columns = 'field' in vectors ? [vectors] : vectors
  return write(path, async (target) => (await outputFor(path, target).writer()).vectors(columns), signal)
}

export function writeMatrixFile(
  path: string,
  matrix: CsrMatrix,
  options: MatrixExtras & { signal?: AbortSignal } = {},
): Promise<void> {
  return write(path, async (target) => (await outputFor(path, target).writer()).matrix(matrix, options), options.signal)
}

export function writeTextFile(path: string, chunks: Iterable<string>): Promise<void> {
  return write(path, async () => chunks)
}

async function write(
  path: string,
  encode: (target: Target) => Promise<Iterable<Chunk>>,
  signal?: AbortSignal,
): Promise<void> {
  try {
    const target = await targetOf(path)
    await writeChunks(target, await encode(target), GZIP.test(path), new Pacer(signal))
  } catch (error) {
    throw errorAt(placeOf(path), `writing failed: ${systemReason(error)}.`, 'write-failed')
  }
}

async function writableTarget(path: string): Promise<Target> {
  const target = await targetOf(path)
  if (target.type === 'file') await access(dirname(target.path), constants.W_OK | constants.X_OK)
  // A rename would replace a read-only file too, but it was made read-only to prevent that.
  if (target.type === 'device' || (target.type === 'file' && target.existing)) await access(target.path, constants.W_OK)
  return target
}

/** A device or a pipe cannot choose its name, and gets Matrix Market where that names no format. */
function outputFor(path: string, target: Target): Output & { name: string } {
  const named = (name: string) => OUTPUTS.find(({ endings }) => endings.some((ending) => name.endsWith(ending)))
  const output = named(path.replace(GZIP, '').toLowerCase()) ?? (target.type === 'file' ? undefined : named('.mtx'))
  if (output) return output
  const cause = `the ending names the format, and is one of ${ENDINGS.join(', ')}, with or without .gz after it.`
  throw errorAt(placeOf(path), cause, 'bad-output')
}

function placeOf(path: string): Place {
  return { name: path === '-' ? 'standard output' : printable(path) }
}
