// Default solves against exact answers. Entries are sums of a few powers of two and x is whole, so b = Ax has no rounding.
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { prepare, readMatrix, solve } from '../../src/index.js'
import { describeEachBackend } from '../backends/targets.js'
import { casePath, readVector } from '../formats/helpers.js'

const codesOf = ({ warnings }) => warnings.map(({ code }) => code)
const range = (length) => Array.from({ length }, (_, at) => at)
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0)
const errorOf = (x, exact) => largest(exact.map((value, at) => value - x[at])) / largest(exact)
const sum = (values) => values.reduce((total, value) => total + value, 0)

/** Whole numbers below a bound. */
function randomFrom(seed) {
  let state = seed
  return (bound) => {
    state = (state * 48271) % 2147483647
    return state % bound
  }
}

function matrixOf(rows, entries) {
  const [rowIdx, colIdx, values] = [0, 1, 2].map((part) => entries.map((entry) => entry[part]))
  return { rows, cols: rows, rowIdx, colIdx, values }
}

function product({ rows, rowIdx, colIdx, values }, x) {
  const b = new Float64Array(rows)
  for (const [k, value] of values.entries()) b[rowIdx[k]] += value * x[colIdx[k]]
  return b
}

const linksOf = (side) =>
  range(side * side).flatMap((i) => [...(i % side ? [[i - 1, i]] : []), ...(i >= side ? [[i - side, i]] : [])])
const spring = (i, j, weight) => [
  [i, i, weight],
  [j, j, weight],
  [i, j, -weight],
  [j, i, -weight],
]
const network = (side, weightOf, offset = 0) =>
  linksOf(side).flatMap(([i, j]) => spring(offset + i, offset + j, weightOf(i, j)))

/** Each takes a grid's side, the binary digits by which its weak spot is weaker, and a source of chance. */
const FAMILIES = {
  'weakly grounded'(side, digits, random) {
    const ground = range(side).map((i) => [i, i, 2 ** -digits])
    const A = matrixOf(side * side, [...network(side, () => 1 + random(3)), ...ground])
    const x = range(A.rows).map(() => 20 + random(8))
    return { A, x, b: product(A, x) }
  },
  'weakly coupled'(side, digits, random) {
    const [corner, width] = [2 + random(side / 2), 2 + random(side / 4)]
    const inside = (i) => [i % side, Math.floor(i / side)].every((at) => at >= corner && at < corner + width)
    const ground = range(side).map((i) => [i, i, 1])
    const A = matrixOf(side * side, [
      ...network(side, (i, j) => (inside(i) === inside(j) ? 1 : 2 ** -digits)),
      ...ground,
    ])
    const x = range(A.rows).map((i) => (inside(i) ? 40 : random(8)))
    return { A, x, b: product(A, x) }
  },
  /** A Metropolis walk in two wells, whose stationary distribution is 2^−height. The last row adds that up to 1. */
  metastable(side, digits, random) {
    const [rows, tilt] = [side * side, 1 + random(4)]
    const heightOf = (i) => {
      const along = (i % side) / (side - 1)
      return Math.round(0.75 * digits * Math.sin(Math.PI * along) ** 2 + tilt * along)
    }
    const flow = (from, to) => 2 ** -Math.max(0, heightOf(to) - heightOf(from)) / 4
    const flows = linksOf(side).flatMap(([i, j]) => [
      [j, i, flow(i, j)],
      [i, i, -flow(i, j)],
      [i, j, flow(j, i)],
      [j, j, -flow(j, i)],
    ])
    const A = matrixOf(rows, [...flows.filter(([row]) => row < rows - 1), ...range(rows).map((j) => [rows - 1, j, 1])])
    const weights = range(rows).map((i) => 2 ** -heightOf(i))
    const total = sum(weights)
    return { A, x: weights.map((weight) => weight / total), b: range(rows).map((row) => Number(row === rows - 1)) }
  },
}

/** The same system with some equations and unknowns negated, so that its weak mode has no one sign. */
function withSigns({ A, x, b }, random) {
  const signs = x.map(() => 1 - 2 * random(2))
  const values = A.values.map((value, k) => value * signs[A.rowIdx[k]] * signs[A.colIdx[k]])
  return { A: { ...A, values }, x: x.map((value, i) => value * signs[i]), b: b.map((value, i) => value * signs[i]) }
}

async function expectRight({ A, x, b }, options) {
  const result = await solve(A, b, options)
  expect(result.report).toMatchObject({ converged: true, confirmation: { confirmed: true }, warnings: [] })
  expect(errorOf(result.x, x)).toBeLessThan(2e-4)
  return result.report
}

const seeds = fc.integer({ min: 1, max: 1e9 }).map(randomFrom)
const forAll = (numRuns, sides, check) =>
  fc.assert(fc.asyncProperty(sides, fc.integer({ min: 16, max: 34 }), seeds, check), {
    seed: 14,
    numRuns,
    endOnFailure: true,
  })

describe.each(Object.entries(FAMILIES))('x of a %s system is right', (_, make) => {
  it('when it is small', () =>
    forAll(30, fc.constantFrom(8, 12, 20, 32), async (side, digits, random) => {
      await expectRight(make(side, digits, random))
      await expectRight(withSigns(make(side, digits, random), random))
    }))

  it('when it is large enough for multigrid', () =>
    forAll(2, fc.constant(208), async (side, digits, random) => {
      await expectRight(make(side, digits, random))
    }))

  describeEachBackend((hardware) => {
    it.each([{}, { precond: 'ilu0' }, { solver: 'gmres' }, { precision: 'mixed' }])('with %j', async (options) => {
      await expectRight(make(12, options.precision ? 12 : 26, randomFrom(3)), { ...hardware, ...options })
    })
  })
})

describe('a confirmation', () => {
  const weak = FAMILIES['weakly grounded'](16, 32, randomFrom(5))

  it('is not made for a method that is named in full, and the flags for next time do not lose it', async () => {
    const named = await solve(weak.A, weak.b, { solver: 'cg', precond: 'ic0' })
    expect([named.report.confirmation, errorOf(named.x, weak.x) > 0.1]).toEqual([undefined, true])
    expect((await expectRight(weak)).flags).not.toContain('--solver')
    await expectRight(weak, { x0: named.x })
  })

  describeEachBackend((hardware) => {
    // The weaker grounding needs its correction kept apart from x.
    it.each([18, 30])('knows how far it has moved x, with a grounding of 2^-%i', async (digits) => {
      const system = FAMILIES['weakly grounded'](16, digits, randomFrom(5))
      for (const share of [5e-5, 2e-4]) {
        const start = system.x.map((value) => value + share * largest(system.x))
        const x0 = Float64Array.from(start)
        const { iterations, flags } = await expectRight(system, { ...hardware, x0 })
        expect([iterations > 0, flags.includes('--solver'), [...x0]]).toEqual([true, share < 1e-4, start])
      }
    })
  })

  it('counts the steps that correct x, and reports each', async () => {
    const seen = []
    const report = await expectRight(weak, { onProgress: ({ iteration }) => seen.push(iteration) })
    expect(seen).toEqual(range(report.iterations + 1))
    expect(sum(report.attempts.map(({ iterations }) => iterations))).toBe(report.iterations)
  })

  it('that is cut short says so', async () => {
    const x0 = (await solve(weak.A, weak.b, { solver: 'cg', precond: 'ic0' })).x
    const { report } = await solve(weak.A, weak.b, { x0, maxIter: 2 })
    expect([report.converged, codesOf(report)]).toEqual([true, ['unconfirmed']])
  })

  it('takes few steps on a well-conditioned matrix, none for a uniform load, and none for a second b', async () => {
    const A = await readMatrix('poisson3d:24')
    const system = await prepare(A)
    const [first, second] = [(await system.solve()).report, (await system.solve()).report]
    system.dispose()
    expect(first.confirmation.iterations).toBeLessThan(first.iterations / 3)
    expect(second.confirmation).toEqual({ confirmed: true, iterations: 0 })
    expect((await solve(A, new Float64Array(A.rows).fill(-2))).report.confirmation).toEqual(second.confirmation)
  })

  it('is made again for new values', async () => {
    const firm = FAMILIES['weakly grounded'](16, 0, randomFrom(5))
    const system = await prepare(firm.A)
    await system.solve(firm.b)
    await system.update(weak.A.values, { keepPrecond: true })
    expect(errorOf((await system.solve(weak.b)).x, weak.x)).toBeLessThan(2e-4)
    system.dispose()
  })
})

describe('a singular system', () => {
  /** Its last row is a combination of two others. */
  function dependent(order, random) {
    const rows = range(order - 1).map(() => range(order).map(() => random(19) - 9))
    const [p, q] = [1 + random(3), random(5) - 2]
    rows.push(rows[0].map((value, j) => p * value + q * rows[1][j]))
    const A = matrixOf(
      order,
      rows.flatMap((row, i) => row.map((value, j) => [i, j, value])),
    )
    return {
      A,
      b: product(
        A,
        range(order).map(() => 1 + random(9)),
      ),
    }
  }

  it('of whole numbers with no solution is never called solved', async () => {
    const random = randomFrom(9)
    for (let run = 0; run < 1500; run++) {
      const { A, b } = dependent(3 + (run % 3), random)
      b[A.rows - 1] += 1 + random(9)
      const options = run % 4 ? {} : { solver: 'gmres', precond: 'jacobi' }
      expect((await solve(A, b, { ...options, threads: 1 })).report.converged).toBe(false)
    }
  })

  it('of whole numbers with many solutions gets one, and a warning', async () => {
    const random = randomFrom(10)
    for (let run = 0; run < 200; run++) {
      const { A, b } = dependent(3 + (run % 4), random)
      const { x, report } = await solve(A, b, { threads: 1 })
      expect([report.converged, errorOf(product(A, x), [...b]) < 1e-7]).toEqual([true, true])
      expect(codesOf(report).join()).toMatch(/singular|null-space|empty-rows/)
    }
  })

  it('whose null vector is not constant is told from a regular one, with and without a solution', () =>
    forAll(6, fc.constantFrom(8, 24, 60), async (side, _, random) => {
      const scales = range(side * side).map(() => 1 + random(7) / 7)
      const A = matrixOf(
        side * side,
        network(side, () => 1).map(([i, j, value]) => [i, j, value * (scales[i] * scales[j])]),
      )
      const b = product(
        A,
        scales.map(() => random(9)),
      )
      const balanced = (await solve(A, b)).report
      expect([balanced.converged, codesOf(balanced).join()]).toEqual([true, expect.stringMatching(/singular|ill-cond/)])
      b[random(A.rows)] += 10 ** -random(4)
      expect((await solve(A, b)).report.converged).toBe(false)
    }))
})

describeEachBackend((hardware) => {
  describe('the rounding floor', () => {
    // A cantilever of 1,200 nodes under its own weight.
    const bends = range(1200).map((i) =>
      [i - 2, i - 1, i].map((j, at) => [j, at === 1 ? -2 : 1]).filter(([j]) => j >= 0),
    )
    const beam = (length) =>
      matrixOf(
        length,
        bends.slice(0, length).flatMap((bend) => bend.flatMap(([i, a]) => bend.map(([j, c]) => [i, j, a * c]))),
      )
    const run = (length, options) =>
      solve(beam(length), new Float64Array(length).fill(0.1), { ...hardware, ...options })

    it.each([{}, { solver: 'cg', precond: 'ic0' }])('is success by %j, and is noticed at once', async (options) => {
      const { x, report } = await run(400, options)
      expect(report).toMatchObject({ converged: true, reason: 'rounding', warnings: [] })
      expect([report.relativeResidual > 1e-8, report.residualNorm <= report.tolerance]).toEqual([true, true])
      expect(report.iterations).toBeLessThan(12)
      // The tip's deflection is the sum of each bend's moment times its distance from the tip.
      expect(x[399] / sum(range(400).map((k) => 0.05 * (k + 1) ** 2 * (k + 2)))).toBeCloseTo(1, 6)
    })

    it('does not stand in for a tolerance that was given, or for one far below it', async () => {
      for (const { report } of [await run(400, { rtol: 1e-8 }), await run(1200)]) {
        expect(report).toMatchObject({ converged: false, message: expect.stringContaining('allows no better') })
      }
    })
  })

  describe('floating parts', () => {
    const parts = (count, side) =>
      matrixOf(
        count * side * side,
        range(count).flatMap((part) => network(side, () => 0.1 * (part + 1), part * side * side)),
      )

    it.each([3, 400])('each get a mean of zero, of %i', async (count) => {
      const A = parts(count, 3)
      const known = range(A.rows).map((i) => (i % 9) - 4)
      const { x, report } = await solve(A, product(A, known), hardware)
      expect(report.warnings).toEqual([{ code: 'null-space', message: expect.stringContaining('rows 1, 10, 19') }])
      expect(errorOf(x, known)).toBeLessThan(1e-6)
    })

    it('that are loaded are named, and --project-rhs then works', async () => {
      const A = parts(4, 3)
      A.values[0] += 1
      const b = range(36).map((i) => Number(i === 0 || i === 20))
      expect((await solve(A, b, hardware)).report).toMatchObject({
        reason: 'inconsistent',
        message: expect.stringMatching(/the part of 9 rows that starts at row 19\..*--project-rhs/),
      })
      const { x, report } = await solve(A, b, { ...hardware, projectRhs: true })
      const balanced = b.map((value, i) => value - (i >= 18 && i < 27 ? 1 / 9 : 0))
      expect([report.converged, errorOf(product(A, x), balanced) < 1e-7]).toEqual([true, true])
    })

    it.each([
      ['six digits', (value) => Number(value.toPrecision(6))],
      ['single precision', Math.fround],
    ])('are recognised in %s', async (_, round) => {
      const random = randomFrom(4)
      const exact = matrixOf(
        400,
        network(20, () => Math.exp(random(1000) / 500)),
      )
      const known = range(400).map((i) => Math.cos((Math.PI * ((i % 20) + 0.5)) / 20))
      const summed = new Map()
      for (const [k, value] of exact.values.entries()) {
        const place = [exact.rowIdx[k], exact.colIdx[k]].join()
        summed.set(place, (summed.get(place) ?? 0) + value)
      }
      const A = matrixOf(
        400,
        [...summed].map(([place, value]) => [...place.split(',').map(Number), round(value)]),
      )
      const b = product(exact, known).map(round)
      const { x, report } = await solve(A, b, hardware)
      expect([report.converged, codesOf(report), errorOf(x, known) < 1e-3]).toEqual([true, ['null-space'], true])
      expect(report.residualNorm).toBeLessThanOrEqual(report.tolerance)

      const loaded = b.map((value) => value + 0.01)
      expect((await solve(A, loaded, hardware)).report.reason).toBe('inconsistent')
      const projected = await solve(A, loaded, { ...hardware, projectRhs: true, rtol: 1e-10 })
      expect([projected.report.converged, errorOf(projected.x, known) < 1e-3]).toEqual([true, true])
    })

    it.each([1e10, 1e13, 1e14])('are not seen in a tie of %d', async (tie) => {
      const A = matrixOf(2, [[0, 0, 1], [1, 1, 1], ...spring(0, 1, tie)])
      const { x, report } = await solve(A, [1, 1], hardware)
      expect([report.converged, errorOf(x, [1, 1]) < 1e-4]).toEqual([true, true])
      const uneven = (await solve(A, [1, 0.3], hardware)).report
      expect(JSON.stringify([report.warnings, uneven.warnings, uneven.reason])).not.toMatch(/singular|inconsistent/)
    })

    it('of a free body lose its rigid-body motion, given its coordinates', async () => {
      const A = await readMatrix(casePath('r17_A.mtx'))
      const [b, known] = await Promise.all(['r17_b.txt', 'r17_x.txt'].map((name) => readVector(casePath(name), A.rows)))
      const { x, report } = await solve(A, b.values, { ...hardware, coordinates: casePath('r17_nodes.txt') })
      expect(report.warnings).toEqual([{ code: 'null-space', message: expect.stringContaining('rigid-body modes') }])
      expect(errorOf(x, [...known.values])).toBeLessThan(1e-6)
    })
  })
})

it.each(['cg', 'minres'])('takes a floating network to the floor of rounding with %s and Jacobi', async (solver) => {
  const [side, random] = [40, randomFrom(7)]
  const link = (a, b, weight = 2 ** random(13)) => [
    [a, a, weight],
    [b, b, weight],
    [a, b, -weight],
    [b, a, -weight],
  ]
  const entries = range(side * side).flatMap((node) => [
    ...(node % side > 0 ? link(node, node - 1) : []),
    ...(node >= side ? link(node, node - side) : []),
  ])
  const loads = range(side * side).map(() => random(1000) / 1000)
  const b = loads.map((load) => load - sum(loads) / loads.length)
  const options = { solver, precond: 'jacobi', rtol: 1e-17, maxIter: 3000, backend: 'cpu' }
  const { report } = await solve(matrixOf(side * side, entries), b, options)
  expect(report.relativeResidual).toBeLessThan(1e-10)
})
