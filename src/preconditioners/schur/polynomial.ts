// Measures how well M approximates A, and makes up for what it lacks with a fixed number of steps. So the result is a linear
// map, which any solver can take, and is definite where A and M are.
import { scalarAt, type Vector } from '../../backends/handles.js'
import type { MatrixOperator, Placement } from '../../operators/matrix.js'
import { type LinearOperator, operatorOn } from '../../operators/operator.js'
import { chebyshevRoots, eigenvalueOf, type Tridiagonal } from '../chebyshev.js'

/** The steps of a measurement, for a Hermitian matrix and for another. */
const STEPS = { lanczos: 12, power: 5 }
/**
 * A measurement ends early after `steps`, if the least Ritz value kept this `share` of itself in the last step and the
 * largest is at most `cycleUpTo`, as a V-cycle's is. Jacobi's largest eigenvalue may be an outlier, which takes all the
 * steps to find.
 */
const SETTLED = { steps: 4, share: 0.88, cycleUpTo: 1.02 }
/** Ritz values approach the largest eigenvalue from below, and a polynomial that takes it too small is not definite. */
const MARGIN = 1.1
/** With this share of the squared residual left, M is as good as exact. */
const SOLVED = 1e-10

/** Where the eigenvalues of M⁻¹A lie: in an interval, or else in the disc with that diameter. */
export interface Spectrum {
  readonly low: number
  readonly high: number
  readonly real: boolean
}

export interface Pair {
  readonly A: MatrixOperator
  readonly M: LinearOperator
}

/**
 * Estimates the spectrum of M⁻¹A. It starts from the error M⁻¹·noise, which is rich in the modes that M reduces least.
 * The null space of a singular A does not show.
 */
export function spectrumOf(pair: Pair, hermitian: boolean, noise: Vector, placement: Placement): Promise<Spectrum> {
  return (hermitian ? byLanczos : byPowers)(pair, noise, placement)
}

/** The interval, from the tridiagonal matrix of CG's coefficients. */
async function byLanczos({ A, M }: Pair, noise: Vector, { backend, scope, pacer }: Placement): Promise<Spectrum> {
  const [r, z, p, q] = [0, 1, 2, 3].map(() => backend.vector(scope, A.domain))
  const dot = backend.scalars(scope)
  const read = async (): Promise<number> => (await backend.readScalars(dot, 1))[0]
  M.apply(noise, z)
  A.apply(z, r)
  const T: Tridiagonal = { diagonal: [], squaresBeside: [] }
  let [low, high] = [0, 0]
  for (let step = 0, first = 0, lastRho = 0, lastInverse = 0; step < STEPS.lanczos; step++) {
    M.apply(r, z)
    backend.dot(r, z, dot)
    const rho = await read()
    first ||= rho
    if (step > 0 && Math.abs(rho) <= SOLVED * first) break
    const beta = step && rho / lastRho
    backend.axpby(1, z, beta, p)
    A.applyDot(p, q, dot)
    const inverseAlpha = (await read()) / rho
    if (!(rho > 0 && inverseAlpha > 0)) return { low: 0, high: 2, real: false }
    T.diagonal.push(inverseAlpha + beta * lastInverse)
    T.squaresBeside.push(beta * lastInverse ** 2)
    const before = low
    ;[low, high] = [0, step].map((index) => eigenvalueOf(T, index, [2 ** -20, 2 ** 12], 1.01))
    if (T.diagonal.length >= SETTLED.steps && low >= SETTLED.share * before && high <= SETTLED.cycleUpTo) break
    backend.axpby(-1 / inverseAlpha, q, 1, r)
    ;[lastRho, lastInverse] = [rho, inverseAlpha]
    await pacer.checkpoint()
  }
  return { low, high: MARGIN * high, real: true }
}

/** The disc, from the rate of the last steps of r ← r − AM⁻¹r. */
async function byPowers({ A, M }: Pair, noise: Vector, { backend, scope, pacer }: Placement): Promise<Spectrum> {
  let [r, next, z] = [0, 1, 2].map(() => backend.vector(scope, A.domain))
  const squares = backend.scalars(scope, STEPS.power + 1)
  M.apply(noise, z)
  A.apply(z, r)
  backend.dot(r, r, squares)
  for (let step = 1; step <= STEPS.power; step++) {
    M.apply(r, z)
    A.residual(r, z, next)
    ;[r, next] = [next, r]
    backend.dot(r, r, scalarAt(squares, step))
    await pacer.checkpoint()
  }
  const all = (await backend.readScalars(squares, STEPS.power + 1)).filter((_, at) => at % 2 === 0)
  const [first, before, last] = [all[0], all[STEPS.power - 2], all[STEPS.power]]
  const radius = last <= SOLVED * first ? (last / first) ** (0.5 / STEPS.power) : (last / before) ** 0.25
  return radius < 1 ? { low: 1 - radius, high: 1 + radius, real: false } : { low: 0, high: 2, real: false }
}

/** The steps that leave this share of an error. They are infinitely many if the spectrum reaches 0. */
export function degreeFor({ low, high, real }: Spectrum, share: number): number {
  const ratio = (high + low) / (high - low)
  return Math.max(
    1,
    Math.ceil(real ? Math.acosh(1 / share) / Math.acosh(ratio) : Math.log(1 / share) / Math.log(ratio)),
  )
}

/** So many steps of x += M⁻¹(b − Ax)/θ from zero. The θ are Chebyshev's roots on an interval, and the centre of a disc. */
export function repeated({ A, M }: Pair, spectrum: Spectrum, degree: number, placement: Placement): LinearOperator {
  const { backend, scope } = placement
  const { low, high, real } = spectrum
  const roots = real ? chebyshevRoots(low, high, degree) : Array.from({ length: degree }, () => (high + low) / 2)
  const [first, ...later] = roots.map((root) => 1 / root)
  const [r, z] = later.length > 0 ? [0, 1].map(() => backend.vector(scope, A.domain)) : []
  return operatorOn(A.domain, (b, x) => {
    M.apply(b, x)
    backend.axpby(first, x, 0, x)
    for (const weight of later) {
      A.residual(b, x, r)
      M.apply(r, z)
      backend.axpby(weight, z, 1, x)
    }
  })
}
