import { describe, expect, it } from 'vitest'
import { coordinatesOf } from '../../../src/gallery/index.js'
import { prepare, readMatrix, solve } from '../../../src/index.js'
import { expandRows } from '../../../src/sparse/transforms.js'
import { describeEachBackend } from '../../backends/targets.js'
import { CORPUS, corpusPath } from '../../corpus.js'
import { trueResidual } from '../../reference.js'
import { randomSource } from '../../samples.js'
import { diffusion, laplacianOf, matrixOf, noise, shuffled, withPhases } from './problems.js'

const CG = { solver: 'cg', precond: 'amg', backend: 'cpu', maxIter: 200 }

function relativeResidual(A, b, x) {
  const { residual, rhs } = trueResidual(A, { field: A.field, values: b }, { field: A.field, values: x })
  return residual / rhs
}

/** The report of a solve whose residual has been checked here. */
async function solved(A, options = {}, b = noise(A.rows * (A.field === 'complex' ? 2 : 1))) {
  const { x, report } = await solve(A, b, { ...CG, ...options })
  expect(relativeResidual(A, b, x)).toBeLessThanOrEqual(options.precision === 'single' ? 1e-5 : 1e-8)
  return report
}

function pointsOf(spec) {
  const axes = coordinatesOf(spec)
  return Array.from(axes[0].values, (_, node) => axes.map(({ values }) => values[node]))
}

describeEachBackend((target) => {
  it.each([
    ['poisson3d:18', 'cg', 'double', 10],
    ['poisson3d:18', 'cg', 'mixed', 13],
    ['poisson3d:18', 'cg', 'single', 7],
    ['convdiff3d:18', 'gmres', 'double', 11],
    ['helmholtz2d:40', 'gmres', 'double', 30],
    ['helmholtz2d:40', 'gmres', 'mixed', 36],
    ['elasticity3d:6', 'cg', 'double', 24],
  ])('solves %s by %s in %s precision within %i steps', async (spec, solver, precision, steps) => {
    const report = await solved(await readMatrix(spec), { ...target, solver, precision })
    expect(report.iterations).toBeLessThanOrEqual(steps)
    expect(report.multigrid.levels.length).toBeGreaterThan(1)
  })

  it('carries the rigid-body modes through three levels', async () => {
    const A = await readMatrix('elasticity3d:14')
    const { iterations, multigrid } = await solved(A, { ...target, coordinates: pointsOf('elasticity3d:14') })
    expect(multigrid.levels.length).toBeGreaterThan(2)
    expect(iterations).toBeLessThanOrEqual(0.75 * (await solved(A, target)).iterations)
  })

  it('solves with a hub that would fill the coarse matrix in', async () => {
    const A = await laplacianOf(20_000, (link) => {
      for (let node = 1; node < 20_000; node++) {
        link(node, undefined, 0.01)
        link(node - 1, node)
        link(0, node, 1e-3)
      }
    })
    expect((await solved(A, target)).multigrid.operatorComplexity).toBeLessThanOrEqual(4)
  })
})

describe('the count of steps', () => {
  it.each([
    ['poisson3d', [16, 32, 56]],
    ['poisson2d', [40, 120, 360]],
  ])('does not grow with the mesh of %s', async (name, sizes) => {
    for (const size of sizes) {
      const A = await readMatrix(`${name}:${size}`)
      const { iterations, multigrid } = await solved(A)
      expect(iterations).toBeLessThanOrEqual(11)
      expect(multigrid.levels[0]).toEqual({ rows: A.rows, nonzeros: A.colIdx.length })
      const entries = multigrid.levels.reduce((sum, { nonzeros }) => sum + nonzeros, 0)
      expect(multigrid.operatorComplexity).toBe(entries / A.colIdx.length)
      expect(multigrid.operatorComplexity).toBeLessThan(1.8)
    }
  })

  const checkered = (place) => (place.reduce((sum, index) => sum + Math.floor(index / 5), 0) % 2 ? 1e4 : 1)
  it.each([
    ['coefficients that jump in 2D', [90, 90], checkered],
    ['coefficients that jump in 3D', [24, 24, 24], checkered],
    ['a weak axis in 2D', [90, 90], (_, axis) => (axis ? 1e-3 : 1)],
    ['a slightly weak axis in 2D', [90, 90], (_, axis) => (axis ? 0.05 : 1)],
    ['two weak axes in 3D', [24, 24, 24], (_, axis) => (axis ? 1e-3 : 1)],
  ])('stays low with %s', async (_, sizes, k) => {
    const { iterations, multigrid } = await solved(await diffusion(sizes, k))
    expect(iterations).toBeLessThanOrEqual(20)
    expect(multigrid.operatorComplexity).toBeLessThan(2.3)
  })

  it('stays low in a random order', async () => {
    expect((await solved(await shuffled(await readMatrix('poisson3d:40')))).iterations).toBeLessThanOrEqual(13)
  })

  it('falls by a quarter with the coordinates of an elastic body, wherever that lies', async () => {
    const [A, points] = [await readMatrix('elasticity3d:12'), pointsOf('elasticity3d:12')]
    const { iterations } = await solved(A, { coordinates: points })
    expect(iterations).toBeLessThanOrEqual(0.75 * (await solved(A)).iterations)
    const moved = points.map((point) => point.map((position) => 1e6 + 1e-2 * position))
    expect((await solved(A, { coordinates: moved })).iterations).toBe(iterations)
  })

  it('is that of the real matrix for a Hermitian one with its near-null vector', async () => {
    const real = await readMatrix('poisson2d:60')
    const { A, smooth } = withPhases(real)
    const { iterations } = await solved(A, { nearNullSpace: [smooth] })
    expect(Math.abs(iterations - (await solved(real)).iterations)).toBeLessThanOrEqual(1)
    expect((await solved(A)).iterations).toBeGreaterThan(2 * iterations)
  })

  it('takes no harm from near-null vectors that depend on each other', async () => {
    const A = await readMatrix('poisson2d:60')
    const constants = [1, -3].map((value) => new Float64Array(A.rows).fill(value))
    expect((await solved(A, { nearNullSpace: constants })).iterations).toBeLessThanOrEqual(11)
  })

  it.skipIf(!CORPUS)('is at most 45 on G2_circuit', async () => {
    const { iterations, multigrid } = await solved(await readMatrix(corpusPath('matrices', 'G2_circuit.mtx.gz')))
    expect(iterations).toBeLessThanOrEqual(45)
    expect(multigrid.operatorComplexity).toBeLessThan(2.3)
  })
})

it('says when coordinates would help', async () => {
  const A = await readMatrix('elasticity3d:6')
  // A tolerance that cannot be met stands in for a slender body.
  const slow = { ...CG, solver: 'gmres', restart: 1, rtol: 0, maxIter: 60 }
  const codes = async (options) => (await solve(A, noise(A.rows), options)).report.warnings.map(({ code }) => code)
  expect(await codes(slow)).toContain('no-coordinates')
  expect(await codes({ ...slow, coordinates: pointsOf('elasticity3d:6') })).not.toContain('no-coordinates')
  expect(await codes(CG)).not.toContain('no-coordinates')
})

describe('the hierarchy', () => {
  it.each([-1, 2 ** -900, 2 ** 900])('is the same for %d times the matrix', async (factor) => {
    const A = await readMatrix('poisson2d:50')
    const { iterations, multigrid } = await solved(A)
    const { report } = await solve({ ...A, values: A.values.map((value) => factor * value) }, noise(A.rows), CG)
    expect(report).toMatchObject({ converged: true, iterations, multigrid })
  })

  it('follows the threshold', async () => {
    const A = await diffusion([60, 60], (_, axis) => (axis ? 1e-2 : 1))
    const [lines, patches] = [await solved(A), await solved(A, { amgThreshold: 0 })]
    // Roots on a line are three to five nodes apart.
    expect(lines.multigrid.levels[1].rows).toBeGreaterThanOrEqual(A.rows / 4)
    expect(lines.multigrid.levels[1].rows).toBeLessThanOrEqual(A.rows / 3)
    expect(patches.multigrid.levels[1].rows).toBeLessThan(A.rows / 5)
    expect(patches.method.amgThreshold).toBe(0)
  })

  it('is the inverse of a small matrix, even one that needs pivoting', async () => {
    const A = await matrixOf(50, (add) => {
      for (let row = 0; row < 50; row++) for (const step of [1, 7]) add(row, (row + step) % 50, step + row)
    })
    expect((await solved(A, { solver: 'gmres' })).iterations).toBe(1)
  })

  it('is only a smoother where the diagonal dominates', async () => {
    const A = await laplacianOf(3000, (link) => {
      for (let node = 0; node < 3000; node++) link(node, undefined, 20 + node)
      for (let node = 1; node < 3000; node++) link(node - 1, node)
    })
    const { iterations, multigrid, warnings } = await solved(A)
    expect(warnings).toMatchObject([{ code: 'not-coarsened' }])
    expect(multigrid.levels).toHaveLength(1)
    expect(iterations).toBeLessThanOrEqual(6)
  })

  it.each([
    ['one piece', () => 1],
    ['pieces, some of a few cells', ([x], axis) => Number(axis > 0 ? x !== 2 : ![2, 30].includes(x))],
  ])('copes with the null space of a floating body in %s', async (_, k) => {
    const A = await diffusion([70, 3, 30], k, true)
    const b = new Float64Array(A.rows)
    const x = noise(A.rows)
    for (let row = 0; row < A.rows; row++) {
      for (let at = A.rowPtr[row]; at < A.rowPtr[row + 1]; at++) b[row] += A.values[at] * x[A.colIdx[at]]
    }
    expect((await solved(A, {}, b)).iterations).toBeLessThanOrEqual(14)
  })

  it('outlives the matrix that it was built for', async () => {
    const A = await readMatrix('poisson2d:50')
    const system = await prepare(A, CG)
    const values = A.values.map((value) => (value > 0 ? 64.05 : -16))
    await system.update(values, { keepPrecond: true })
    await system.update(values, { keepPrecond: true })
    const { x, report } = await system.solve(noise(A.rows))
    system.dispose()
    expect(relativeResidual({ ...A, values }, noise(A.rows), x)).toBeLessThanOrEqual(1e-8)
    expect(report.iterations).toBeLessThanOrEqual(14)
  })
})

describe('new values', () => {
  const problem = (k) => diffusion([24, 24, 24], k)
  const waves = ([x, y, z]) => Math.exp(Math.sin(x / 3) + Math.cos(y / 2) * Math.sin(z))

  async function afterUpdate(A, B, options = {}) {
    const system = await prepare(A, { ...CG, ...options })
    await system.update(B.values)
    const updated = await system.solve(noise(A.rows))
    system.dispose()
    expect(relativeResidual(B, noise(A.rows), updated.x)).toBeLessThanOrEqual(1e-8)
    return { updated: updated.report, before: await solved(A, options), fresh: await solved(B, options) }
  }

  it('keep the aggregates where each row has kept its shape, and cost no more steps', async () => {
    const warmer = (place) => waves(place) * (1 + place[0] / 5)
    const { updated, before, fresh } = await afterUpdate(await problem(waves), await problem(warmer))
    expect(updated.multigrid).toEqual(before.multigrid)
    expect(fresh.multigrid).not.toEqual(before.multigrid)
    expect(updated.iterations).toBeLessThanOrEqual(fresh.iterations + 1)
  })

  it.each([
    ['an inclusion has appeared', (place) => waves(place) * (place.every((at) => at > 8 && at < 12) ? 1e4 : 1)],
    ['the material has become layered', (place, axis) => waves(place) * (axis === 2 ? 0.01 : 1)],
  ])('get the hierarchy of a fresh start where %s', async (_, k) => {
    const { updated, fresh } = await afterUpdate(await problem(waves), await problem(k))
    expect([updated.multigrid, updated.relativeResidual]).toEqual([fresh.multigrid, fresh.relativeResidual])
  })

  it('get one too where only the sizes of the rows of a nonsymmetric matrix have changed', async () => {
    const A = await readMatrix('convdiff3d:16')
    const rows = expandRows(A.rowPtr)
    const B = { ...A, values: A.values.map((value, k) => value * (1 + 9 * (rows[k] % 2))) }
    const { updated, fresh } = await afterUpdate(A, B, { solver: 'gmres' })
    expect([updated.multigrid, updated.relativeResidual]).toEqual([fresh.multigrid, fresh.relativeResidual])
  })
})

describe('a matrix that does not coarsen well', () => {
  const nodes = 30_000
  it.each([
    ['a hub', (link, node) => [link(node - 1, node), link(0, node, 1)]],
    ['random links', (link, node, random) => [0, 1, 2].map(() => link(random.below(node), node))],
  ])('stays within the bound on entries with %s', async (_, connect) => {
    const random = randomSource(3, 'real')
    const A = await laplacianOf(nodes, (link) => {
      for (let node = 0; node < nodes; node++) link(node, undefined, 0.01)
      for (let node = 1; node < nodes; node++) connect(link, node, random)
    })
    expect((await solved(A)).multigrid.operatorComplexity).toBeLessThanOrEqual(4)
  })

  it('is declined with the reason', async () => {
    const A = await readMatrix('poisson2d:40')
    const nearNullSpace = Array.from({ length: 8 }, (_, turn) => noise(A.rows).map((value) => value ** turn))
    const { report } = await solve(A, undefined, { ...CG, nearNullSpace })
    expect(report).toMatchObject({ converged: false, reason: 'breakdown', iterations: 0 })
    expect(report.message).toMatch(/does not coarsen: on level 1 of AMG, its 1600 rows would become \d+\./)
  })

  it('is declined for a zero on the diagonal, by its row', async () => {
    const A = await matrixOf(600, (add) => {
      for (let row = 0; row < 600; row++) add(row, row < 598 ? row : 1197 - row, 1)
    })
    const { report } = await solve(A, undefined, { ...CG, solver: 'gmres' })
    expect(report.message).toMatch(/zero in row 599\./)
  })
})

it.each([
  [{ coordinates: [[0, 0, 0]], nearNullSpace: [[1]] }, 'bad-option', /not both/],
  [{ coordinates: Array(7).fill([0, 0, 0]) }, 'size-mismatch', /7 nodes, and the matrix's 16 rows/],
  [{ coordinates: [[0, 0], [1]] }, 'bad-vector', /coordinates\[1\] is not a position/],
  [{ coordinates: [0, 1, 2, 3] }, 'bad-vector', /coordinates\[0\] is not a position/],
  [{ coordinates: [[0, Number.NaN]] }, 'non-finite-input', /NaN/],
  [{ nearNullSpace: [[1, 2, 3]] }, 'size-mismatch', /3 numbers were given, but 16/],
  [{ nearNullSpace: [Array(16).fill(0)] }, 'bad-vector', /Vector 1 of nearNullSpace is zero/],
  [{ nearNullSpace: Array(20).fill(Array(16).fill(1)) }, 'bad-vector', /20 vectors; AMG takes 1 to 19/],
  [{ amgThreshold: 2 }, 'bad-option', /from 0 to 1/],
])('refuses bad option %#', async (options, code, message) => {
  const refusal = solve(await readMatrix('poisson2d:4'), undefined, { ...CG, ...options })
  await expect(refusal).rejects.toMatchObject({ code, message: expect.stringMatching(message) })
})
