// Shows kernels a host matrix a few rows at a time, so that the heap never holds a second copy of it.
import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { placeIn } from '../../sparse/search.js'
import type { Sparsity } from '../../sparse/types.js'
import type { Heap } from './heap.js'

/** For one thread, a stripe has few enough entries to stay in the cache. */
const CACHED_ENTRIES = 1 << 16
/** For several, a matrix has this many stripes, unless they would have fewer or more entries than this. */
const STRIPES = { count: 16, least: 250_000, most: 8e6 }

/** Rows or other units `begin`…`end`. */
export type Range = readonly [begin: number, end: number]
/** A matrix, or only its pattern. */
type Shown = Sparsity & { readonly values?: Float64Array }
/** Takes some rows and the addresses that `Window.show` gives for them. */
export type WindowWork = (range: Range, addresses: readonly number[]) => void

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
    if (heap.addressOf(matrix.rowPtr) !== undefined) this.show([0, matrix.rows])
  }

  /**
   * Brings these rows in, and returns the addresses that the matrix's three arrays would have if they were there whole.
   * Those may lie outside the memory: a kernel's 32-bit arithmetic wraps around to the right place.
   */
  show([first, last]: Range): readonly number[] {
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

  /** Shows every stripe in turn. */
  async sweep(pacer: Pacer, work: WindowWork, entries?: number): Promise<void> {
    for (const range of stripesOf(this.matrix, 1, entries)) {
      work(range, this.show(range))
      await pacer.checkpoint()
    }
  }
}

/** One pass over a matrix, for work on the main thread. */
export function slideWindow(heap: Heap, matrix: Shown, pacer: Pacer, work: WindowWork): Promise<void> {
  return withScope((scope) => new Window(heap, scope, matrix).sweep(pacer, work, CACHED_ENTRIES))
}

/** Cuts a matrix into stripes of about this many entries. The ranges count units of `height` rows. */
export function* stripesOf(
  { rows, rowPtr }: Pick<Sparsity, 'rows' | 'rowPtr'>,
  height = 1,
  entries = Math.min(STRIPES.most, Math.max(STRIPES.least, rowPtr[rows] / STRIPES.count)),
): Generator<Range> {
  for (let begin = 0, end = 0; begin < rows; begin = end) {
    end = height * Math.ceil(placeIn(rowPtr, Math.floor(rowPtr[begin] + entries) + 1, begin, rows) / height)
    yield [begin / height, end / height]
  }
}

export function rowsOf([begin, end]: Range, height: number): Range {
  return [height * begin, height * end]
}
