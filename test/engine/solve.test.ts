import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readMatrix, solve } from '../../src/index.js'
import { describeEachBackend } from '../backends/targets.js'
import {
  conjugate,
  fromCsr,
  fromValues,
  largest,
  minus,
  multiply,
  number,
  toCsr,
  toValues,
  trueResidual,
} from '../reference.js'
import { dense, randomSource, sampleMatrix } from '../samples.js'

const PAIRS = ['cg', 'gmres'].flatMap((solver) =>
  ['none', 'jacobi', 'ic0', 'ilu0'].map((precond) => ({ solver, precond })),
)
const poisson = await readMatrix('poisson2d:20')
const ones = new Float64Array(poisson.rows).fill(1)

const real = (rows) => toCsr(dense(rows), 'real')
const scaled = (A, factor) => ({ ...A, values: A.values.map((value) => factor * value) })
const errorOf = (x, field, expected) => largest(fromValues(x, field).map((each, i) => minus(each, expected[i])))
const codesOf = ({ warnings }) => warnings.map(({ code }) => code)

describeEachBackend((hardware) => {
  const run = (A, b, options) => solve(A, b, { ...hardware, ...options })

  describe.each(['real', 'complex'])('a %s system', (field) => {
    const random = randomSource(11, field)
    const known = random.vector(3001)
    const [hermitian, general] = [true, false].map((kind) => sampleMatrix('scattered entries', random, kind))

    describe.each([
      ['double', 1e-8],
      ['single', 1e-5],
    ])('in %s precision', (precision, rtol) => {
      it.each(PAIRS)('is solved by $solver with $precond', async (method) => {
        const rows = method.solver === 'cg' || method.precond === 'ic0' ? hermitian : general
        const [A, b] = [toCsr(rows, field), toValues(multiply(rows, known), field)]
        const { x, report } = await run(A, b, { ...method, precision })
        const { residual, rhs } = trueResidual(A, { field, values: b }, { field, values: x })
        expect(report).toMatchObject({ converged: true, reason: 'rtol', attempts: [], warnings: [] })
        expect(residual).toBeLessThanOrEqual(rtol * rhs)
        expect(report.relativeResidual / (residual / rhs)).toBeCloseTo(1, 4)
        expect(x.every((value) => value === Math.fround(value))).toBe(precision === 'single')
      })
    })

    it.each(['plain', 'conjugate'])('is solved with its %s transpose', async (transpose) => {
      const flipped = general.map(() => new Map())
      general.forEach((row, i) => {
        for (const [j, entry] of row) flipped[j].set(i, transpose === 'plain' ? entry : conjugate(entry))
      })
      const { x } = await run(toCsr(general, field), toValues(multiply(flipped, known), field), { transpose })
      expect(errorOf(x, field, known)).toBeLessThan(1e-6)
    })
  })

  it('gives the same bits every time', async () => {
    const A = await readMatrix('poisson3d:40')
    const [first, second] = [await run(A), await run(A)]
    expect(first.report.converged).toBe(true)
    expect(Buffer.from(second.x.buffer).equals(Buffer.from(first.x.buffer))).toBe(true)
  })

  it.each(PAIRS)('solves a 1 × 1 system by $solver with $precond', async (method) => {
    const { x, report } = await run(real([[4]]), [2], method)
    expect([[...x], report.iterations, report.converged]).toEqual([[0.5], 1, true])
  })

  it('gives x = 0 for b = 0, whatever x0 is', async () => {
    const { x, report } = await run(poisson, new Float64Array(poisson.rows), { x0: ones })
    expect(x.every((value) => value === 0)).toBe(true)
    expect(report).toMatchObject({ converged: true, iterations: 0, relativeResidual: 0, backwardError: 0 })
  })

  it('returns an x0 that is already right untouched', async () => {
    const first = await run(poisson, ones)
    const { x, report } = await run(poisson, ones, { x0: first.x })
    expect(x).toEqual(first.x)
    expect(report).toMatchObject({ converged: true, iterations: 0 })
  })

  it.each([1e12, 1e308])('measures against b, not against an x0 of %d', async (size) => {
    const { x, report } = await run(poisson, ones, { x0: ones.map((_, i) => size * Math.cos(i)) })
    const { residual, rhs } = trueResidual(poisson, { field: 'real', values: ones }, { field: 'real', values: x })
    expect(report.converged).toBe(true)
    expect(residual).toBeLessThanOrEqual(1e-8 * rhs)
  })

  it('solves a negative definite system as its negative', async () => {
    const [positive, negative] = [await run(poisson, ones), await run(scaled(poisson, -1), ones)]
    expect(negative.report.method).toEqual({ ...positive.report.method, solver: 'cg' })
    const factored = await run(scaled(poisson, -1), ones, { precond: 'ic0' })
    expect(factored.report).toMatchObject({ converged: true, method: { solver: 'cg', precond: 'ic0', shift: 0 } })
    expect(negative.x).toEqual(positive.x.map((value) => -value))
  })

  it.each([
    [1e-200, 1e200],
    [1e200, 1e-200],
  ])('claims nothing when A of %d and b of %d put x out of range', async (matrixSize, rhsSize) => {
    const { x, report } = await run(
      scaled(poisson, matrixSize),
      ones.map(() => rhsSize),
    )
    expect(report.converged).toBe(false)
    expect(report.message).toContain('does not fit')
    expect(x.every(Number.isFinite)).toBe(true)
  })

  it('stops at atol', async () => {
    const { report } = await run(poisson, ones, { atol: 1e-3 })
    expect(report).toMatchObject({ converged: true, reason: 'atol', tolerance: 1e-3 })
    expect(report.residualNorm).toBeGreaterThan(1e-5)
  })

  it.each([0, 7, 10, 13])('counts %i steps, not cycles, and keeps what they gained', async (maxIter) => {
    const seen = []
    const options = { solver: 'gmres', precond: 'none', restart: 5, maxIter, onProgress: (step) => seen.push(step) }
    const { report } = await run(poisson, ones, options)
    expect(report).toMatchObject({ converged: false, reason: 'max-iter', iterations: maxIter })
    expect(seen.map(({ iteration }) => iteration)).toEqual([...Array(maxIter + 1).keys()])
    expect(report.relativeResidual).toBeCloseTo(seen.at(-1).relativeResidual, 12)
  })

  it('keeps the best x when it is aborted in the middle of a cycle', async () => {
    const controller = new AbortController()
    const onProgress = ({ iteration }) => iteration === 5 && controller.abort()
    const { report } = await run(poisson, ones, {
      solver: 'gmres',
      precond: 'none',
      signal: controller.signal,
      onProgress,
    })
    expect(report).toMatchObject({ converged: false, reason: 'interrupted' })
    expect(report.relativeResidual).toBeLessThan(0.7)
  })

  it.each(['double', 'single'])('says when %s precision allows no better', async (precision) => {
    for (const solver of ['cg', 'gmres']) {
      const { report } = await run(poisson, ones, { solver, precision, rtol: precision === 'single' ? 1e-10 : 0 })
      expect(report).toMatchObject({ converged: false, reason: 'stagnation' })
      expect(report.message).toContain(`${precision} precision allows no better`)
    }
  })

  it('moves on from CG when a matrix that looks definite is not, unless CG was named', async () => {
    const A = real([
      [1, 3],
      [3, 1],
    ])
    const automatic = await run(A, [1, -1])
    expect(automatic.report.attempts.map(({ solver, reason }) => [solver, reason])).toEqual([
      ['cg', 'indefinite'],
      ['gmres', 'rtol'],
    ])
    expect(errorOf(automatic.x, 'real', [number(-0.5), number(0.5)])).toBeLessThan(1e-12)
    const named = await run(A, [1, -1], { solver: 'cg', precond: 'none' })
    expect(named.report).toMatchObject({ converged: false, reason: 'indefinite' })
  })

  it('takes 1 for a zero diagonal in Jacobi, and warns', async () => {
    const { x, report } = await run(
      real([
        [0, 2],
        [4, 0],
      ]),
      [2, 8],
      { precond: 'jacobi' },
    )
    expect(codesOf(report)).toEqual(['zero-diagonal'])
    expect(errorOf(x, 'real', [number(2), number(1)])).toBeLessThan(1e-12)
  })

  it('tells breakdown on a singular matrix from stagnation on a regular one', async () => {
    const method = { solver: 'gmres', precond: 'none' }
    expect(
      (
        await run(
          real([
            [1, -1],
            [1, -1],
          ]),
          [1, 1],
          method,
        )
      ).report.reason,
    ).toBe('breakdown')
    expect(
      (
        await run(
          real([
            [0, 1],
            [-1, 0],
          ]),
          [1, 1],
          { ...method, restart: 1 },
        )
      ).report.reason,
    ).toBe('stagnation')
  })

  describe.each(['cg', 'gmres'])('with penalty rows and %s', (solver) => {
    const known = Array.from(ones, (_, i) => number(2 + Math.sin(i)))
    const rows = fromCsr(poisson).map((row, i) => (i < 20 ? row.set(i, number(1e30)) : row))
    const [A, b] = [toCsr(rows, 'real'), toValues(multiply(rows, known), 'real')]

    it('warns that the plain residual hides the interior', async () => {
      const { x, report } = await run(A, b, { solver, precond: 'jacobi' })
      expect([report.converged, codesOf(report)]).toEqual([true, ['badly-scaled']])
      expect(errorOf(x, 'real', known)).toBeGreaterThan(0.1)
    })

    it.each([{}, { precond: 'jacobi', norm: 'scaled' }])('solves the interior too with %j', async (options) => {
      const { x, report } = await run(A, b, { solver, ...options })
      expect([report.converged, codesOf(report)]).toEqual([true, []])
      expect(report.scaledResidual).toBeLessThanOrEqual(1e-8)
      expect(errorOf(x, 'real', known)).toBeLessThan(1e-5)
    })
  })

  it('reports the true residual of any small system, singular or not', async () => {
    const entry = fc.oneof(fc.constant(0), fc.integer({ min: -9, max: 9 }), fc.constantFrom(1e-12, 1e12))
    const list = (item, n) => fc.array(item, { minLength: n, maxLength: n })
    const systems = fc.integer({ min: 1, max: 5 }).chain((n) => fc.tuple(list(list(entry, n), n), list(entry, n)))
    const property = fc.asyncProperty(systems, fc.constantFrom({}, ...PAIRS), async ([rows, b], method) => {
      const A = real(rows)
      const { x, report } = await run(A, b, { ...method, maxIter: 40 })
      const { residual, rhs, slack } = trueResidual(A, { field: 'real', values: b }, { field: 'real', values: x })
      expect(residual).toBeLessThanOrEqual((report.converged ? 1e-8 : 1 + 1e-12) * rhs + slack)
      expect(Math.abs(report.residualNorm - residual)).toBeLessThanOrEqual(2 * slack + 1e-12 * rhs)
    })
    await fc.assert(property, { seed: 1, numRuns: 150 })
  })
})
