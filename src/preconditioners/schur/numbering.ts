// The order of the unknowns within each field. It is the user's, unless that scatters neighbours all over memory.
import type { Pacer } from '../../runtime/pacer.js'
import { enqueueNeighbours } from '../../sparse/breadth-first.js'
import { identityOrder } from '../../sparse/rearrange.js'
import { isScattered } from '../../sparse/sampling.js'
import { type Sparsity, widthOf } from '../../sparse/types.js'
import type { NearNullSpace } from '../amg/near-null-space.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { FIELD, type Split } from './fields.js'

export interface FieldNumbering extends Split {
  /** The unknowns of each field, in their order there. */
  readonly unknowns: readonly Int32Array[]
  /** Each unknown's place in its field. A fixed one keeps its number. */
  readonly places: Int32Array
  /** Whether the order is the user's. */
  readonly ascending: boolean
}

export async function numberingOf(
  { host, definition }: SetupMatrix,
  split: Split,
  pacer: Pacer,
): Promise<FieldNumbering> {
  const ascending = definition.nearNullSpace?.nodeSize !== undefined || !isScattered(host)
  const order = ascending ? identityOrder(host.rows) : await breadthFirst(host, pacer)
  const unknowns = split.sizes.map((size) => new Int32Array(size))
  const [places, next] = [identityOrder(host.rows), [0, 0]]
  for (let at = 0; at < order.length; at++) {
    const field = split.fieldOf[order[at]]
    if (field === FIELD.FIXED) continue
    places[order[at]] = next[field]
    unknowns[field][next[field]++] = order[at]
  }
  return { ...split, unknowns, places, ascending }
}

async function breadthFirst({ rows, rowPtr, colIdx }: Sparsity, pacer: Pacer): Promise<Int32Array> {
  const [order, seen] = [new Int32Array(rows), new Uint8Array(rows)]
  let [listed, root] = [0, 0]
  await pacer.inSlices(rows, (begin, end) => {
    let next = listed
    for (let at = begin; at < end; at++) {
      if (at === next) {
        root = seen.indexOf(0, root)
        seen[root] = 1
        order[next++] = root
      }
      next = enqueueNeighbours(rowPtr, colIdx, order[at], seen, order, next)
    }
    listed = next
  })
  return order
}

/** The first field's part of the vectors, without those that have none. */
export function inFirstField(
  { nodeSize, vectors }: NearNullSpace,
  numbering: FieldNumbering,
): NearNullSpace | undefined {
  const [first] = numbering.unknowns
  const parts = vectors
    .map(({ field, values }) => {
      const width = widthOf(field)
      const part = new Float64Array(width * first.length)
      return { field, values: part.map((_, at) => values[width * first[Math.floor(at / width)] + (at % width)]) }
    })
    .filter(({ values }) => values.some((value) => value !== 0))
  if (parts.length === 0) return undefined
  if (nodeSize === undefined) return { vectors: parts }
  const perNode = new Int32Array(numbering.places.length / nodeSize)
  for (const unknown of first) perNode[Math.floor(unknown / nodeSize)]++
  const counts = new Set(perNode.filter((count) => count > 0))
  return { nodeSize: counts.size === 1 ? [...counts][0] : 1, vectors: parts }
}
