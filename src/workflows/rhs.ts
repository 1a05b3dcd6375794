import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { rowsSumToZero } from '../sparse/analysis.js'
import { multiplyReal } from '../sparse/product.js'
import { type CsrMatrix, type HostVector, widthOf } from '../sparse/types.js'
import { norm2 } from '../sparse/values.js'

export interface RightHandSide {
  readonly b: HostVector
  readonly source: string
  /** The real vector that b was made from, if it was. */
  readonly solution?: Float64Array
}

/** b = A·ones or, where that is zero, A·ramp with ramp = (1, …, n)/n. */
export async function inventRhs(matrix: CsrMatrix, pacer: Pacer): Promise<RightHandSide> {
  const { rows } = matrix
  const ones = new Float64Array(rows).fill(1)
  const b = await multiplyReal(matrix, ones, pacer)
  if (!Number.isFinite(norm2(b.values))) {
    throw new KrylovError('non-finite-input', 'A·ones overflows, so it cannot serve as b. Give a right-hand side.')
  }
  if (!rowsSumToZero(matrix)) return { b, source: 'A*ones', solution: ones }

  const ramp = ones.map((_, row) => (row + 1) / rows)
  return { b: await multiplyReal(matrix, ramp, pacer), source: 'A*ramp', solution: ramp }
}

/** ‖x − solution‖₂/‖solution‖₂ */
export function errorAgainst(solution: Float64Array, x: HostVector): number {
  const difference = x.values.slice()
  const width = widthOf(x.field)
  for (let row = 0; row < solution.length; row++) difference[width * row] -= solution[row]
  return norm2(difference) / norm2(solution)
}
