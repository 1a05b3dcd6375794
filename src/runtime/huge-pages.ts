// Hints to Linux about large arrays. Nothing depends on whether it takes them.
import { availableCores } from './cgroup.js'

const MADV_DONTNEED = 4
const MADV_HUGEPAGE = 14
const MADV_POPULATE_WRITE = 23
const PAGE_BYTES = 4096n

/** For fewer bytes, asking for huge pages costs more than it saves. */
const LEAST_BYTES = 1 << 25

/** The system's `madvise`, and where a buffer starts. */
async function adviser(buffer: ArrayBufferLike) {
  if (process.platform !== 'linux' || buffer.byteLength === 0) return undefined
  const { linux, addressOf } = (await import('./libc.js').catch(() => undefined)) ?? {}
  return linux && addressOf && { ...linux, address: addressOf(Buffer.from(buffer, 0, 1)) }
}

function pageOf(address: bigint): bigint {
  return address - (address % PAGE_BYTES)
}

/** Asks for 2 MB pages, which are quicker to fill and to stream through. `eager` has another core fetch them now. */
export async function adviseHugePages(buffer: ArrayBufferLike, bytes: number, eager = false): Promise<void> {
  const system = await adviser(buffer)
  if (!system) return
  const { madvise, address } = system
  madvise(pageOf(address), bytes, MADV_HUGEPAGE)
  if (eager && availableCores() > 1) madvise.later(pageOf(address), bytes, MADV_POPULATE_WRITE).catch(() => {})
}

/**
 * Resolves to a function that frees a buffer's pages from an offset on. The garbage collector does not count a shared
 * buffer's size, and so may keep it for long.
 */
export async function pageReleaser(buffer: SharedArrayBuffer): Promise<(offset: number) => void> {
  const system = await adviser(buffer)
  return (offset) => {
    if (!system) return
    const first = pageOf(system.address + BigInt(offset) + PAGE_BYTES - 1n)
    const end = pageOf(system.address + BigInt(buffer.byteLength))
    if (first < end) system.madvise(first, end - first, MADV_DONTNEED)
  }
}

/** `adviseHugePages` for new arrays, if together they are large. They may be `eager` if they are sure to be filled. */
export async function prepareToFill(arrays: readonly ArrayBufferView[], { eager = false } = {}): Promise<void> {
  if (arrays.reduce((sum, array) => sum + array.byteLength, 0) < LEAST_BYTES) return
  for (const { buffer, byteLength } of arrays) if (byteLength > 0) await adviseHugePages(buffer, byteLength, eager)
}

/** Has another thread touch the pages of a new array, which must be left alone until this has resolved. */
export async function mapInBackground(array: ArrayBufferView): Promise<unknown> {
  if (process.platform !== 'linux' || array.byteLength < LEAST_BYTES / 32) return undefined
  await prepareToFill([array])
  return (await import('./libc.js')).libc?.memset.later(array, 0, array.byteLength)
}
