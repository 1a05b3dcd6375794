// MINRES, for A Hermitian and M positive definite. Paige and Saunders, Solution of sparse indefinite systems of linear
// equations, SIAM J. Numer. Anal. 12 (1975). It minimises the residual in M⁻¹'s norm, so r is carried along for its own:
// Choi, Paige and Saunders, MINRES-QLP, SIAM J. Sci. Comput. 33 (2011).
import type { Scalar } from '../backends/handles.js'
import { applyDot, type Iteration, type Problem, residualNorm, tinyScalar } from './solver.js'

export function minres(problem: Problem): Iteration {
  const { backend, scope, M, b: r, x } = problem
  const vectors = (count: number) => Array.from({ length: count }, () => backend.vector(scope, r.space))
  // The last two Lanczos vectors, each times its β, and the last two directions. They change places at every step.
  const [lanczos, directions, [z, q]] = [2, 2, 2].map(vectors)
  const scalars = (count: number) => Array.from({ length: count }, () => backend.scalars(scope))
  const [alpha, beta, lastBeta, c, s, gamma, gammaBar, delta, deltaBar, epsilon, phi, phiBar] = scalars(12)
  const [zero, one, squares, factor, term, residual] = scalars(6)
  const tiny = tinyScalar(problem)
  /** out = ab ± de */
  const twoProducts = (a: Scalar, b: Scalar, sign: '+' | '-', d: Scalar, e: Scalar, out: Scalar): void => {
    backend.binary(d, '*', e, term)
    backend.binary(a, '*', b, out)
    backend.binary(out, sign, term, out)
  }
  const over = (a: Scalar, b: Scalar): Scalar => {
    backend.binary(a, '/', b, factor)
    return factor
  }

  for (const vector of [x, lanczos[1], ...directions]) backend.zero(vector)
  backend.copy(r, lanczos[0])
  M.apply(r, z)
  backend.dot(r, z, squares)
  backend.unary('sqrt', squares, beta)
  backend.unary('copy', beta, phiBar)
  for (const scalar of [one, lastBeta]) backend.writeScalar(1, scalar)
  backend.writeScalar(-1, c)

  return {
    period: 2,
    step(j, watch) {
      const [u, nextU, w, nextW] = [lanczos[j], lanczos[1 - j], directions[j], directions[1 - j]]
      watch.requirePositive(squares, 'indefinite')

      // v = M⁻¹u/β, α = vᴴAv, and the next u is Av − (α/β)u − (β/the last β)·the last u
      backend.axpby(over(one, beta), z, 0, z)
      applyDot(problem, z, q, alpha)
      backend.axpby(1, q, { minus: over(beta, lastBeta) }, nextU)
      backend.axpby({ minus: over(alpha, beta) }, u, 1, nextU)

      // The last reflection gives δ and γ̄, and γ times the next w is v − δw − ε·the last w
      twoProducts(c, deltaBar, '+', s, alpha, delta)
      twoProducts(s, deltaBar, '-', c, alpha, gammaBar)
      backend.axpby(1, z, { minus: epsilon }, nextW)
      backend.axpby({ minus: delta }, w, 1, nextW)

      // β² = uᴴM⁻¹u, which is 0 when the space is exhausted
      M.apply(nextU, z)
      backend.dot(nextU, z, squares)
      backend.binary(squares, '+', tiny, term)
      watch.requirePositive(term, 'indefinite')
      backend.unary('copy', beta, lastBeta)
      backend.unary('sqrt', squares, beta)
      backend.binary(s, '*', beta, epsilon)
      twoProducts(zero, zero, '-', c, beta, deltaBar)

      // The next reflection takes (γ̄, β) to (γ, 0)
      twoProducts(gammaBar, gammaBar, '+', beta, beta, gamma)
      watch.requirePositive(gamma, 'breakdown')
      backend.unary('sqrt', gamma, gamma)
      backend.binary(gammaBar, '/', gamma, c)
      backend.binary(beta, '/', gamma, s)
      backend.binary(c, '*', phiBar, phi)
      backend.binary(s, '*', phiBar, phiBar)

      // x += φw, r = s²r − (φ/γ)u
      backend.axpby(over(one, gamma), nextW, 0, nextW)
      backend.axpby(phi, nextW, 1, x)
      backend.binary(s, '*', s, term)
      backend.axpby({ minus: over(phi, gamma) }, nextU, term, r)
      if (!problem.weights) backend.dot(r, r, residual)
      watch.finishStep(residualNorm(problem, r, q, residual))
    },
  }
}
