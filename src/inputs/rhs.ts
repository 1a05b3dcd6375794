import type { Column } from '../engine/prepared-system.js'
import { apart } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { rowsSumToZero } from '../sparse/distributed/floating-parts.js'
import type { Share } from '../sparse/distributed/share.js'
import { wholeField, wholeNorm, wholeProduct } from '../sparse/distributed/whole.js'
import { type HostVector, widthOf } from '../sparse/types.js'
import { inField } from '../sparse/values.js'

export interface RightHandSide extends Column {
  readonly source: string
  /** The real vector that b was made from, if it was. */
  readonly solution?: Float64Array
}

export async function expressRhs(expression: string, share: Share, pacer: Pacer): Promise<RightHandSide> {
  const { communicator, partition } = share
  const { evaluateRhs } = await import('./expression.js')
  const b = await apart(communicator, () =>
    evaluateRhs(expression, partition.rows, pacer, partition.rangeOf(communicator.rank)),
  )
  return { source: expression, b: inField(b, wholeField(communicator, b.field)) }
}

/** b = A·ones or, where that is zero, A·ramp with ramp = (1, …, n)/n. */
export async function inventRhs(share: Share, pacer: Pacer): Promise<RightHandSide> {
  const ones = new Float64Array(share.block.rows).fill(1)
  const b = await wholeProduct(share, ones, pacer)
  if (!Number.isFinite(wholeNorm(share, b.values))) {
    throw new KrylovError('non-finite-input', 'A·ones overflows, so it cannot serve as b. Give a right-hand side.')
  }
  if (!rowsSumToZero(share)) return { b, source: 'A*ones', solution: ones }

  const ramp = ones.map((_, row) => (share.firstRow + row + 1) / share.partition.rows)
  return { b: await wholeProduct(share, ramp, pacer), source: 'A*ramp', solution: ramp }
}

/** ‖x − solution‖₂/‖solution‖₂ */
export function errorAgainst(solution: Float64Array, x: HostVector, share: Share): number {
  const difference = x.values.slice()
  const width = widthOf(x.field)
  for (let row = 0; row < solution.length; row++) difference[width * row] -= solution[row]
  return wholeNorm(share, difference) / wholeNorm(share, solution)
}
