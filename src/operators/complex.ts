import type { Backend } from '../backends/backend.js'
import type { Space, Vector } from '../backends/handles.js'
import { type View, type ViewKernels, wholeOf } from '../backends/views.js'
import type { Scope } from '../runtime/scope.js'
import { operatorOn, type Preconditioner } from './operator.js'

/** A real preconditioner for the complex vectors of `space`, whose real and imaginary parts it takes in turn. */
export function forComplex(M: Preconditioner, space: Space, backend: Backend, scope: Scope): Preconditioner {
  if (M.identity) return { ...operatorOn(space, (r, z) => backend.copy(r, z)), identity: true }
  const views = backend.views as ViewKernels
  const { length } = space
  const partOf = (x: Vector, offset: number): View => ({ vector: views.asReals(x), offset, stride: 2, length })
  const zeros = (of: Space): Vector => {
    const vector = backend.vector(scope, of)
    backend.zero(vector)
    return vector
  }
  if (M.diagonal) {
    const diagonal = zeros(space)
    views.move(length, wholeOf(M.diagonal), partOf(diagonal, 0))
    return { ...operatorOn(space, (r, z) => backend.pointwise(diagonal, r, z)), diagonal }
  }
  const [part, solved] = [zeros(M.domain), zeros(M.domain)]
  return operatorOn(space, (r, z) => {
    for (const offset of [0, 1]) {
      views.move(length, partOf(r, offset), wholeOf(part))
      M.apply(part, solved)
      views.move(length, wholeOf(solved), partOf(z, offset))
    }
  })
}
