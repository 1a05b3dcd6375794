import { closeSync, constants, createReadStream, fstatSync, openSync } from 'node:fs'
import { addAbortSignal, pipeline, type Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { errorAt, printable, systemReason } from './messages.js'

/** Small enough to stay in cache, and to get through between two looks at the signal even if no line is plain. */
const CHUNK_BYTES = 1 << 18

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b)

export interface ReadOptions {
  signal?: AbortSignal
  /** Counts the bytes as stored, before any inflating. A pipe has no total. */
  onProgress?: (bytesRead: number, totalBytes: number | undefined) => void
}

/** The content of a file or pipe, to be read once from front to back. */
export class ByteSource {
  private ahead: Buffer = Buffer.alloc(0)

  constructor(
    /** What messages call it. */
    readonly name: string,
    /** The content is no longer than this; Infinity for a pipe or gzip. */
    readonly mostBytes: number,
    readonly pacer: Pacer,
    private readonly chunks: AsyncIterator<Buffer>,
  ) {}

  /** The next `count` bytes, or fewer at the end, without consuming them. */
  async peek(count: number): Promise<Buffer> {
    while (this.ahead.length < count) {
      const { done, value } = await this.chunks.next()
      if (done) break
      this.ahead = this.ahead.length ? Buffer.concat([this.ahead, value]) : value
    }
    return this.ahead.subarray(0, count)
  }

  /** Between 1 and `most` bytes, or none at the end. */
  async read(most = CHUNK_BYTES): Promise<Buffer> {
    await this.pacer.checkpoint()
    await this.peek(1)
    const chunk = this.ahead.subarray(0, most)
    this.ahead = this.ahead.subarray(chunk.length)
    return chunk
  }

  /** Fills `target`, and tells whether the content was long enough to. */
  async readInto(target: Uint8Array): Promise<boolean> {
    for (let filled = 0; filled < target.length; ) {
      const chunk = await this.read(target.length - filled)
      if (!chunk.length) return false
      target.set(chunk, filled)
      filled += chunk.length
    }
    return true
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let chunk = await this.read(); chunk.length; chunk = await this.read()) yield chunk
  }
}

/** Lends `use` the content of `path` (`-` is standard input), inflated if it is gzip. */
export async function withSource<Result>(
  path: string,
  { signal, onProgress }: ReadOptions,
  use: (source: ByteSource) => Promise<Result>,
): Promise<Result> {
  const name = path === '-' ? 'standard input' : printable(path)
  const pacer = new Pacer(signal)
  const streams: Readable[] = []

  async function* chunksOf(stream: Readable, onChunk?: (chunk: Buffer) => void): AsyncGenerator<Buffer> {
    streams.push(signal ? addAbortSignal(signal, stream) : stream)
    try {
      for await (const chunk of stream) {
        onChunk?.(chunk)
        yield chunk
      }
    } catch (error) {
      await pacer.checkpoint()
      throw readFailure(name, error)
    }
  }

  try {
    const { stream, size } = await openStream(path, name).catch((error) => Promise.reject(readFailure(name, error)))
    let bytesRead = 0
    const chunks = chunksOf(stream, (chunk) => {
      bytesRead += chunk.length
      onProgress?.(bytesRead, size)
    })
    const stored = new ByteSource(name, size ?? Number.POSITIVE_INFINITY, pacer, chunks)
    if (!GZIP_MAGIC.equals(await stored.peek(GZIP_MAGIC.length))) return await use(stored)

    // A failure anywhere in the pipeline destroys its last stream, and so reaches whoever reads that.
    const inflated = pipeline(stored, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
    return await use(new ByteSource(name, Number.POSITIVE_INFINITY, pacer, chunksOf(inflated)))
  } finally {
    for (const stream of streams) stream.destroy()
  }
}

async function openStream(path: string, name: string): Promise<{ stream: Readable; size?: number }> {
  const isStdin = path === '-' || path === '/dev/stdin'
  // A thread that blocks on a silent pipe cannot be interrupted, and keeps the process from exiting. So the open
  // does not wait for a writer, and a pipe is read as a socket, which the event loop polls.
  const fd = isStdin ? 0 : openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  const stats = fstatSync(fd)
  if (stats.isDirectory()) {
    if (!isStdin) closeSync(fd)
    throw errorAt({ name }, 'this is a directory, not a file.', 'unreadable-file')
  }
  const size = stats.isFile() ? stats.size : undefined
  if (isStdin) return { stream: process.stdin, size }
  if (!stats.isFIFO()) return { stream: createReadStream(path, { fd, highWaterMark: CHUNK_BYTES }), size }
  const { Socket } = await import('node:net')
  return { stream: new Socket({ fd, readable: true, writable: false }) }
}

function readFailure(name: string, error: unknown): KrylovError {
  if (error instanceof KrylovError) return error
  const { code, message } = error as NodeJS.ErrnoException
  if (code === 'Z_BUF_ERROR') return errorAt({ name }, 'the gzip data is truncated: it stops before its end.')
  if (code?.startsWith('Z_')) return errorAt({ name }, `the gzip data is damaged (${message}).`)
  return errorAt({ name }, `cannot be read: ${systemReason(error)}.`, 'unreadable-file')
}
