import { copyBytes } from '../../../runtime/bytes.js'
import type { Pacer } from '../../../runtime/pacer.js'
import { evenBounds } from '../../../runtime/pool.js'
import type { Scope } from '../../../runtime/scope.js'
import { allocateCsr, csrBytes } from '../../../sparse/assembly/memory.js'
import { type CsrMatrix, type Field, type Sparsity, widthOf } from '../../../sparse/types.js'
import type { Csr, SetupRequest } from '../../setup.js'
import type { Heap } from '../heap.js'
import type { Machine } from '../machine.js'
import { cutRows, type Range, stripeEntries, stripesOf } from '../stripes.js'
import { reserveCopy, type Window } from '../window.js'

/** New matrices are made in the heap for as long as that leaves most of it to windows, and on the host after that. */
const RESIDENT_BYTES = 1.5 * 2 ** 30
/** Entries below which a second thread costs more than it saves. */
const GRAIN = 8000

type MeasuringKernel = 'weighRows' | 'measureRows' | 'condense' | 'probeRadius' | 'fillNoise'
type RootKernel = 'bindNodes' | 'keepFreeNodes' | 'seedRoots' | 'findRoots' | 'claimNeighbours'
type AggregateKernel = RootKernel | 'joinAggregates' | 'countRoots' | 'numberRoots' | 'numberAggregates'
type CandidateKernel = 'fillConstants' | 'addGram' | 'factorGram'
type TransposeKernel = 'findColumns' | 'countColumns' | 'sumParts' | 'sumCounts' | 'transposeRows'
type RowKernel = 'spanAggregates' | 'prolongate' | 'prolongateScalars' | 'galerkin' | 'addMatrices'
type BufferKernel = 'emptyBuffer' | 'shiftEnds'
type LevelKernel = MeasuringKernel | AggregateKernel | CandidateKernel | 'invertDense'
/** The exports of kernels/index.ts. */
export type KernelName = LevelKernel | TransposeKernel | RowKernel | BufferKernel

/** `scale` times `host`, whose arrays may lie in the heap. */
export interface CpuCsr extends Csr {
  readonly host: CsrMatrix
  readonly scale: number
}

export function handleOf(host: CsrMatrix, scale = 1, hermitian = false): CpuCsr {
  return { rows: host.rows, entries: host.colIdx.length, hermitian, host, scale }
}

/** A machine's heap and threads, as the set-up kernels of one field use them. */
export class SetupContext {
  readonly heap: Heap
  readonly field: Field
  readonly pacer: Pacer
  /** The size of a value in doubles, and in bytes. */
  readonly width: number
  readonly valueBytes: number
  private readonly copy: Scope

  constructor(
    private readonly machine: Machine,
    scope: Scope,
    { field, pacer }: SetupRequest,
    private readonly residentBytes = RESIDENT_BYTES,
  ) {
    this.heap = machine.heap
    this.field = field
    this.pacer = pacer
    this.width = widthOf(field)
    this.valueBytes = 8 * this.width
    this.copy = scope.inner()
  }

  /** Set-up reads a matrix a dozen times, so the heap keeps a copy of the latest if there is room. */
  keepCopy(host: CsrMatrix): void {
    this.copy.clear()
    const { heap, copy, residentBytes } = this
    if (heap.find(host.values) !== undefined) return
    for (const { array, address } of reserveCopy(heap, copy, host, residentBytes)) heap.write(address, array)
  }

  zeros(scope: Scope, bytes: number): number {
    return this.machine.zeros(scope, bytes)
  }

  /** A matrix to be filled in, with room for this many entries. Only the pages in use are ever touched. */
  newMatrix(scope: Scope, rows: number, cols: number, entries: number): CsrMatrix {
    const shape = { rows, cols, field: this.field, entries }
    if (this.heap.bytesInUse + csrBytes(shape) > this.residentBytes) return allocateCsr(shape, 'AMG set-up')
    const rowPtr = this.heap.integers(this.heap.allocate(scope, 4 * (rows + 1)), rows + 1).fill(0, 0, 1)
    const colIdx = this.heap.integers(this.heap.allocate(scope, 4 * entries), entries)
    const values = this.values(this.heap.allocate(scope, this.valueBytes * entries), entries)
    return { rows, cols, field: this.field, rowPtr, colIdx, values }
  }

  /** The same matrix without the room that it has not used. */
  trimmed(matrix: CsrMatrix): CsrMatrix {
    const entries = matrix.rowPtr[matrix.rows]
    const [colIdx, values] = [matrix.colIdx.subarray(0, entries), matrix.values.subarray(0, this.width * entries)]
    for (const array of [colIdx, values]) {
      const address = this.heap.addressOf(array)
      if (address !== undefined) this.heap.trim(address, array.byteLength)
    }
    return { ...matrix, colIdx, values }
  }

  /** Copies `count` integers from the heap into an array, from index `at` on. */
  fetchIntegers(address: number, count: number, { buffer, byteOffset }: Int32Array, at: number): void {
    copyBytes(this.heap.integers(address, count), buffer, byteOffset + 4 * at)
  }

  /** Copies `count` columns and values from the heap into a matrix, from entry `at` on. */
  fetchEntries(columns: number, values: number, count: number, matrix: CsrMatrix, at: number): void {
    this.fetchIntegers(columns, count, matrix.colIdx, at)
    copyBytes(this.values(values, count), matrix.values.buffer, matrix.values.byteOffset + this.valueBytes * at)
  }

  values(address: number, count: number): Float64Array {
    return this.heap.doubles(address, this.width * count)
  }

  /** How many threads a pass over this many entries is worth. */
  partsFor(entries: number): number {
    return this.machine.partsFor(entries, GRAIN)
  }

  /** Runs a kernel with a part between each two bounds. */
  runOn(name: KernelName, bounds: readonly number[], args: readonly number[]): void {
    const { pool } = this.machine
    pool.run(pool.find(`setup-${this.field}.${name}`), bounds, args)
  }

  /** The same on equal parts of a range. */
  run(name: KernelName, [begin, end]: Range, parts: number, args: readonly number[]): void {
    this.runOn(name, evenBounds(end - begin, parts, begin), args)
  }

  /** The same on all the rows of a matrix, a stripe at a time. */
  async inStripes(name: KernelName, matrix: Sparsity, args: readonly number[], window?: Window): Promise<void> {
    const parts = this.partsFor(matrix.colIdx.length)
    for (const range of stripesOf(matrix, 1, stripeEntries(parts))) {
      this.runOn(name, cutRows(matrix, range, parts), [...(window?.show(range) ?? []), ...args])
      await this.pacer.checkpoint()
    }
  }

  /** `inStripes` for a kernel whose first arguments are the window's three arrays. */
  sweep(name: KernelName, window: Window, args: readonly number[]): Promise<void> {
    return this.inStripes(name, window.matrix, args, window)
  }

  /** Brings these rows into the window, and returns the range of columns that they have entries in. */
  columnsOf(window: Window, rows: Range): Range {
    const [starts, columns] = window.show(rows)
    const [first, last] = [0, 1].map((end) => this.runHere('findColumns', rows, [starts, columns, end]))
    return [Math.min(first, last), last]
  }

  /** Runs a kernel on this thread alone, and returns what that does. */
  runHere(name: KernelName, [begin, end]: Range, args: readonly number[]): number {
    const { pool } = this.machine
    return pool.runHere(pool.find(`setup-${this.field}.${name}`), begin, end, args) as number
  }
}
