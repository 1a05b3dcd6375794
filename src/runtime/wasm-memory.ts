import { Arena } from './arena.js'
import { clearBytes, copyBytes } from './bytes.js'
import { BackendFull, KrylovError } from './errors.js'
import { adviseHugePages } from './huge-pages.js'
import type { Scope } from './scope.js'
import { formatBytes } from './units.js'
import { WASM_PAGE_BYTES } from './wasm.js'

const MAX_PAGES = 1 << 16
/** A guess that is too high must not take a large share of the machine. */
const MOST_EXPECTED = 2 ** 30
/** The compiler assumes that nothing lies below this, and kernels take address 0 to mean "none". */
const FIRST_ADDRESS = 1024
const CACHE_LINE = 64
/** Room after each array. Kernels may overhang into it, and it keeps arrays of equal size out of the same cache sets. */
const GAP_BYTES = 5 * CACHE_LINE

/** A WebAssembly memory that threads share, handed out in ranges. A view of it stays good when it grows. */
export class WasmMemory {
  readonly memory: WebAssembly.Memory
  /** Is told how many pages, from the first on, are soon to be in use. */
  onExpected: ((pages: number) => void) | undefined
  // The last page stays unused so that no kernel's loop bound wraps around.
  private readonly arena = new Arena(FIRST_ADDRESS, (MAX_PAGES - 1) * WASM_PAGE_BYTES)
  private buffer: ArrayBufferLike
  /** Each growth gives it another. */
  private readonly buffers = new WeakSet<ArrayBufferLike>()
  private hugePages = false

  /** `owner` begins a message. */
  constructor(private readonly owner: string) {
    try {
      this.memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true })
    } catch (cause) {
      const message = `${owner} could not reserve its 10 GB of address space. Is \`ulimit -v\` set?`
      throw new KrylovError('out-of-memory', message, { cause })
    }
    this.buffer = this.memory.buffer
    this.buffers.add(this.buffer)
  }

  /** The address of `bytes` bytes, which hold arbitrary values. */
  allocate(scope: Scope, bytes: number): number {
    const size = spacing(bytes)
    const address = this.arena.take(scope, size)
    if (address === undefined) throw new BackendFull(`${this.owner} holds only 4 GiB.`)
    if (address + size > this.buffer.byteLength) this.growTo(address + size, size)
    return address
  }

  /** Frees all but the first bytes of what was allocated at an address. */
  trim(address: number, bytes: number): void {
    this.arena.trim(address, spacing(bytes))
  }

  get bytesInUse(): number {
    return this.arena.used
  }

  /** Says that about this much more than is in use will soon be filled. */
  expect(bytes: number): void {
    const end = Math.min(this.bytesInUse + bytes, MOST_EXPECTED)
    if (end > this.buffer.byteLength) this.growTo(end, bytes)
    this.onExpected?.(Math.floor(end / WASM_PAGE_BYTES))
  }

  /** Where an array lies, if that is in this memory. */
  addressOf({ buffer, byteOffset }: ArrayBufferView): number | undefined {
    return this.buffers.has(buffer) ? byteOffset : undefined
  }

  async useHugePages(): Promise<void> {
    if (this.hugePages) return
    this.hugePages = true
    await adviseHugePages(this.buffer, MAX_PAGES * WASM_PAGE_BYTES)
  }

  write(address: number, array: ArrayBufferView): void {
    copyBytes(array, this.buffer, address)
  }

  clear(address: number, bytes: number): void {
    clearBytes(this.buffer, address, bytes)
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.buffer, address, count)
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.buffer, address, count)
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.buffer, address, count)
  }

  private growTo(end: number, wanted: number): void {
    try {
      this.memory.grow(Math.ceil((end - this.buffer.byteLength) / WASM_PAGE_BYTES))
    } catch (cause) {
      throw new BackendFull(`This machine has no room for another ${formatBytes(wanted)}.`, { cause })
    }
    this.buffer = this.memory.buffer
    this.buffers.add(this.buffer)
  }
}

/** The distance from one array of this size to the next. */
export function spacing(bytes: number): number {
  return Math.ceil(bytes / CACHE_LINE) * CACHE_LINE + GAP_BYTES
}
