// Brings what was built on the host to the backend.
import type { Matrix, Vector } from '../backends/handles.js'
import type { Preconditioner, PreconditionerContext } from '../preconditioners/preconditioner.js'
import { withScope } from '../runtime/scope.js'
import { type Arrangement, identityOrder, placesOf } from '../sparse/rearrange.js'
import type { CsrMatrix } from '../sparse/types.js'
import { inField } from '../sparse/values.js'

/** z = (LDU)⁻¹r, from a matrix that has L below its diagonal, D⁻¹ on it and U above it. */
export function givenFactor(host: CsrMatrix, context: PreconditionerContext): Promise<Preconditioner> {
  const { backend, scope, space, pacer } = context
  return withScope(async (scratch) => {
    const source = { staged: await backend.stage(scratch, host, pacer), scale: 1, hermitian: false }
    const factor = await backend.analyse(scope, source, 'given', space.type, pacer)
    await backend.factorize(source, 0, factor, pacer)
    return { entries: host.colIdx.length, apply: (r, z) => backend.solveFactor(factor, r, z) }
  })
}

export function givenMatrix(host: CsrMatrix, context: PreconditionerContext): Promise<Matrix> {
  const { backend, scope, space, pacer } = context
  return withScope(async (scratch) => {
    const source = { staged: await backend.stage(scratch, host, pacer), scale: 1, hermitian: false }
    return backend.matrix(scope, source, space.type, pacer)
  })
}

/** Turns a preconditioner of the rearranged matrix into one of the matrix itself. `A` is the former, if it is only reordered. */
export async function undoing(
  { rows, columns }: Arrangement,
  inner: Preconditioner,
  context: PreconditionerContext,
  A?: Matrix,
): Promise<Preconditioner> {
  const { backend, scope, space, host } = context
  const { length } = space
  /** A matrix with one entry in each row. */
  const picking = (colIdx: Int32Array, values = new Float64Array(length).fill(1) as Float64Array): Promise<Matrix> => {
    const real: CsrMatrix = {
      rows: length,
      cols: length,
      field: 'real',
      rowPtr: identityOrder(length + 1),
      colIdx,
      values,
    }
    return givenMatrix(inField(real, host.field), context)
  }
  const rowOrder = rows.order ?? identityOrder(length)
  const into = await picking(
    rowOrder,
    rows.scale?.map((_, at, scale) => scale[rowOrder[at]]),
  )
  const back = await picking(columns.order ? placesOf(columns.order) : identityOrder(length), columns.scale)
  const between = backend.vector(scope, space)
  const apply = (r: Vector, z: Vector): void => {
    backend.multiply(into, r, z)
    inner.apply(z, between)
    backend.multiply(back, between, z)
  }
  return { ...inner, diagonal: undefined, identity: false, apply, reordered: A && { A, M: inner, into, back } }
}
