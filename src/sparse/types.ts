export type Field = 'real' | 'complex'

/** Where a matrix has entries: indices from 0, and each row's columns ascending without repeats. */
export interface Sparsity {
  readonly rows: number
  readonly cols: number
  readonly rowPtr: Int32Array
  readonly colIdx: Int32Array
}

/** Canonical CSR, with complex values interleaved. */
export interface CsrMatrix extends Sparsity {
  readonly field: Field
  readonly values: Float64Array
}

/** Entries in any order, indices from 0 and in range; repeated positions add up. */
export interface Triplets {
  readonly rows: number
  readonly cols: number
  readonly field: Field
  readonly rowIdx: Int32Array
  readonly colIdx: Int32Array
  readonly values: Float64Array
  /** For messages, if these are some rows of a larger matrix: the place of row 0 in that. */
  readonly firstRow?: number
}

/** A dense vector, complex values interleaved. */
export interface HostVector {
  readonly field: Field
  readonly values: Float64Array
}

/** How the entries of one triangle stand for those of the other. */
export type Mirror = 'symmetric' | 'hermitian' | 'skew'

/** The most rows, columns or stored entries that 32-bit indices reach. */
export const MAX_INDEX = 2 ** 31 - 2

/** Doubles in one value. */
export function widthOf(field: Field): 1 | 2 {
  return field === 'complex' ? 2 : 1
}

export function lengthOf(vector: HostVector): number {
  return vector.values.length / widthOf(vector.field)
}
