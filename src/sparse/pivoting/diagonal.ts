// The quick way to pivots, which suits meshes and their saddle points: the diagonal, and a partner for each zero on it.
import type { LoadedGraph } from '../symbolic/loaded-graph.js'
import { NONE } from '../symbolic/tree.js'
import { type CsrMatrix, widthOf } from '../types.js'
import { GOOD_PIVOT, type Pivoting } from './pivoting.js'

/** The share of the zeros that may find all their good partners taken. Each of those adds fill. */
const MOST_UNPARTNERED = 0.03

/** Undefined if some entry outweighs its diagonal ones, or the zeros have too few partners. */
export function pivotsOnDiagonal(
  matrix: CsrMatrix,
  constant: number,
  pattern: LoadedGraph,
): Promise<Pivoting | undefined> {
  const { rows } = matrix
  return pattern.withScratch(async () => {
    pattern.kernels.setValues(await pattern.putLarge(matrix.values), widthOf(matrix.field), constant, GOOD_PIVOT)
    const [scales, counts] = [pattern.allocate(8 * rows), pattern.filled(0, 2)]
    const [partners, takenBy] = [pattern.filled(NONE), pattern.filled(NONE)]
    await pattern.onRows('scaleDiagonal', scales)
    if (!(await pattern.onRows('findPartners', scales, partners, takenBy, counts))) return undefined
    const [zeros, unpartnered] = pattern.take(counts, 2)
    if (unpartnered > MOST_UNPARTNERED * zeros || !(await pattern.onRows('suitsDiagonal', scales, takenBy)))
      return undefined
    const scale = pattern.doubles(scales, rows).slice()
    return {
      matrix,
      constant,
      rowScale: scale,
      columnScale: scale,
      partners: zeros > 0 ? pattern.take(partners) : undefined,
    }
  })
}
