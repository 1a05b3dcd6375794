import type { Backend } from '../backends/backend.js'
import type { Matrix, ValueType } from '../backends/handles.js'
import type { Pacer } from '../runtime/pacer.js'
import { type Scope, withScope } from '../runtime/scope.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { LinearOperator } from './operator.js'

/** Where an operator is made, and who owns it. */
export interface Placement {
  readonly backend: Backend
  readonly scope: Scope
  readonly pacer: Pacer
}

export function matrixOperator(backend: Backend, A: Matrix): Required<LinearOperator> {
  return {
    domain: { length: A.cols, type: A.type },
    range: { length: A.rows, type: A.type },
    apply: (x, y) => backend.multiply(A, x, y),
    applyDot: (x, y, out) => backend.multiplyDot(A, x, y, out),
  }
}

/** `scale` times a matrix on the host. */
export function uploadMatrix(
  host: CsrMatrix,
  type: ValueType,
  placement: Placement,
  scale = 1,
): Promise<LinearOperator> {
  const { backend, scope, pacer } = placement
  return withScope(async (scratch) => {
    const source = { staged: await backend.stage(scratch, host, pacer), scale, hermitian: false }
    return matrixOperator(backend, await backend.matrix(scope, source, type, pacer))
  })
}
