import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { readMatrix, solve } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { withScope } from '../../src/runtime/scope.js'
import { SOLVERS } from '../../src/solvers/index.js'
import { iterate } from '../../src/solvers/iterate.js'
import { describeEachBackend } from '../backends/targets.js'
import {
  axpby,
  conjugate,
  dot,
  fromCsr,
  fromValues,
  magnitude,
  multiply,
  norm,
  number,
  toCsr,
  toValues,
} from '../reference.js'
import { dense, randomSource, sampleMatrix } from '../samples.js'

const PEER_COUNTS = JSON.parse(readFileSync(new URL('peer-counts.json', import.meta.url), 'utf8'))
const example = (name) => readMatrix(new URL(`../../matrices/${name}.mtx`, import.meta.url))
const helmholtz = await example('helmholtz')

const residualOf = (rows, b, x) => axpby(number(1), b, number(-1), multiply(rows, x))
const cosine = (u, v) => magnitude(dot(u, v)) / norm(u) / norm(v)
/** Hermitian, with every third diagonal entry negative. */
const indefinite = (random) =>
  sampleMatrix('a chain', random, true).map((row, i) => (i % 3 ? row : row.set(i, number(-row.get(i).re))))

describeEachBackend((hardware, device) => {
  /** The x of a method's first steps, and the residual that it claimed for the last. */
  async function afterSteps(rows, field, b, options, maxIter) {
    let claimed = Number.NaN
    const onProgress = ({ relativeResidual }) => {
      claimed = relativeResidual
    }
    const all = { ...hardware, precond: 'none', ...options, maxIter, onProgress }
    const { x } = await solve(toCsr(rows, field), toValues(b, field), all)
    return { r: residualOf(rows, b, fromValues(x, field)), claimed }
  }

  it.each(PEER_COUNTS)("takes $peer's $iterations iterations on $matrix with $options", async (run) => {
    const { report } = await solve(await example(run.matrix), undefined, { ...hardware, ...run.options })
    expect(report.converged).toBe(true)
    expect(Math.abs(report.iterations - run.iterations)).toBeLessThanOrEqual(Math.max(1, 0.05 * run.iterations))
  })

  describe.each(['real', 'complex'])('on a %s system', (field) => {
    const random = randomSource(21, field)
    const b = random.vector(601)
    const [hermitian, general] = [indefinite(random), sampleMatrix('a chain', random, false)]

    it('MINRES leaves the least residual, which is orthogonal to A times the Krylov space', async () => {
      const { r, claimed } = await afterSteps(hermitian, field, b, { solver: 'minres' }, 6)
      for (let power = 1, v = b; power <= 7; power++) {
        v = multiply(hermitian, v)
        expect(cosine(v, r) < 1e-10).toBe(power <= 6)
      }
      expect(claimed).toBeCloseTo(norm(r) / norm(b), 12)
    })

    it.each([
      ['minres', hermitian, { scale: 'ruiz' }],
      ['bicgstab', general, { precond: 'jacobi' }],
      ['fgmres', general, { precond: 'jacobi', restart: 2 }],
    ])('%s reports the residual of the x that it has, preconditioned', async (solver, rows, options) => {
      const { r, claimed } = await afterSteps(rows, field, b, { solver, ...options }, 5)
      expect(claimed / (norm(r) / norm(b))).toBeCloseTo(1, 8)
    })

    it.each(
      ['double', 'single', 'mixed'].flatMap((precision) =>
        ['fgmres', 'bicgstab', 'minres'].map((solver) => ({ solver, precision })),
      ),
    )('$solver converges in $precision precision', async (options) => {
      const rows = options.solver === 'minres' ? hermitian : general
      const { x } = await solve(toCsr(rows, field), toValues(b, field), { ...hardware, ...options, precond: 'none' })
      const tolerance = options.precision === 'single' ? 1e-5 : 1e-8
      expect(norm(residualOf(rows, b, fromValues(x, field)))).toBeLessThanOrEqual(tolerance * norm(b))
    })

    it('BiCGStab ends in as many steps as A has distinct eigenvalues', async () => {
      const eigenvalues = [1, 2, 3, 5].map((re) => number(re, field === 'complex' ? 1 / re : 0))
      const rows = b.map((_, i) => new Map([[i, eigenvalues[i % 4]]]))
      const shares = []
      for (const steps of [3, 4])
        shares.push(norm((await afterSteps(rows, field, b, { solver: 'bicgstab' }, steps)).r) / norm(b))
      expect(shares.map((share) => share < 1e-10)).toEqual([false, true])
    })
  })

  it("COCG's residuals are orthogonal without conjugation, and not with it", async () => {
    const rows = fromCsr(helmholtz).map((row, i) => row.set(i, number(6, 1 + (i % 3))))
    const b = randomSource(22, 'complex').vector(rows.length)
    const [first, second] = await Promise.all(
      [2, 4].map((steps) => afterSteps(rows, 'complex', b, { solver: 'cocg' }, steps)),
    )
    expect(cosine(first.r.map(conjugate), second.r)).toBeLessThan(1e-10)
    expect(cosine(first.r, second.r)).toBeGreaterThan(1e-3)
  })

  it('COCG is CG on a real matrix, and solves a complex symmetric one', async () => {
    const run = async (A, solver) => (await solve(A, undefined, { ...hardware, solver, precond: 'ilu0' })).report
    const poisson = await example('poisson')
    expect((await run(poisson, 'cocg')).iterations).toBe((await run(poisson, 'cg')).iterations)
    expect(await run(helmholtz, 'cocg')).toMatchObject({ converged: true, warnings: [] })
    expect((await run(await example('convection'), 'cocg')).warnings[0].message).toContain('equals its transpose')
  })

  it.each(['bicgstab', 'minres', 'cocg', 'fgmres'])('%s ends cleanly when its first step is exact', async (solver) => {
    const { x, report } = await solve(toCsr(dense([[4]]), 'real'), [2], { ...hardware, solver, precond: 'jacobi' })
    expect([[...x], report.iterations, report.converged]).toEqual([[0.5], 1, true])
  })

  it.each([
    [
      'bicgstab',
      'none',
      'breakdown',
      [
        [0, 1],
        [-1, 0],
      ],
    ],
    [
      'cocg',
      'none',
      'breakdown',
      [
        [1, 0],
        [0, -1],
      ],
    ],
    [
      'minres',
      'jacobi',
      'indefinite',
      [
        [2, 0],
        [0, -1],
      ],
    ],
  ])('%s with %s names its %s', async (solver, precond, reason, rows) => {
    const { report } = await solve(toCsr(dense(rows), 'real'), [1, 1], { ...hardware, solver, precond })
    expect(report).toMatchObject({ converged: false, reason, iterations: 0, relativeResidual: 1 })
  })

  it.each([
    ['fgmres', true],
    ['gmres', false],
  ])('with a preconditioner that changes at every step, x of %s is right: %s', (solver, right) =>
    withScope(async (scope) => {
      const random = randomSource(23, 'real')
      const [rows, b] = [sampleMatrix('a chain', random, false), random.vector(601)]
      const [backend, pacer] = [device.open(hardware.threads), new Pacer()]
      scope.defer(() => backend.close())
      await backend.load('f64')
      const staged = await backend.stage(scope, toCsr(rows, 'real'), pacer)
      const matrix = await backend.matrix(scope, { staged, scale: 1, hermitian: false }, 'f64', pacer)
      const A = { apply: (x, y) => backend.multiply(matrix, x, y) }
      const [rhs, x] = [0, 1].map(() => backend.vector(scope, { length: 601, type: 'f64' }))
      backend.write(toValues(b, 'real'), rhs)
      let calls = 0
      const M = { apply: (r, z) => backend.axpby(++calls, r, 0, z) }
      const iteration = SOLVERS[solver].start({ backend, scope, A, M, b: rhs, x, restart: 60 })
      const limits = { initial: norm(b), target: 1e-9, maxSteps: 60, pacer, onStart() {}, onStep() {} }
      expect(await iterate(backend, scope, iteration, limits)).toBe('target')
      const values = new Float64Array(601)
      await backend.read(x, values)
      expect(norm(residualOf(rows, b, fromValues(values, 'real'))) < 1e-8).toBe(right)
    }),
  )
})
