import { closeSync, openSync, readSync } from 'node:fs'

const CHUNK_BYTES = 1 << 16

/** Where a line is, so that it need not be held in memory. */
export interface Bookmark {
  readonly file: LineFile
  readonly start: number
  readonly length: number
}

/** A file of lines, open for reading. It stays the same file even if another is renamed over it. */
export class LineFile {
  private readonly descriptor: number

  constructor(readonly path: string) {
    this.descriptor = openSync(path, 'r')
  }

  /** `ended` is false for a last line that has no line break. */
  *lines(): Generator<{ text: string; ended: boolean; bookmark: Bookmark }> {
    const line = (bytes: Buffer, start: number, ended: boolean) => ({
      text: bytes.toString(),
      ended,
      bookmark: { file: this, start, length: bytes.length },
    })
    let rest: Buffer = Buffer.alloc(0)
    let start = 0
    for (let chunk = this.read(0, CHUNK_BYTES); chunk.length > 0; chunk = this.read(start + rest.length, CHUNK_BYTES)) {
      rest = Buffer.concat([rest, chunk])
      for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
        yield line(rest.subarray(0, end), start, true)
        rest = rest.subarray(end + 1)
        start += end + 1
      }
    }
    if (rest.length > 0) yield line(rest, start, false)
  }

  close(): void {
    closeSync(this.descriptor)
  }

  read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, length, start))
  }
}

export function textAt({ file, start, length }: Bookmark): string {
  return file.read(start, length).toString()
}
