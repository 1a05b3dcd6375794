// A typed array's `set` and `fill`, and a Buffer's `copy`, go through shared memory atomically, as little as a byte at a
// time. A Buffer that is filled with a pattern of bytes calls memcpy.

const ZEROS = new Uint8Array(1 << 14)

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
