import type { Pacer } from '../../runtime/pacer.js'
import { Scope } from '../../runtime/scope.js'
import type { Sparsity } from '../../sparse/types.js'
import type { Heap } from './heap.js'

/** Rows and entries in one window: few enough for it to stay in the cache. A longer row gets a window to itself. */
const CAPACITY = 1 << 15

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
    const scope = new Scope()
    const show = (array: Int32Array | Float64Array, first: number, last: number): number => {
      const whole = heap.addressOf(array)
      if (whole !== undefined) return whole
      const address = heap.allocate(scope, array.BYTES_PER_ELEMENT * (last - first))
      heap.write(address, array.subarray(first, last))
      return address - array.BYTES_PER_ELEMENT * first
    }
    try {
      work(begin, end, [
        show(rowPtr, begin, end + 1),
        show(colIdx, from, to),
        values ? show(values, width * from, width * to) : 0,
      ])
    } finally {
      scope.clear()
    }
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
