// Conjugate orthogonal conjugate gradients, for A = Aᵀ and M = Mᵀ: CG with xᵀy in place of xᴴy. Van der Vorst and
// Melissen, A Petrov-Galerkin type method for solving Ax = b, where A is symmetric complex, IEEE Trans. Magn. 26 (1990).
import { type Scalar, VALUE_TYPES, type Vector } from '../backends/handles.js'
import { type Iteration, type Problem, residualNorm } from './solver.js'

export function cocg(problem: Problem): Iteration {
  const { backend, scope, A, M, b: r, x } = problem
  const [p, q, z] = [0, 1, 2].map(() => backend.vector(scope, r.space))
  const [rho, nextRho, mu, alpha, beta, residual] = Array.from({ length: 6 }, () => backend.scalars(scope))
  const bilinear = bilinearForm(problem)

  backend.zero(x)
  M.apply(r, p)
  bilinear(r, p, rho)

  return {
    period: 1,
    step(_, watch) {
      // α = rᵀz / pᵀAp, x += αp, r −= αAp
      A.apply(p, q)
      bilinear(p, q, mu)
      watch.requireNonzero(rho)
      watch.requireNonzero(mu)
      backend.binary(rho, '/', mu, alpha)
      backend.advance(alpha, p, q, x, r, residual)
      watch.finishStep(residualNorm(problem, r, q, residual))

      // z = M⁻¹r, β = rᵀz / its last value, p = z + βp
      M.apply(r, z)
      bilinear(r, z, nextRho)
      backend.binary(nextRho, '/', rho, beta)
      backend.unary('copy', nextRho, rho)
      backend.axpby(1, z, beta, p)
    },
  }
}

/** out = uᵀv, which for complex vectors is 1ᴴ(u∘v). */
function bilinearForm({ backend, scope, b: { space } }: Problem): (u: Vector, v: Vector, out: Scalar) => void {
  if (VALUE_TYPES[space.type].field === 'real') return (u, v, out) => backend.dot(u, v, out)
  const [ones, terms] = [0, 1].map(() => backend.vector(scope, space))
  const values = new Float64Array(2 * space.length)
  for (let part = 0; part < values.length; part += 2) values[part] = 1
  backend.write(values, ones)
  return (u, v, out) => {
    backend.pointwise(u, v, terms)
    backend.dot(ones, terms, out)
  }
}
