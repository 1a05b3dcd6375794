import type { Backend } from '../backends/backend.js'
import type { Factor, ValueType } from '../backends/handles.js'
import { withScope } from '../runtime/scope.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { Placement } from './matrix.js'
import { type LinearOperator, operatorOn } from './operator.js'

/** (LDU)⁻¹ */
export function factorOperator(backend: Backend, factor: Factor): LinearOperator {
  return operatorOn(factor.space, (r, z) => backend.solveFactor(factor, r, z))
}

/** (LDU)⁻¹, from a matrix on the host that has L below its diagonal, D⁻¹ on it and U above it. */
export function uploadFactor(host: CsrMatrix, type: ValueType, placement: Placement): Promise<LinearOperator> {
  const { backend, scope, pacer } = placement
  return withScope(async (scratch) => {
    const source = { staged: await backend.stage(scratch, host, pacer), scale: 1, hermitian: false }
    const factor = await backend.analyse(scope, source, 'given', type, pacer)
    await backend.factorize(source, 0, factor, pacer)
    return factorOperator(backend, factor)
  })
}
