// A typed array's `set` and `fill`, and a Buffer's `copy`, go through shared memory atomically, as little as a byte at a
// time. A Buffer that is filled with a pattern of bytes calls memcpy.

export const WASM_PAGE_BYTES = 1 << 16

const ZEROS = new Uint8Array(1 << 14)
const COPYING_THREADS = 4

/** Copies all of `source` to `target`, from byte `at` on. */
export function copyBytes(
  { buffer, byteOffset, byteLength }: ArrayBufferView,
  target: ArrayBufferLike,
  at: number,
): void {
  if (byteLength > 0) Buffer.from(target, at, byteLength).fill(new Uint8Array(buffer, byteOffset, byteLength))
}

export function clearBytes(target: ArrayBufferLike, at: number, bytes: number): void {
  Buffer.from(target, at, bytes).fill(ZEROS)
}

/** `copyBytes` for a large array, shared by the threads that Node has for calls to C. */
export async function copyOnThreads(source: ArrayBufferView, target: ArrayBufferLike, at: number): Promise<void> {
  const { libc } = await import('./libc.js')
  if (!libc) return copyBytes(source, target, at)
  const share = Math.ceil(source.byteLength / COPYING_THREADS)
  const copies = []
  for (let first = 0; first < source.byteLength; first += share) {
    const bytes = Math.min(share, source.byteLength - first)
    const from = Buffer.from(source.buffer, source.byteOffset + first, bytes)
    copies.push(libc.memcpy.later(Buffer.from(target, at + first, bytes), from, bytes))
  }
  await Promise.all(copies)
}
