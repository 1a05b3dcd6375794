import { writeFile } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { replaceFile } from '../../runtime/draft.js'
import type { Pacer } from '../../runtime/pacer.js'
import type { Target } from './target.js'

export type Chunk = string | Uint8Array

/** Text is gathered to this length, since a write costs far more than a line. */
const BATCH_CHARACTERS = 1 << 18
/** Digits hardly compress: the default level takes four times as long to save 4% of a vector. */
const GZIP_LEVEL = 1

/** Streams the chunks to the target. Failures are the system's own errors. */
export async function writeChunks(target: Target, chunks: Iterable<Chunk>, gzip: boolean, pacer: Pacer): Promise<void> {
  const write = (data: AsyncIterable<Chunk>): Promise<void> => {
    if (target.type === 'standard') return writeToStream(target.stream, data)
    if (target.type === 'file') return writeToFile(target.path, target.existing?.mode, data)
    return writeFile(target.path, data)
  }
  if (!gzip) return write(batches(chunks, pacer))

  // A failure of the source destroys `compressed`, and so reaches `write`, which cleans up before it reports.
  const compressed = createGzip({ chunkSize: BATCH_CHARACTERS, level: GZIP_LEVEL })
  const feeding = pipeline(batches(chunks, pacer), compressed).catch(() => {})
  try {
    await write(compressed)
  } finally {
    compressed.destroy()
    await feeding
  }
}

async function* batches(chunks: Iterable<Chunk>, pacer: Pacer): AsyncGenerator<Chunk> {
  let text = ''
  for (const chunk of chunks) {
    const isText = typeof chunk === 'string'
    if (isText) text += chunk
    if (isText && text.length < BATCH_CHARACTERS) continue
    await pacer.checkpoint()
    if (text) yield text
    if (!isText && chunk.length > 0) yield chunk
    text = ''
  }
  await pacer.checkpoint()
  if (text) yield text
}

function writeToFile(path: string, oldMode: bigint | undefined, data: AsyncIterable<Chunk>): Promise<void> {
  return replaceFile(path, async (file) => {
    if (oldMode !== undefined) await file.chmod(Number(oldMode) & 0o777)
    await writeFile(file, data)
  })
}

/** Leaves the stream open for the rest of the program. */
async function writeToStream(stream: NodeJS.WriteStream, data: AsyncIterable<Chunk>): Promise<void> {
  // A failed write reports to its callback and then again as an event, which would be fatal with no listener.
  const ignore = () => {}
  stream.once('error', ignore)
  for await (const chunk of data) {
    await new Promise<void>((resolve, reject) => stream.write(chunk, (error) => (error ? reject(error) : resolve())))
  }
  stream.off('error', ignore)
}
