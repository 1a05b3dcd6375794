import type { Backend } from '../backends/backend.js'
import type { Matrix, Space, ValueType, Vector } from '../backends/handles.js'
import type { Pacer } from '../runtime/pacer.js'
import { type Scope, withScope } from '../runtime/scope.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import type { LinearOperator } from './operator.js'

/** Where an operator is made, and who owns it. */
export interface Placement {
  readonly backend: Backend
  readonly scope: Scope
  readonly pacer: Pacer
}

/** A matrix as an operator, with the backend's fused products. */
export interface MatrixOperator extends Required<LinearOperator> {
  /** r = b − Ax */
  residual(b: Vector, x: Vector, r: Vector): void
  /** y = x + ω·d∘(b − Ax) */
  relax(omega: number, d: Vector, b: Vector, x: Vector, y: Vector): void
}

export function matrixOperator(backend: Backend, A: Matrix): MatrixOperator {
  return {
    domain: { length: A.cols, type: A.type },
    range: { length: A.rows, type: A.type },
    apply: (x, y) => backend.multiply(A, x, y),
    applyDot: (x, y, out) => backend.multiplyDot(A, x, y, out),
    residual: (b, x, r) => backend.residual(A, b, x, r),
    relax: (omega, d, b, x, y) => backend.relax(A, omega, d, b, x, y),
  }
}

/** `scale` times a matrix on the host. */
export function uploadMatrix(
  host: CsrMatrix,
  type: ValueType,
  placement: Placement,
  scale = 1,
  hermitian = false,
): Promise<MatrixOperator> {
  const { backend, scope, pacer } = placement
  return withScope(async (scratch) => {
    const source = { staged: await backend.stage(scratch, host, pacer), scale, hermitian }
    return matrixOperator(backend, await backend.matrix(scope, source, type, pacer))
  })
}

export async function uploadVector(
  { values }: HostVector,
  space: Space,
  { backend, scope }: Placement,
): Promise<Vector> {
  const vector = backend.vector(scope, space)
  await backend.upload(values, vector)
  return vector
}
