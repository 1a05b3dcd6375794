// Products in each layout. A function that returns false has done nothing, as the layout has no kernel for it.
import type { Scalar } from '../handles.js'
import { double } from './driver.js'
import { moduleOf } from './kernels.js'
import type { SlicedMatrix } from './matrix.js'
import { groupsFor, type Queue } from './queue.js'
import { type RowMatrix, relaxRows } from './row-matrix.js'
import { OP } from './source.js'

export type GpuMatrix = SlicedMatrix | RowMatrix

/** y = Ax */
export function multiply(queue: Queue, A: GpuMatrix, x: bigint, y: bigint): void {
  if ('lanes' in A) relaxRows(queue, A, 1, null, null, x, y)
  else {
    multiplySlices(queue, A, x, y, null)
    A.longRows?.multiply(x, y)
  }
}

/** y = Ax and out = xᴴy */
export function multiplyDot(queue: Queue, A: GpuMatrix, x: bigint, y: bigint, out: Scalar): boolean {
  if ('lanes' in A || A.longRows) return false
  queue.finishSums(OP.SUM, multiplySlices(queue, A, x, y, queue.shares), [out])
  return true
}

/** y = x + ω·d∘(b − Ax) or, without d, b − Ax. */
export function relax(
  queue: Queue,
  A: GpuMatrix,
  omega: number,
  d: bigint | null,
  b: bigint,
  x: bigint,
  y: bigint,
): boolean {
  if ('lanes' in A) relaxRows(queue, A, omega, d, b, x, y)
  else if (A.longRows || A.blockSize > 1) return false
  else queue.launch(A.type, 'relax', groupsFor(A.rows), [A.rows, ...A.layout, double(omega), d, b, x, y])
  return true
}

/** See `Backend.exactResidual`. */
export function exactResidual(queue: Queue, A: GpuMatrix, b: bigint, x: bigint, r: bigint, terms: bigint): boolean {
  if ('lanes' in A) return false
  const module = moduleOf(A.type, A.blockSize)
  queue.launch(module, 'exact_residual', groupsFor(A.rows), [A.rows, ...A.layout, b, x, r, terms])
  A.longRows?.exactResidual(b, x, r, terms)
  return true
}

/** With `shares` it sums xᴴy. Returns how many groups ran. */
function multiplySlices(queue: Queue, A: SlicedMatrix, x: bigint, y: bigint, shares: bigint | null): number {
  const { rows, type, blockSize, layout } = A
  const groups = groupsFor(rows / blockSize)
  const name = blockSize > 1 ? 'multiply_blocks' : 'multiply'
  queue.launch(moduleOf(type, blockSize), name, groups, [shares, rows, ...layout, x, y])
  return groups
}
