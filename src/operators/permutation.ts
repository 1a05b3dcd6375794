import { type Space, VALUE_TYPES } from '../backends/handles.js'
import { type Arrangement, identityOrder, placesOf } from '../sparse/rearrange.js'
import type { CsrMatrix } from '../sparse/types.js'
import { inField } from '../sparse/values.js'
import { type Placement, uploadMatrix } from './matrix.js'
import { type LinearOperator, operatorOn, type Preconditioner } from './operator.js'

/** y[i] = factors[i]·x[places[i]] */
export function selection(
  { length: cols, type }: Space,
  places: Int32Array,
  placement: Placement,
  factors: Float64Array = new Float64Array(places.length).fill(1),
): Promise<LinearOperator> {
  const rows = places.length
  const rowPtr = identityOrder(rows + 1)
  const real: CsrMatrix = { rows, cols, field: 'real', rowPtr, colIdx: places, values: factors }
  return uploadMatrix(inField(real, VALUE_TYPES[type].field), type, placement)
}

/**
 * Turns a preconditioner of the rearranged matrix into one of the original. Give the rearranged matrix as `A` if it is
 * only reordered, and a solver may then iterate on it.
 */
export async function undoing(
  { rows, columns }: Arrangement,
  M: Preconditioner,
  placement: Placement,
  A?: LinearOperator,
): Promise<Preconditioner> {
  const space = M.domain
  const rowOrder = rows.order ?? identityOrder(space.length)
  const columnPlaces = columns.order ? placesOf(columns.order) : identityOrder(space.length)
  const rowScale = rows.scale?.map((_, at, scale) => scale[rowOrder[at]])
  const into = await selection(space, rowOrder, placement, rowScale)
  const back = await selection(space, columnPlaces, placement, columns.scale)
  const between = placement.backend.vector(placement.scope, space)
  const whole = operatorOn(space, (r, z) => {
    into.apply(r, z)
    M.apply(z, between)
    back.apply(between, z)
  })
  return { ...whole, reordered: A && { A, M, into, back } }
}
