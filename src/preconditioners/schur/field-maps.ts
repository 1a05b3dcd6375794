// The maps between a whole vector and its two fields. They solve for the fixed unknowns on the way.
import type { Vector } from '../../backends/handles.js'
import { type Placement, uploadMatrix, uploadVector } from '../../operators/matrix.js'
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr } from '../../sparse/assembly/memory.js'
import { canonicalRows } from '../../sparse/assembly/rows.js'
import { diagonalOf } from '../../sparse/transforms.js'
import { type CsrMatrix, type HostVector, widthOf } from '../../sparse/types.js'
import { inField, inverses, magnitudeAt, times } from '../../sparse/values.js'
import type { SetupMatrix } from '../setup-matrix.js'
import type { Blocks } from './blocks.js'
import { FIELD } from './fields.js'
import type { FieldNumbering } from './numbering.js'

export interface FieldMaps {
  /** Each field's part of r, less what the fixed unknowns give it. */
  split(r: Vector, parts: readonly Vector[]): void
  /** z from its fields, and from the r of the fixed unknowns. */
  join(parts: readonly Vector[], r: Vector, z: Vector): void
}

export async function fieldMapsOf(
  K: SetupMatrix,
  numbering: FieldNumbering,
  { toFixed }: Blocks,
  definite: boolean,
  placement: Placement,
): Promise<FieldMaps> {
  const { backend, scope, pacer } = placement
  const { sizes, unknowns } = numbering
  const upload = (host: CsrMatrix) => uploadMatrix(inField(host, K.host.field), K.space.type, placement)
  const inverse = sizes[0] + sizes[1] < K.host.rows ? fixedInverses(K, numbering, definite) : undefined
  const gather = async (own: number) => upload(await gathering(unknowns[own], toFixed[own], inverse, pacer))
  const into = [await gather(FIELD.FIRST), await gather(FIELD.SECOND)]
  const first = await upload(spreading(numbering, FIELD.FIRST, 1))
  const minusSecond = await upload(spreading(numbering, FIELD.SECOND, -1))
  const [spare, fixed] = [backend.vector(scope, K.space), inverse && (await uploadVector(inverse, K.space, placement))]
  return {
    split(r, parts) {
      for (const [own, R] of into.entries()) R.apply(r, parts[own])
    },
    join(parts, r, z) {
      first.apply(parts[0], spare)
      minusSecond.residual(spare, parts[1], z)
      if (!fixed) return
      backend.pointwise(fixed, r, spare)
      backend.axpby(1, spare, 1, z)
    },
  }
}

/** The inverse of the diagonal, or of its magnitudes, at the fixed unknowns, and 0 at the others. */
function fixedInverses({ host, scale }: SetupMatrix, { fieldOf }: FieldNumbering, definite: boolean): HostVector {
  const { field } = host
  const diagonal = diagonalOf(host)
  const sizes = () => Float64Array.from(fieldOf, (_, row) => Math.sign(scale) * magnitudeAt(diagonal, row))
  const values = inverses(definite ? inField({ field: 'real', values: sizes() }, field) : diagonal, scale, 1)
  const shift = widthOf(field) - 1
  return { field, values: values.map((value, at) => (fieldOf[at >> shift] === FIELD.FIXED ? value : 0)) }
}

/** The matrix that takes r to r[unknowns] − toFixed·(inverse∘r). */
function gathering(
  unknowns: Int32Array,
  toFixed: CsrMatrix,
  inverse: HostVector | undefined,
  pacer: Pacer,
): Promise<CsrMatrix> {
  const { rows, rowPtr, colIdx } = toFixed
  const width = widthOf(toFixed.field)
  const { values } = inverse ? times(toFixed, inverse, colIdx) : toFixed
  const R = allocateCsr({ ...toFixed, entries: rows + colIdx.length }, 'A block of the saddle point')
  for (let row = 0, next = 0; row < rows; row++) {
    R.colIdx[next] = unknowns[row]
    R.values[width * next++] = 1
    for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++, next++) {
      R.colIdx[next] = colIdx[k]
      for (let part = 0; part < width; part++) R.values[width * next + part] = -values[width * k + part]
    }
    R.rowPtr[row + 1] = next
  }
  return canonicalRows(R, pacer)
}

/** The matrix that puts `factor` times a field's vector into a whole one. */
function spreading({ fieldOf, sizes, places }: FieldNumbering, own: number, factor: number): CsrMatrix {
  const [rows, cols] = [fieldOf.length, sizes[own]]
  const [rowPtr, colIdx] = [new Int32Array(rows + 1), new Int32Array(cols)]
  for (let row = 0, next = 0; row < rows; row++) {
    if (fieldOf[row] === own) colIdx[next++] = places[row]
    rowPtr[row + 1] = next
  }
  return { rows, cols, field: 'real', rowPtr, colIdx, values: new Float64Array(cols).fill(factor) }
}
