// BiCGStab, preconditioned on the right. A step has two products. Van der Vorst, Bi-CGSTAB: a fast and smoothly
// converging variant of Bi-CG, SIAM J. Sci. Stat. Comput. 13 (1992).
import { type Iteration, type Problem, tinyScalar } from './solver.js'
import { weighted } from './weighted.js'

export function bicgstab(problem: Problem): Iteration {
  const { backend, scope, b: r, x } = problem
  const { weigh, precondition, multiply } = weighted(problem)
  const [shadow, p, v, t, z] = Array.from({ length: 5 }, () => backend.vector(scope, r.space))
  const [rho, sigma, alpha, omega, beta, squares, residual] = Array.from({ length: 7 }, () => backend.scalars(scope))
  const tiny = tinyScalar(problem)

  backend.zero(x)
  weigh(r)
  backend.copy(r, shadow)
  backend.copy(r, p)
  backend.dot(shadow, r, rho)

  return {
    period: 1,
    step(_, watch) {
      // α = r̂ᴴr / r̂ᴴAM⁻¹p, x += αM⁻¹p, r −= αAM⁻¹p
      precondition(p, v, z)
      multiply(z, v)
      backend.dot(shadow, v, sigma)
      watch.requireNonzero(sigma)
      backend.binary(rho, '/', sigma, alpha)
      backend.advance(alpha, z, v, x, r, residual)

      // ω minimises ‖r − ωt‖ for t = AM⁻¹r, and is 0 if the first half has left no r
      precondition(r, t, z)
      multiply(z, t)
      backend.dot(t, r, omega)
      backend.dot(t, t, squares)
      backend.binary(squares, '+', tiny, squares)
      backend.binary(omega, '/', squares, omega)
      backend.advance(omega, z, t, x, r, residual)
      backend.unary('sqrt', residual, residual)
      watch.finishStep(residual)

      // β = (r̂ᴴr / its last value)(α/ω), p = r + β(p − ωv)
      backend.dot(shadow, r, rho)
      watch.requireNonzero(rho)
      watch.requireNonzero(omega)
      backend.binary(rho, '/', sigma, beta)
      backend.binary(beta, '/', omega, beta)
      backend.axpby({ minus: omega }, v, 1, p)
      backend.axpby(1, r, beta, p)
    },
  }
}
