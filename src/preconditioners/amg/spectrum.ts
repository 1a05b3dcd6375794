import { scalarAt, type Vector } from '../../backends/handles.js'
import { allReduce } from '../../backends/ranks.js'
import type { Measured } from '../../backends/setup.js'
import type { MatrixOperator, Placement } from '../../operators/matrix.js'
import { withScope } from '../../runtime/scope.js'
import { eigenvalueOf, type Tridiagonal } from '../chebyshev.js'
import type { LevelKernels } from './level-kernels.js'

const STEPS = 12
/** Ritz values approach the radius from below, and a smoother that takes it too small diverges. */
const MARGIN = 1.08
/** From this share of a bound on, the bound serves as well as the radius. */
const CLOSE = 0.92

/**
 * The spectral radius of D⁻¹A or a little more, for a definite level. As soon as the estimate comes close to the
 * level's upper `bound`, the result is that bound.
 */
export async function spectralRadius(
  setup: LevelKernels,
  level: Measured,
  A: MatrixOperator,
  inverseD: Vector,
  { backend, pacer }: Placement,
): Promise<number> {
  const { bound } = level
  if (MARGIN * (await setup.leastRadius(level)) >= CLOSE * bound) return bound
  // Lanczos's method in the inner product of D⁻¹.
  return withScope(async (scope) => {
    let [previous, v, next, z] = [0, 1, 2, 3].map(() => backend.vector(scope, inverseD.space))
    const dots = backend.scalars(scope, 2)
    await setup.fill(level, 'noise', v)
    backend.zero(previous)
    const T: Tridiagonal = { diagonal: [], squaresBeside: [] }
    let [radius, lastSquares] = [0, 1]

    // The vectors are not normalised, which twelve steps can afford.
    for (let step = 0; step < STEPS && radius < CLOSE * bound; step++) {
      backend.pointwise(inverseD, v, z)
      backend.dot(v, z, dots)
      allReduce(backend, A.domain.ranks, 'sum', [dots])
      A.applyDot(z, next, scalarAt(dots, 1))
      const [squares, , curvature] = await backend.readScalars(dots, 2)
      const [alpha, squaredBeta] = [curvature / squares, squares / lastSquares]
      if (!Number.isFinite(alpha) || (step > 0 && squaredBeta < 1e-8)) break
      T.diagonal.push(alpha)
      T.squaresBeside.push(step > 0 ? squaredBeta : 0)
      radius = MARGIN * eigenvalueOf(T, step, [0.5, 2 * bound], 1.004)
      backend.axpby(-alpha, v, 1, next)
      backend.axpby(-squaredBeta, previous, 1, next)
      ;[previous, v, next, lastSquares] = [v, next, previous, squares]
      await pacer.checkpoint()
    }
    return radius > 0 && radius < CLOSE * bound ? radius : bound
  })
}
