// Which unknowns of a saddle point belong to which field.
import { isFixed } from '../../sparse/fixed-rows.js'
import { locate } from '../../sparse/search.js'
import { type CsrMatrix, type HostVector, widthOf } from '../../sparse/types.js'

/** A `FIXED` unknown is in neither field: its row has nothing beside the diagonal, as a boundary condition's has. */
export const FIELD = { FIRST: 0, SECOND: 1, FIXED: 2 } as const

export interface Split {
  /** Each unknown's `FIELD`. */
  readonly fieldOf: Uint8Array
  /** How many unknowns each field has, which is never 0. The first field has no zero on its diagonal. */
  readonly sizes: readonly [number, number]
}

/**
 * The two fields of a square matrix, or undefined if it has none. The first is where the diagonal has its commoner sign or,
 * with `labels`, where those are 0. It reads each row's diagonal entry, and up to the first other that is not zero.
 */
export function findFields(matrix: CsrMatrix, labels?: Uint8Array): Split | undefined {
  const { rows } = matrix
  const [fieldOf, signs] = [new Uint8Array(rows), new Int8Array(rows)]
  let balance = 0
  for (let row = 0; row < rows; row++) {
    if (isFixed(matrix, row)) fieldOf[row] = FIELD.FIXED
    else signs[row] = signAt(matrix, locate(matrix, row, row))
    balance += signs[row]
  }
  const sign = balance < 0 ? -1 : 1
  const sizes: [number, number] = [0, 0]
  for (let row = 0; row < rows; row++) {
    if (fieldOf[row] === FIELD.FIXED) continue
    const first = labels ? labels[row] === FIELD.FIRST && signs[row] !== 0 : signs[row] === sign
    fieldOf[row] = first ? FIELD.FIRST : FIELD.SECOND
    sizes[fieldOf[row]]++
  }
  return sizes.includes(0) ? undefined : { fieldOf, sizes }
}

/** The sign of the real part of value k or, where that is zero, of its imaginary part. It is 0 for a k of −1. */
export function signAt({ field, values }: HostVector, k: number): number {
  const width = widthOf(field)
  return k < 0 ? 0 : Math.sign(values[width * k] || values[width * k + width - 1])
}
