import { withScope } from '../../../runtime/scope.js'
import type { CsrMatrix } from '../../../sparse/types.js'
import type { SetupContext } from './context.js'
import type { CpuMeasured } from './measure.js'

/** A's inverse with every entry stored, so that any backend solves with it by one product. See kernels/dense.ts. */
export function denseInverse(context: SetupContext, A: CpuMeasured): Promise<CsrMatrix> {
  const { rows, field, rowPtr, colIdx, values } = A.host
  const { width, valueBytes } = context
  return withScope(async (scope) => {
    const address = context.heap.zeros(scope, valueBytes * rows * rows)
    const dense = context.values(address, rows * rows)
    for (let row = 0; row < rows; row++) {
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        const at = width * (rows * row + colIdx[k])
        for (let part = 0; part < width; part++) dense[at + part] = A.scale * values[width * k + part]
      }
    }
    const scratch = [8, 4].map((bytes) => context.heap.allocate(scope, bytes * rows))
    const args = [rows, address, A.inverseDiagonal, Number(!A.definite), ...scratch]
    // A kernel's optimised code takes over only between calls.
    for (let step = 0; step < rows; step++) context.runHere('invertDense', [step, step + 1], args)
    return {
      rows,
      cols: rows,
      field,
      rowPtr: new Int32Array(rows + 1).map((_, row) => rows * row),
      colIdx: new Int32Array(rows * rows).map((_, at) => at % rows),
      values: new Float64Array(dense),
    }
  })
}
