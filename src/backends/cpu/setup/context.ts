import { copyBytes } from '../../../runtime/bytes.js'
import { BackendFull, KrylovError } from '../../../runtime/errors.js'
import type { Pacer } from '../../../runtime/pacer.js'
import { Pool } from '../../../runtime/pool.js'
import type { Scope } from '../../../runtime/scope.js'
import { wasmModule } from '../../../runtime/wasm.js'
import { WasmMemory } from '../../../runtime/wasm-memory.js'
import { allocateCsr, csrBytes } from '../../../sparse/assembly/memory.js'
import { type CsrMatrix, type Field, widthOf } from '../../../sparse/types.js'

/** New matrices are made in the memory for as long as that leaves most of it to windows, and on the host after that. */
const RESIDENT_BYTES = 1.5 * 2 ** 30
/** Entries below which a second thread costs more than it saves. */
const GRAIN = 8000

/** The exports of kernels/index.ts. */
export type KernelName =
  | 'weighRows'
  | 'measureRows'
  | 'probeRadius'
  | 'fillNoise'
  | 'fillConstants'
  | 'findColumns'
  | 'shiftEnds'
  | 'countColumns'
  | 'sumCounts'
  | 'findRows'
  | 'condense'
  | 'seedAggregates'
  | 'joinAggregates'
  | 'numberAggregates'
  | 'addGram'
  | 'factorGram'
  | 'spanAggregates'
  | 'prolongate'
  | 'prolongateScalars'
  | 'transposeRows'
  | 'galerkin'
  | 'galerkinScalars'
  | 'addMatrices'
  | 'invertDense'

/** Rows or other units `begin`…`end`. */
export type Range = readonly [begin: number, end: number]

/** The set-up's WebAssembly memory and threads. A matrix that is not in that memory passes through it in windows. */
export class Workspace {
  /** The size of a value in doubles, and in bytes. */
  readonly width: number
  readonly valueBytes: number
  private readonly pool: Pool

  /** In a backend's `memory`, it leaves that matrices to use in place, and pages that have been touched already. */
  constructor(
    scope: Scope,
    readonly field: Field,
    readonly threads: number,
    readonly pacer: Pacer,
    readonly memory = new WasmMemory('AMG set-up'),
    private readonly residentBytes = RESIDENT_BYTES,
  ) {
    this.width = widthOf(field)
    this.valueBytes = 8 * this.width
    this.pool = new Pool({ amg: wasmModule(`setup-${field}`) }, memory.memory, threads)
    scope.defer(() => this.pool.close())
  }

  /** The address of `bytes` bytes, which hold arbitrary values. */
  allocate(scope: Scope, bytes: number): number {
    try {
      return this.memory.allocate(scope, bytes)
    } catch (cause) {
      if (!(cause instanceof BackendFull)) throw cause
      const advice = 'AMG set-up needs less in an order with a narrower band: try --reorder rcm.'
      throw new KrylovError('out-of-memory', `${cause.message} ${advice}`, { cause })
    }
  }

  zeros(scope: Scope, bytes: number): number {
    const address = this.allocate(scope, bytes)
    this.memory.clear(address, bytes)
    return address
  }

  /** The address of a copy. */
  put(scope: Scope, array: Int32Array | Float64Array): number {
    const address = this.allocate(scope, array.byteLength)
    this.memory.write(address, array)
    return address
  }

  /** A matrix to be filled in, with room for this many entries. Only the pages in use are ever touched. */
  newMatrix(scope: Scope, rows: number, cols: number, entries: number): CsrMatrix {
    const shape = { rows, cols, field: this.field, entries }
    if (this.memory.bytesInUse + csrBytes(shape) > this.residentBytes) return allocateCsr(shape, 'AMG set-up')
    const rowPtr = this.integers(this.allocate(scope, 4 * (rows + 1)), rows + 1).fill(0, 0, 1)
    const colIdx = this.integers(this.allocate(scope, 4 * entries), entries)
    const values = this.values(this.allocate(scope, this.valueBytes * entries), entries)
    return { rows, cols, field: this.field, rowPtr, colIdx, values }
  }

  /** The same matrix without the room that it has not used. */
  trimmed(matrix: CsrMatrix): CsrMatrix {
    const entries = matrix.rowPtr[matrix.rows]
    const [colIdx, values] = [matrix.colIdx.subarray(0, entries), matrix.values.subarray(0, this.width * entries)]
    for (const array of [colIdx, values]) {
      const address = this.memory.addressOf(array)
      if (address !== undefined) this.memory.trim(address, array.byteLength)
    }
    return { ...matrix, colIdx, values }
  }

  /** The addresses of a matrix's three arrays, if it lies in the memory. */
  addressesOf({ rowPtr, colIdx, values }: CsrMatrix): number[] | undefined {
    if (this.memory.addressOf(rowPtr) === undefined) return undefined
    return [rowPtr.byteOffset, colIdx.byteOffset, values.byteOffset]
  }

  /** Copies `count` integers to an array's from `at` on. */
  fetchIntegers(address: number, count: number, { buffer, byteOffset }: Int32Array, at: number): void {
    copyBytes(this.integers(address, count), buffer, byteOffset + 4 * at)
  }

  /** The same for columns and values, and a matrix's entries. */
  fetchEntries(columns: number, values: number, count: number, matrix: CsrMatrix, at: number): void {
    this.fetchIntegers(columns, count, matrix.colIdx, at)
    copyBytes(this.values(values, count), matrix.values.buffer, matrix.values.byteOffset + this.valueBytes * at)
  }

  integers(address: number, count: number): Int32Array {
    return this.memory.integers(address, count)
  }

  values(address: number, count: number): Float64Array {
    return this.memory.doubles(address, this.width * count)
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
