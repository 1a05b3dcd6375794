import { type OpenOptions, withSource } from '../io/open.js'
import type { ByteSource } from '../io/source.js'
import { withoutGzip } from './deflate.js'
import { withoutUtf16 } from './utf16.js'

/** Lends `use` a file's content, inflated if it is gzip, and in UTF-8 if it is UTF-16. */
export function withUnpacked<Result>(
  path: string,
  options: OpenOptions,
  use: (source: ByteSource) => Promise<Result>,
): Promise<Result> {
  return withSource(path, options, async (stored) => {
    const source = await withoutUtf16(await withoutGzip(stored))
    const result = await use(source)
    // Only at its end does gzip check its sum.
    if (source !== stored) await source.drain()
    return result
  })
}
