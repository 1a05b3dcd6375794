import { describe, expect, it, vi } from 'vitest'
import { Policy } from '../../src/auto/policy.js'
import { settingsFrom } from '../../src/cli/flags.js'
import { prepare, readMatrix, solve } from '../../src/index.js'
import { PRECONDITIONERS } from '../../src/preconditioners/index.js'
import { KrylovError } from '../../src/runtime/errors.js'
import { describeEachBackend } from '../backends/targets.js'
import { axpby, dot, fromCsr, fromValues, magnitude, multiply, norm, number, toCsr, toValues } from '../reference.js'
import { dense, randomSource } from '../samples.js'

// These stories follow from the CPU's prices, so a GPU gets them too. auto/policy.test.ts has its own.
vi.mock('../../src/auto/situation.js', async (original) => {
  const situation = await original()
  return { ...situation, machineOf: (...operands) => ({ ...situation.machineOf(...operands), kind: 'cpu' }) }
})

const grid = fromCsr(await readMatrix('poisson2d:16'))
const edited = (edit) => grid.map((row, i) => new Map([...row].map(([j, entry]) => [j, edit(i, j, entry.re, row)])))
const difference = (x, y) => axpby(number(1), x, number(-1), y)
const codesOf = ({ warnings }) => warnings.map(({ code }) => code)
const storyOf = ({ attempts }) => attempts.map(({ solver, precond, reason }) => `${solver}+${precond} ${reason}`)

/** A beam: so ill-conditioned that IC0 needs a shift and hundreds of steps, but its complete factor is a band. */
const beam = Array.from({ length: 700 }, (_, i) => {
  const entries = [1, -4, 6, -4, 1].map((entry, k) => [i + 2 * (k - 2), number(entry)])
  const lookalikes = [i - 3, i + 3].map((j) => [j, number(0)])
  return new Map([...entries, ...lookalikes].filter(([j]) => j >= 0 && j < 700).sort(([a], [b]) => a - b))
})
/** Indefinite and not symmetric, so that ILU0 is of no use. */
const waves = edited((i, j, entry) => number(i === j ? 1.3 : entry * (j > i ? 1.1 : 1)))
const neumann = edited((i, j, entry, row) => number(i === j ? row.size - 1 : entry))

it('confirms a b that a trial solves by luck with a stronger method', async () => {
  const A = await readMatrix('poisson2d:500')
  const wave = (at) => Math.sin((Math.PI * (at + 1)) / 501)
  const b = Float64Array.from({ length: A.rows }, (_, row) => wave(row % 500) * wave(Math.floor(row / 500)))
  const { next } = Policy.prototype
  const trial = vi.spyOn(Policy.prototype, 'next').mockImplementation(function (current) {
    return current ? next.call(this, current) : this.candidates[0]
  })
  const { report } = await solve(A, b, { backend: 'cpu' })
  trial.mockRestore()
  const weak = (await solve(A, b, { backend: 'cpu', precond: 'jacobi' })).report
  expect([storyOf(report), report.confirmation.confirmed]).toEqual([['cg+jacobi rtol'], true])
  expect(report.confirmation.iterations).toBeLessThan(weak.confirmation.iterations / 2)
})

describeEachBackend((hardware) => {
  const run = async (rows, b, options = {}, field = 'real') => {
    const { x, report } = await solve(toCsr(rows, field), toValues(b, field), { ...hardware, ...options })
    return { x: fromValues(x, field), report }
  }
  const random = randomSource(51, 'real')
  const known = random.vector(256)

  describe('auto', () => {
    it('gives a slow method up early, and its flags go straight to the one that wins', async () => {
      const { report } = await run(waves, known)
      expect(storyOf(report)).toEqual(['bicgstab+ilu0 too-slow', 'gmres+direct rtol'])
      expect(report.iterations).toBeLessThan(200)
      const flags = Object.fromEntries(
        report.flags.flatMap((word, at) => (at % 2 ? [] : [[word.slice(2), report.flags[at + 1]]])),
      )
      const direct = await run(waves, known, { ...settingsFrom(flags), ...hardware })
      expect(direct.report).toMatchObject({ converged: true, iterations: 1, attempts: [], method: report.method })
    })

    it('takes the same steps and gives the same bits every time', async () => {
      const [first, second] = [await run(waves, known), await run(waves, known)]
      expect([second.x, second.report.attempts]).toEqual([first.x, first.report.attempts])
    })

    it('never replaces what was named', async () => {
      const { report } = await run(waves, known, { solver: 'bicgstab', reorder: 'rcm', scale: 'ruiz' })
      expect(report.attempts.length).toBeGreaterThan(1)
      for (const attempt of report.attempts)
        expect(attempt).toMatchObject({ solver: 'bicgstab', reorder: 'rcm', scale: 'ruiz' })
    })

    it('keeps the method that won for the next right-hand side', async () => {
      const system = await prepare(toCsr(waves, 'real'), hardware)
      await system.solve()
      expect(storyOf((await system.solve(toValues(known, 'real'))).report)).toEqual(['gmres+direct rtol'])
      system.dispose()
    })

    it('goes back to a slow method if there is no memory for a stronger one', async () => {
      const refuse = () => Promise.reject(new KrylovError('out-of-memory', 'It is full.'))
      const builds = [PRECONDITIONERS.direct, PRECONDITIONERS.amg, PRECONDITIONERS.ilut].map((builder) => {
        const { analyse } = builder
        return vi
          .spyOn(builder, 'analyse')
          .mockImplementation(async (...operands) => ({ ...(await analyse(...operands)), factor: refuse }))
      })
      const options = { ...hardware, restart: 2 }
      const { report } = await solve(await readMatrix('poisson2d:64'), undefined, { ...options, solver: 'gmres' })
      await expect(run(waves, known, { precond: 'direct' })).rejects.toThrow('It is full.')
      for (const build of builds) build.mockRestore()
      const story = storyOf(report)
      expect([story[0], story[1], story.at(-1)]).toEqual([
        'gmres+ilu0 too-slow',
        'gmres+direct out-of-memory',
        'gmres+ilu0 rtol',
      ])
    })

    it('gives up the set-up of a threshold factor once that has cost a share of the complete one', async () => {
      const firstOf =
        (precond) =>
        ({ candidates }) =>
          candidates.find((method) => method.precond === precond)
      const next = vi.spyOn(Policy.prototype, 'next').mockImplementation(function (current) {
        return firstOf(current ? 'direct' : 'ilut')(this)
      })
      const mostWork = vi.spyOn(Policy.prototype, 'mostWork').mockReturnValue(1e6)
      const { report } = await solve(await readMatrix('poisson3d:16'), undefined, {
        ...hardware,
        dropTol: 1e-9,
        fillFactor: 100,
      })
      for (const spy of [next, mostWork]) spy.mockRestore()
      expect(storyOf(report)).toEqual(['cg+ilut too-slow', 'cg+direct rtol'])
      expect(report.attempts[0].iterations).toBe(0)
    })

    it('solves a system whose diagonal is all gaps', async () => {
      const rows = grid.map((_, i) => grid[(i + 100) % 256])
      const { x, report } = await run(rows, multiply(rows, known))
      expect(storyOf(report)).toEqual(['gmres+ilu0 zero-pivot', 'gmres+direct rtol'])
      expect(norm(difference(x, known))).toBeLessThan(1e-10)
    })

    it('solves for an unknown that is used although its row is empty', async () => {
      const { x, report } = await run(
        dense([
          [0, 0, 0],
          [1, 0, 0],
          [1, 0, 2],
        ]),
        [0, 3, 5].map((re) => number(re)),
      )
      expect([report.converged, x[0].re, x[2].re]).toEqual([true, expect.closeTo(3), expect.closeTo(1)])
    })

    it('tells a repeated equation from a contradiction', async () => {
      const rows = waves.with(200, waves[17])
      const b = multiply(rows, known)
      const repeated = (await run(rows, b)).report
      expect([repeated.converged, codesOf(repeated)]).toEqual([true, ['singular']])
      const contradiction = (await run(rows, b.with(200, number(b[200].re + 1)))).report
      expect(contradiction).toMatchObject({ reason: 'inconsistent', message: expect.stringMatching(/row (18|201)\b/) })
    })
  })

  describe.each(['real', 'complex'])('with a null space, in %s numbers,', (field) => {
    const values = randomSource(52, field).vector(256)
    const ones = values.map(() => number(1))
    const balanced = multiply(neumann, values)
    const unbalanced = axpby(number(1), balanced, number(0.01), ones)
    const expectClearOf = (vector, x) => expect(magnitude(dot(vector, x))).toBeLessThan(1e-12 * norm(x) * norm(vector))

    it.each([
      {},
      { solver: 'cg', precond: 'jacobi' },
      { precision: 'mixed' },
      { solver: 'cg', precond: 'ilut', dropTol: 0 },
    ])('x has no mean by %j, whatever x0 has', async (options) => {
      const { x, report } = await run(neumann, balanced, { ...options, x0: toValues(ones, field) }, field)
      expect([report.converged, codesOf(report)]).toEqual([true, ['null-space']])
      expectClearOf(ones, x)
    })

    it('an unbalanced b is inconsistent, and gets the x that fits it best', async () => {
      const { x, report } = await run(neumann, unbalanced, {}, field)
      expect(report).toMatchObject({
        converged: false,
        reason: 'inconsistent',
        message: expect.stringContaining('--project-rhs'),
      })
      expect(report.residualNorm).toBeCloseTo(0.16, 8)
      expect(norm(difference(multiply(neumann, x), balanced))).toBeLessThan(1e-8 * norm(unbalanced))
    })

    it('it is balanced only if that is asked for, or solved as it is if that is near enough', async () => {
      const projected = (await run(neumann, unbalanced, { projectRhs: true }, field)).report
      expect([projected.converged, codesOf(projected)]).toEqual([true, ['null-space', 'rhs-projected']])
      const near = (await run(neumann, unbalanced, { atol: 0.1601 }, field)).report
      expect([near.converged, near.residualNorm >= 0.16]).toEqual([true, true])
    })

    it('x is clear of the columns given, which need not be orthogonal or independent', async () => {
      const twice = [...neumann, ...neumann.map((row) => new Map([...row].map(([j, entry]) => [j + 256, entry])))]
      const columns = [
        [1, 0],
        [2, 3],
        [4, 3],
      ].map((sizes) => twice.map((_, i) => number(sizes[i >> 8])))
      const nullSpace = columns.map((column) => toValues(column, field))
      const { x, report } = await run(twice, [...balanced, ...balanced], { nullSpace }, field)
      expect([report.converged, codesOf(report)]).toEqual([true, []])
      for (const column of columns) expectClearOf(column, x)
    })
  })

  it('refuses a null space that is none, and a projection that it cannot know', async () => {
    await expect(run(grid, known, { nullSpace: 'constant' })).rejects.toThrow(/constant vector is not a null vector/)
    const oneSided = neumann.map((row, i) => new Map([...row].map(([j, { re }]) => [j, number(re * (1 + (i % 3)))])))
    await expect(run(oneSided, known, { projectRhs: true })).rejects.toThrow(/needs a symmetric/)
    expect((await run(oneSided, known)).report.reason).toBe('inconsistent')
  })

  it('estimates the error of an x whose residual is small, and warns of it', async () => {
    const smooth = beam.map((_, i) => number(Math.sin((Math.PI * (i + 1)) / 701) ** 2 + (i % 4 < 2 ? 1 : -1)))
    const options = { solver: 'cg', precond: 'none', rtol: 1e-5, estimateError: true }
    const { x, report } = await run(beam, multiply(beam, smooth), options)
    const error = norm(difference(x, smooth)) / norm(x)
    expect([report.converged, error > 0.01, codesOf(report)]).toEqual([true, true, ['ill-conditioned']])
    expect(Math.abs(Math.log2(report.errorEstimate / error))).toBeLessThan(1)
    const sound = (await run(grid, multiply(grid, known), { estimateError: true })).report
    expect([sound.errorEstimate < 1e-7, codesOf(sound)]).toEqual([true, []])
  })
})
