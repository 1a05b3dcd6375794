import type { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import type { Sparsity } from '../../sparse/types.js'
import type { Heap } from './heap.js'

/** Rows and entries in one window: few enough for it to stay in the cache. A longer row gets a window to itself. */
const CAPACITY = 1 << 14

/**
 * Takes rows `begin`…`end` and the addresses of the host's three arrays. Only those rows' parts of the arrays are really
 * there, so an address may lie outside the memory, and come back into it as a kernel's 32-bit sum wraps round.
 */
export type WindowWork = (begin: number, end: number, arrays: readonly number[]) => void

/** Shows kernels a host matrix or pattern a few rows at a time, so that the heap never holds a second copy of it. */
export async function slideWindow(
  heap: Heap,
  { rows, rowPtr, colIdx, values }: Sparsity & { readonly values?: Float64Array },
  pacer: Pacer,
  work: WindowWork,
): Promise<void> {
  const width = values?.length ? values.length / colIdx.length : 0
  for (let begin = 0; begin < rows; ) {
    const end = windowEnd(rowPtr, begin, rows)
    const [from, to] = [rowPtr[begin], rowPtr[end]]
    await withScope(async (scope) => {
      const [starts, columns, reals] = [4 * (end - begin + 1), 4 * (to - from), 8 * width * (to - from)].map((bytes) =>
        heap.allocate(scope, bytes),
      )
      heap.integers(starts, end - begin + 1).set(rowPtr.subarray(begin, end + 1))
      heap.integers(columns, to - from).set(colIdx.subarray(from, to))
      if (values) heap.reals(reals, width * (to - from), 'f64').set(values.subarray(width * from, width * to))
      work(begin, end, [starts - 4 * begin, columns - 4 * from, reals - 8 * width * from])
    })
    begin = end
    await pacer.checkpoint()
  }
}

function windowEnd(rowPtr: Int32Array, begin: number, rows: number): number {
  let [low, high] = [begin + 1, Math.min(rows, begin + CAPACITY)]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (rowPtr[middle] - rowPtr[begin] > CAPACITY) high = middle - 1
    else low = middle
  }
  return low
}
