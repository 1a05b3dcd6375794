import { Arena } from '../../runtime/arena.js'
import { clearBytes, copyBytes } from '../../runtime/bytes.js'
import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { Pool } from '../../runtime/pool.js'
import type { Scope } from '../../runtime/scope.js'
import { WASM_PAGE_BYTES, wasmModule } from '../../runtime/wasm.js'
import { type CsrMatrix, type Field, widthOf } from '../../sparse/types.js'

const PAGES = 1 << 16
/** The compiler assumes that nothing lies below this. */
const FIRST_ADDRESS = 1024
const CACHE_LINE = 64
/** Entries below which a second thread costs more than it saves. */
const GRAIN = 8000

/** The exports of kernels/index.ts. */
export type KernelName =
  | 'weigh'
  | 'measureRows'
  | 'condense'
  | 'seedAggregates'
  | 'joinAggregates'
  | 'numberAggregates'
  | 'addGram'
  | 'factorGram'
  | 'prolongate'
  | 'transposeRows'
  | 'galerkin'
  | 'invertDense'

/** Rows or other units `begin`…`end`. */
export type Range = readonly [begin: number, end: number]

/** The set-up's own WebAssembly memory and threads. Matrices stay on the host, and pass through it in windows. */
export class Workspace {
  /** The size of a value in doubles, and in bytes. */
  readonly width: number
  readonly valueBytes: number
  private readonly memory: WebAssembly.Memory
  private readonly arena = new Arena(FIRST_ADDRESS, (PAGES - 1) * WASM_PAGE_BYTES)
  private readonly pool: Pool

  constructor(
    scope: Scope,
    readonly field: Field,
    readonly threads: number,
    readonly pacer: Pacer,
  ) {
    this.width = widthOf(field)
    this.valueBytes = 8 * this.width
    this.memory = orOutOfMemory(() => new WebAssembly.Memory({ initial: 1, maximum: PAGES, shared: true }))
    this.pool = new Pool({ amg: wasmModule(`amg-${field}`) }, this.memory, threads)
    scope.defer(() => this.pool.close())
  }

  /** The address of `bytes` bytes, which hold arbitrary values. */
  allocate(scope: Scope, bytes: number): number {
    const size = CACHE_LINE * (Math.floor(bytes / CACHE_LINE) + 1)
    const address = this.arena.take(scope, size)
    if (address === undefined) {
      const need = 'AMG set-up needs more than 4 GiB at once for this matrix.'
      throw new KrylovError('out-of-memory', `${need} An order with a narrower band needs less: try --reorder rcm.`)
    }
    const pages = Math.ceil((address + size - this.memory.buffer.byteLength) / WASM_PAGE_BYTES)
    if (pages > 0) orOutOfMemory(() => this.memory.grow(pages))
    return address
  }

  zeros(scope: Scope, bytes: number): number {
    const address = this.allocate(scope, bytes)
    clearBytes(this.memory.buffer, address, bytes)
    return address
  }

  /** The address of a copy. */
  put(scope: Scope, array: Int32Array | Float64Array): number {
    const address = this.allocate(scope, array.byteLength)
    copyBytes(array, this.memory.buffer, address)
    return address
  }

  /** Copies `count` columns and values out, to a matrix's entries from `at` on. */
  fetchEntries(columns: number, values: number, count: number, matrix: CsrMatrix, at: number): void {
    copyBytes(this.integers(columns, count), matrix.colIdx.buffer, matrix.colIdx.byteOffset + 4 * at)
    copyBytes(this.values(values, count), matrix.values.buffer, matrix.values.byteOffset + this.valueBytes * at)
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.memory.buffer, address, count)
  }

  reals(address: number, count: number): Float64Array {
    return new Float64Array(this.memory.buffer, address, count)
  }

  values(address: number, count: number): Float64Array {
    return this.reals(address, this.width * count)
  }

  /** How many threads a pass over this many entries is worth. */
  partsFor(entries: number): number {
    return Math.max(1, Math.min(this.threads, Math.floor(entries / GRAIN)))
  }

  /** Runs a kernel on equal parts of a range. */
  run(name: KernelName, [begin, end]: Range, parts: number, args: readonly number[]): void {
    const bounds = Array.from({ length: parts + 1 }, (_, part) => begin + Math.floor(((end - begin) * part) / parts))
    this.pool.run(this.pool.find(`amg.${name}`), bounds, args)
  }

  /** Runs a kernel on this thread alone, and returns what that does. */
  runHere(name: KernelName, [begin, end]: Range, args: readonly number[]): number {
    return this.pool.runHere(this.pool.find(`amg.${name}`), begin, end, args) as number
  }
}

function orOutOfMemory<Result>(reserve: () => Result): Result {
  try {
    return reserve()
  } catch (cause) {
    throw new KrylovError('out-of-memory', 'The system refused the memory that AMG set-up needs.', { cause })
  }
}
