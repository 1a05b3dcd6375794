import { Arena } from '../../runtime/arena.js'
import { clearBytes, copyBytes, WASM_PAGE_BYTES } from '../../runtime/bytes.js'
import { BackendFull, KrylovError } from '../../runtime/errors.js'
import { adviseHugePages } from '../../runtime/huge-pages.js'
import { type Scope, withScratch } from '../../runtime/scope.js'
import { formatBytes } from '../../runtime/units.js'
import { type Space, VALUE_TYPES, type ValueType, type Vector } from '../handles.js'

const MAX_PAGES = 1 << 16
export const CAPACITY = MAX_PAGES * WASM_PAGE_BYTES
/** The most bytes that `expect` maps ahead, so that too high an estimate cannot take much of the machine's memory. */
const MOST_EXPECTED = 2 ** 30
/** The compiler assumes that nothing lies below this, and kernels take address 0 to mean "none". */
const FIRST_ADDRESS = 1024
export const CACHE_LINE = 64
/** Room after each array. Kernels may overhang into it, and it keeps arrays of equal size out of the same cache sets. */
const GAP_BYTES = 5 * CACHE_LINE

/** Kernels work on packs of two reals, so a real vector of odd length is followed by a zero. */
export interface CpuVector extends Vector {
  readonly address: number
}

export function packsOf({ length, type }: Space): number {
  return VALUE_TYPES[type].field === 'real' ? Math.ceil(length / 2) : length
}

export type Reals = Float32Array | Float64Array

/**
 * The WebAssembly memory that all of a solve's threads share, handed out in ranges. A view of it stays valid when it
 * grows.
 */
export class Heap {
  readonly memory: WebAssembly.Memory
  /** Called with the number of pages, from the first on, that will soon be in use. */
  onExpected: ((pages: number) => void) | undefined
  // The last page stays unused so that no kernel's loop bound wraps around.
  private readonly arena = new Arena(FIRST_ADDRESS, (MAX_PAGES - 1) * WASM_PAGE_BYTES)
  private buffer: ArrayBufferLike
  /** Every buffer that the memory has had: it gets a new one each time it grows. */
  private readonly buffers = new WeakSet<ArrayBufferLike>()
  private readonly copies = new WeakMap<ArrayBufferView, { address: number }>()
  private hugePages = false

  constructor() {
    try {
      this.memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true })
    } catch (cause) {
      const message = 'The cpu backend could not reserve its 10 GB of address space. Is `ulimit -v` set?'
      throw new KrylovError('out-of-memory', message, { cause })
    }
    this.buffer = this.memory.buffer
    this.buffers.add(this.buffer)
  }

  /** The address of `bytes` bytes, which hold arbitrary values. */
  allocate(scope: Scope, bytes: number): number {
    const size = spacing(bytes)
    const address = this.arena.take(scope, size)
    if (address === undefined) throw new BackendFull('The cpu backend holds only 4 GiB.')
    if (!this.reach(address + size)) throw new BackendFull(`This machine has no room for another ${formatBytes(size)}.`)
    return address
  }

  hasRoom(bytes: number): boolean {
    return withScratch((scratch) => this.arena.take(scratch, spacing(bytes)) !== undefined)
  }

  /** The address of a copy. */
  put(scope: Scope, array: ArrayBufferView): number {
    const address = this.allocate(scope, array.byteLength)
    this.write(address, array)
    return address
  }

  zeros(scope: Scope, bytes: number): number {
    const address = this.allocate(scope, bytes)
    this.clear(address, bytes)
    return address
  }

  /** Keeps what was allocated at an address for as long as this scope too. */
  hold(scope: Scope, address: number): void {
    this.arena.hold(scope, address)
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
    if (this.reach(end)) this.onExpected?.(Math.floor(end / WASM_PAGE_BYTES))
  }

  /** Where an array lies, if that is in this memory. */
  addressOf({ buffer, byteOffset }: ArrayBufferView): number | undefined {
    return this.buffers.has(buffer) ? byteOffset : undefined
  }

  /**
   * Allocates room for a copy of an array, which `find` gives until the scope is cleared. The array must not change
   * meanwhile.
   */
  reserveCopy(scope: Scope, array: ArrayBufferView): number {
    const copy = { address: this.allocate(scope, array.byteLength) }
    this.copies.set(array, copy)
    scope.defer(() => this.copies.get(array) === copy && this.forgetCopy(array))
    return copy.address
  }

  forgetCopy(array: ArrayBufferView): void {
    this.copies.delete(array)
  }

  /** Where an array or a copy of it lies. */
  find(array: ArrayBufferView): number | undefined {
    return this.addressOf(array) ?? this.copies.get(array)?.address
  }

  async useHugePages(): Promise<void> {
    if (this.hugePages) return
    this.hugePages = true
    await adviseHugePages(this.buffer, CAPACITY)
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

  /** `count` values as their real numbers, two for each complex one. */
  reals(address: number, count: number, type: ValueType): Reals {
    const { single, bytes } = VALUE_TYPES[type]
    return single
      ? new Float32Array(this.buffer, address, (count * bytes) / 4)
      : this.doubles(address, (count * bytes) / 8)
  }

  /** Whether the memory now reaches `end`. It doubles if it can: growing stops every thread, and untouched pages cost nothing. */
  private reach(end: number): boolean {
    const size = this.buffer.byteLength
    return end <= size || this.growTo(Math.min(CAPACITY, Math.max(end, 2 * size))) || this.growTo(end)
  }

  private growTo(end: number): boolean {
    try {
      this.memory.grow(Math.ceil((end - this.buffer.byteLength) / WASM_PAGE_BYTES))
    } catch {
      return false
    }
    this.buffer = this.memory.buffer
    this.buffers.add(this.buffer)
    return true
  }
}

/** The distance from one array of this size to the next. */
export function spacing(bytes: number): number {
  return wholeLines(bytes) + GAP_BYTES
}

/** Rounds a size up to whole cache lines. */
export function wholeLines(bytes: number): number {
  return Math.ceil(bytes / CACHE_LINE) * CACHE_LINE
}
