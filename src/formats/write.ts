import { constants, fstatSync } from 'node:fs'
import { access, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { Pacer } from '../runtime/pacer.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { type MatrixLabels, marketMatrixChunks, marketVectorChunks } from './matrix-market/write.js'
import { errorAt, type Place, printable, systemReason } from './messages.js'
import { npyVectorChunks } from './npy.js'
import { type Chunk, writeChunks } from './sink.js'
import { type Target, targetOf } from './target.js'
import { csvVectorChunks, textVectorChunks } from './text/write.js'

interface Encoders {
  vector(vector: HostVector): Iterable<Chunk>
  matrix(matrix: CsrMatrix, labels: MatrixLabels): Iterable<Chunk>
}

interface OutputFormat extends Partial<Encoders> {
  readonly endings: readonly string[]
}

const MATRIX_MARKET = { endings: ['.mtx', '.mtx.gz'], vector: marketVectorChunks, matrix: marketMatrixChunks }

const OUTPUT_FORMATS: readonly OutputFormat[] = [
  MATRIX_MARKET,
  { endings: ['.txt', '.txt.gz'], vector: textVectorChunks },
  { endings: ['.csv', '.csv.gz'], vector: csvVectorChunks },
  { endings: ['.npy'], vector: npyVectorChunks },
]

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
  if (kind !== 'text') encoderFor(kind, path, target)
  if (target.type !== 'file' || !target.existing) return

  for (const input of inputs) {
    // An input that is no file, such as a generated problem, cannot be overwritten.
    const stats = input === '-' ? fstatSync(0, { bigint: true }) : await stat(input, { bigint: true }).catch(() => {})
    if (stats?.dev === target.existing.dev && stats.ino === target.existing.ino) {
      throw refusal(
        `writing here would overwrite ${input === '-' ? 'standard input' : `the input ${printable(input)}`}.`,
      )
    }
  }
}

/** Refuses a name whose ending is that of no vector format, without looking at any folder. */
export function checkVectorName(path: string): void {
  encoderFor('vector', path, { type: 'file', path })
}

/** Writes a vector, every bit of it, in the format that the path's ending names. */
export function writeVectorFile(path: string, vector: HostVector): Promise<void> {
  return write(path, (target) => encoderFor('vector', path, target)(vector))
}

export function writeMatrixFile(
  path: string,
  matrix: CsrMatrix,
  options: MatrixLabels & { signal?: AbortSignal } = {},
): Promise<void> {
  return write(path, (target) => encoderFor('matrix', path, target)(matrix, options), options.signal)
}

export function writeTextFile(path: string, chunks: Iterable<string>): Promise<void> {
  return write(path, () => chunks)
}

async function write(path: string, encode: (target: Target) => Iterable<Chunk>, signal?: AbortSignal): Promise<void> {
  try {
    const target = await targetOf(path)
    await writeChunks(target, encode(target), /\.gz$/i.test(path), new Pacer(signal))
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
function encoderFor<Kind extends keyof Encoders>(kind: Kind, path: string, target: Target): Encoders[Kind] {
  const formats = OUTPUT_FORMATS.filter((format) => format[kind])
  const named = formats.find(({ endings }) => endings.some((ending) => path.toLowerCase().endsWith(ending)))
  const encoders: Partial<Encoders> | undefined = named ?? (target.type === 'file' ? undefined : MATRIX_MARKET)
  const encoder = encoders?.[kind]
  if (encoder) return encoder
  const endings = formats.flatMap((format) => format.endings).join(', ')
  throw errorAt(placeOf(path), `the ending names the format, and for a ${kind} it is one of: ${endings}.`, 'bad-output')
}

function placeOf(path: string): Place {
  return { name: path === '-' ? 'standard output' : printable(path) }
}
