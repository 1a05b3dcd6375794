import { Arena } from '../../runtime/arena.js'
import { clearBytes, copyBytes } from '../../runtime/bytes.js'
import { BackendFull, KrylovError } from '../../runtime/errors.js'
import { adviseHugePages } from '../../runtime/huge-pages.js'
import type { Scope } from '../../runtime/scope.js'
import { formatBytes } from '../../runtime/units.js'
import { WASM_PAGE_BYTES } from '../../runtime/wasm.js'
import { type Space, VALUE_TYPES, type ValueType, type Vector } from '../handles.js'

const MAX_PAGES = 1 << 16
/** The compiler assumes that nothing lies below this, and kernels take address 0 to mean "none". */
const FIRST_ADDRESS = 1024
const CACHE_LINE = 64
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

/** The WebAssembly memory that all of a solve's threads share. */
export class Heap {
  readonly memory: WebAssembly.Memory
  // The last page stays unused so that no kernel's loop bound wraps around.
  private readonly arena = new Arena(FIRST_ADDRESS, (MAX_PAGES - 1) * WASM_PAGE_BYTES)
  private hugePages = false

  constructor() {
    try {
      this.memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true })
    } catch (cause) {
      const message = 'The cpu backend could not reserve its 10 GB of address space. Is `ulimit -v` set?'
      throw new KrylovError('out-of-memory', message, { cause })
    }
  }

  /** The address of `bytes` bytes, which hold arbitrary values. */
  allocate(scope: Scope, bytes: number): number {
    const size = spacing(bytes)
    const address = this.arena.take(scope, size)
    if (address === undefined) {
      throw new BackendFull('The cpu backend holds only 4 GiB.')
    }
    const missing = address + size - this.memory.buffer.byteLength
    try {
      if (missing > 0) this.memory.grow(Math.ceil(missing / WASM_PAGE_BYTES))
    } catch (cause) {
      throw new BackendFull(`This machine has no room for another ${formatBytes(size)}.`, { cause })
    }
    return address
  }

  async useHugePages(): Promise<void> {
    if (this.hugePages) return
    this.hugePages = true
    await adviseHugePages(this.memory.buffer, MAX_PAGES * WASM_PAGE_BYTES)
  }

  write(address: number, array: ArrayBufferView): void {
    copyBytes(array, this.memory.buffer, address)
  }

  clear(address: number, bytes: number): void {
    clearBytes(this.memory.buffer, address, bytes)
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.memory.buffer, address, count)
  }

  /** `count` values as their real numbers, two for each complex one. */
  reals(address: number, count: number, type: ValueType): Reals {
    const { single, bytes } = VALUE_TYPES[type]
    const View = single ? Float32Array : Float64Array
    return new View(this.memory.buffer, address, (count * bytes) / View.BYTES_PER_ELEMENT)
  }
}

/** The distance from one array of this size to the next. */
export function spacing(bytes: number): number {
  return Math.ceil(bytes / CACHE_LINE) * CACHE_LINE + GAP_BYTES
}
