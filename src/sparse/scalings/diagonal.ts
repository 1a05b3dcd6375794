import type { Pacer } from '../../runtime/pacer.js'
import type { Arrangement } from '../rearrange.js'
import { locate } from '../search.js'
import { largestOrOne, type Magnitudes } from './scaling.js'

/**
 * Scales rows and columns alike, to a diagonal of magnitude 1. Where that is zero, the row's largest entry stands in.
 */
export async function diagonal(matrix: Magnitudes, pacer: Pacer): Promise<Arrangement> {
  const scale = new Float64Array(matrix.rows)
  await pacer.inSlices(matrix.rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const k = locate(matrix, row, row)
      scale[row] = 1 / Math.sqrt(k >= 0 && matrix.sizes[k] > 0 ? matrix.sizes[k] : largestOrOne(matrix, row))
    }
  })
  return { rows: { scale }, columns: { scale } }
}
