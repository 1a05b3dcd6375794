// Makes a host matrix readable by kernels: a few rows at a time, unless the heap has a copy of it all.
import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import type { CsrMatrix, Sparsity } from '../../sparse/types.js'
import type { Heap } from './heap.js'
import type { Machine } from './machine.js'
import { cutRows, type Range, stripeEntries, stripesOf } from './stripes.js'

/** For one thread, a stripe has few enough entries to stay in the cache. */
const CACHED_ENTRIES = 1 << 16
/** A matrix is copied whole if it takes no more than `each`, and the heap then holds no more than `inAll`. */
const COPY_BYTES = { each: 2 ** 29, inAll: 1.5 * 2 ** 30 }

/** A matrix, or only its pattern. */
type Shown = Sparsity & { readonly values?: Float64Array }
/** Takes the bounds of some rows, a part for each thread, and the addresses that `Window.show` gives for them. */
export type WindowWork = (bounds: readonly number[], addresses: readonly number[]) => void

/** Some consecutive rows of a matrix where kernels can read them: a copy, unless it lies in the heap. */
export class Window<Matrix extends Shown = Shown> {
  /** The rows held. */
  private range: Range = [0, 0]
  private addresses: readonly number[] = [0, 0, 0]
  private readonly own: Scope

  constructor(
    private readonly heap: Heap,
    scope: Scope,
    readonly matrix: Matrix,
  ) {
    this.own = scope.inner()
  }

  /** Whether all of the matrix is in the heap. */
  get resident(): boolean {
    return this.whole !== undefined
  }

  private get whole(): number[] | undefined {
    const { rowPtr, colIdx, values } = this.matrix
    const found = [rowPtr, colIdx, values].map((array) => (array ? this.heap.find(array) : 0))
    return found.every((address) => address !== undefined) ? found : undefined
  }

  /**
   * Brings these rows in, and returns the addresses that the matrix's three arrays would have if they were there whole.
   * Those may lie outside the memory: a kernel's 32-bit arithmetic wraps around to the right place.
   */
  show([first, last]: Range): readonly number[] {
    const { whole } = this
    if (whole) return whole
    if (first >= last || (first >= this.range[0] && last <= this.range[1])) return this.addresses
    const { heap, own } = this
    const { rows, rowPtr, colIdx, values } = this.matrix
    // A matrix without a band needs nearly all its rows for every stripe, so it is copied once.
    const [begin, end] = rowPtr[last] - rowPtr[first] > 0.75 * rowPtr[rows] ? [0, rows] : [first, last]
    const width = values?.length ? values.length / colIdx.length : 0
    const place = (array: Int32Array | Float64Array, from: number, to: number): number =>
      heap.addressOf(array) ?? heap.put(own, array.subarray(from, to)) - array.BYTES_PER_ELEMENT * from
    own.clear()
    this.range = [begin, end]
    this.addresses = [
      place(rowPtr, begin, end + 1),
      place(colIdx, rowPtr[begin], rowPtr[end]),
      values ? place(values, width * rowPtr[begin], width * rowPtr[end]) : 0,
    ]
    return this.addresses
  }
}

/**
 * Reserves room in the heap for a copy of a matrix, which windows will then use, and returns the arrays for the caller
 * to write there: none if the heap has no room to spare. Any older copy is forgotten.
 */
export function reserveCopy(heap: Heap, scope: Scope, matrix: CsrMatrix, inAll = COPY_BYTES.inAll) {
  const arrays = [matrix.rowPtr, matrix.colIdx, matrix.values].filter((array) => heap.addressOf(array) === undefined)
  const bytes = arrays.reduce((sum, { byteLength }) => sum + byteLength, 0)
  for (const array of arrays) heap.forgetCopy(array)
  if (bytes > COPY_BYTES.each || heap.bytesInUse + bytes > inAll) return []
  heap.expect(bytes)
  return arrays.map((array) => ({ array, address: heap.reserveCopy(scope, array) }))
}

/** One pass over a matrix, for work on the main thread. */
export function slideWindow(
  heap: Heap,
  matrix: Shown,
  pacer: Pacer,
  work: (range: Range, addresses: readonly number[]) => void,
): Promise<void> {
  return withScope(async (scope) => {
    const window = new Window(heap, scope, matrix)
    for (const range of stripesOf(matrix, 1, CACHED_ENTRIES)) {
      work(range, window.show(range))
      await pacer.checkpoint()
    }
  })
}

/** The same for work that threads can share, as they do if the matrix is in the heap. */
export function shareRows(machine: Machine, matrix: Shown, pacer: Pacer, work: WindowWork): Promise<void> {
  return withScope(async (scope) => {
    const window = new Window(machine.heap, scope, matrix)
    const parts = window.resident ? machine.partsFor(matrix.rowPtr[matrix.rows], CACHED_ENTRIES / 2) : 1
    for (const range of stripesOf(matrix, 1, parts > 1 ? stripeEntries(parts) : CACHED_ENTRIES)) {
      work(cutRows(matrix, range, parts), window.show(range))
      await pacer.checkpoint()
    }
  })
}
