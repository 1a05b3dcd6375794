import { ByteSource, supplyFrom } from '../io/source.js'

const ENCODINGS: Record<string, string | undefined> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** The content itself, in UTF-8 if it has the byte-order mark of UTF-16, as what PowerShell and Excel save may. */
export async function withoutUtf16(source: ByteSource): Promise<ByteSource> {
  const encoding = ENCODINGS[(await source.peek(2)).toString('hex')]
  if (!encoding) return source
  async function* chunks(): AsyncGenerator<Buffer> {
    const decoder = new TextDecoder(encoding)
    for await (const chunk of source.chunks()) yield Buffer.from(decoder.decode(chunk, { stream: true }))
    yield Buffer.from(decoder.decode())
  }
  return new ByteSource(source.name, 2 * source.mostBytes, source.session, supplyFrom(chunks()))
}
