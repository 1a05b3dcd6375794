import type { DirectFactor } from '../../backends/direct.js'
import { scalarAt, VALUE_TYPES } from '../../backends/handles.js'
import { withScope } from '../../runtime/scope.js'
import { widthOf } from '../../sparse/types.js'
import type { BuildContext } from '../preconditioner.js'
import type { SetupMatrix } from '../setup-matrix.js'

/**
 * The factor by which a step of refinement, e ← e − M⁻¹Ae, shrinks an error. It is measured on the second step, since
 * the first removes the easy part, and is about 1 if A is singular. The error starts as noise of the size that `scale`
 * gives each unknown.
 */
export function contractionOf(
  factor: DirectFactor,
  A: SetupMatrix,
  scale: Float64Array,
  { backend, pacer }: BuildContext,
): Promise<number> {
  return withScope(async (scope) => {
    const stored = await A.stored(scope, pacer)
    const [e, r, z] = [0, 1, 2].map(() => backend.vector(scope, A.space))
    const sizes = backend.scalars(scope, 2)
    const width = widthOf(VALUE_TYPES[A.space.type].field)
    const noise = new Float64Array(width * scale.length)
    for (let row = 0; row < scale.length; row++)
      noise[width * row] = scale[row] * (Math.imul(row * row + row + 1, 0x9e3779b1) / 2 ** 31)
    await backend.upload(noise, e)
    for (const step of [0, 1]) {
      backend.multiply(stored, e, r)
      factor.solve([r], [z], false)
      backend.axpby(-1, z, 1, e)
      backend.maxAbs(e, scalarAt(sizes, step))
    }
    const [first, , second] = await backend.readScalars(sizes, 2)
    return second && second / first
  })
}
