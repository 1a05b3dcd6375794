// One level's set-up on a device, against what defines it.
import { describe, expect, it } from 'vitest'
import { coordinatesOf } from '../../src/gallery/index.js'
import { readMatrix } from '../../src/index.js'
import { candidatesOf } from '../../src/preconditioners/amg/candidates.js'
import { rigidBodyModes } from '../../src/preconditioners/amg/near-null-space.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { withScope } from '../../src/runtime/scope.js'
import { diffusion, laplacianOf, matrixOf, noise, shuffled, withPhases } from '../preconditioners/amg/problems.js'
import { randomSource } from '../samples.js'
import { bytesOf, distance, product } from './products.js'
import { describeEachBackend } from './targets.js'

const [OMEGA, THRESHOLD, SCALE] = [0.6, 0.04, 0.25]

/** Gives `work` the device's set-up kernels for a matrix, and ways to see their results. */
function withSetup(device, { field }, work) {
  return withScope(async (scope) => {
    const backend = device.open(1)
    scope.defer(() => backend.close())
    const [type, parts] = field === 'real' ? ['f64', 1] : ['c128', 2]
    await backend.load(type)
    const setup = await backend.setup(scope, { field, threads: 1, pacer: new Pacer() })
    const values = (buffer, count) => backend.queue.readNow(buffer, new Float64Array(parts * count))
    const integers = (buffer, count) => backend.queue.readNow(buffer, new Int32Array(count))
    const download = (X) => ({
      ...{ rows: X.rows, cols: X.cols, field, values: values(X.values, X.entries) },
      ...{ rowPtr: integers(X.rowPtr, X.rows + 1), colIdx: integers(X.colIdx, X.entries) },
    })
    const apply = async (X, x) => {
      const [from, to] = [X.cols, X.rows].map((length) => backend.vector(scope, { length, type }))
      backend.write(x, from)
      backend.multiply(await setup.layOut(scope, X, type), from, to)
      return backend.download(to)
    }
    return work({ scope, setup, values, download, apply })
  })
}

function oneLevel(
  device,
  { A, hermitian = true, nodeSize = 1, vectors = undefined },
  { omega = OMEGA, budget = 1e9 } = {},
) {
  return withSetup(device, A, async ({ scope, setup, values, download, apply }) => {
    const fine = setup.take({ ...A, values: A.values.map((value) => value / SCALE) }, SCALE, hermitian)
    const measured = await setup.measureRows(scope, fine, THRESHOLD)
    const candidates = candidatesOf(A.rows, A.field, nodeSize, vectors)
    const aggregation = await setup.aggregate(scope, measured, candidates, THRESHOLD)
    const prolongator = (adjoint) =>
      omega
        ? setup.prolongator(scope, measured, aggregation, { omega, adjoint }, 1e9)
        : setup.tentative(scope, fine, aggregation)
    const P = await prolongator(false)
    const R = await setup.adjoint(scope, hermitian ? P : await prolongator(true))
    const { width, count } = aggregation
    const coarse = await setup.galerkin(scope, R, fine, P, width, budget)
    if (!coarse) return undefined
    for (const X of [P, R, coarse]) {
      const x = noise((A.field === 'real' ? 1 : 2) * X.cols)
      expect(distance(await apply(X, x), product(download(X), x))).toBeLessThan(1e-13)
    }
    const constants = () =>
      new Float64Array(width * A.rows).map((_, at) => +(Math.floor(at / width) % width === at % width))
    return {
      ...{ P: download(P), R: download(R), coarse: download(coarse), width },
      inverseD: values(measured.inverseDiagonal, A.rows),
      B: candidates.values ?? constants(),
      nextB: values(setup.coarseCandidates(aggregation).buffer, width * width * count),
    }
  })
}

/** A chain whose nodes are all linked with the first, and as strongly with the ground: an arrow matrix. */
const withHub = (nodes, weight) =>
  laplacianOf(nodes, (link) => {
    for (let node = 0; node < nodes; node++) link(node, undefined, weight)
    for (let node = 2; node < nodes; node++) link(node - 1, node)
    for (let node = 1; node < nodes; node++) link(0, node, weight)
  })

const PROBLEMS = {
  'weak connections': async () => ({ A: await diffusion([16, 16, 16], (_, axis) => (axis === 2 ? 1e-2 : 1)) }),
  'no band': async () => ({ A: await shuffled(await readMatrix('poisson3d:16')) }),
  convection: async () => ({ A: await readMatrix('convdiff3d:14'), hermitian: false }),
  'complex values': async () => {
    const { A, smooth } = withPhases(await readMatrix('poisson2d:50'))
    return { A, vectors: [{ field: 'complex', values: smooth }] }
  },
  blocks: async () => ({ A: await readMatrix('elasticity3d:6'), nodeSize: 3, hermitian: false }),
  'rigid-body modes': async () => {
    const A = await readMatrix('elasticity3d:7')
    return { A, ...rigidBodyModes(coordinatesOf('elasticity3d:7'), A.rows, 'the nodes') }
  },
  'a strong hub': async () => ({ A: await withHub(2000, 1e3) }),
  'a weak hub': async () => ({ A: await withHub(4500, 1e-4) }),
  'rows of every length': async () => {
    const random = randomSource(3, 'real')
    const A = await laplacianOf(3000, (link) => {
      for (let node = 0; node < 3000; node++) link(node, undefined, 0.01)
      for (let node = 1; node < 3000; node++) link(node - 1, node)
      for (let node = 1; node < 3000; node++) link(random.below(1 + random.below(1 + random.below(node))), node, 0.05)
    })
    return { A }
  },
}

function expectGalerkin(A, { P, R, coarse }) {
  const x = noise((A.field === 'real' ? 1 : 2) * coarse.rows)
  expect(distance(product(coarse, x), product(R, product(A, product(P, x))))).toBeLessThan(1e-13)
  for (const { rowPtr, colIdx } of [P, R, coarse]) {
    const starts = new Set(rowPtr)
    expect(colIdx.every((column, k) => starts.has(k) || colIdx[k - 1] < column)).toBe(true)
  }
}

describeEachBackend(({ backend }, device) => {
  if (backend === 'cpu') return it.skip('is held to the same in setup.test.ts')

  describe.each(Object.keys(PROBLEMS))('with %s', (name) => {
    it('gives RAP and a P that smooths the candidates, to the same bits each time', async () => {
      const problem = await PROBLEMS[name]()
      const { A } = problem
      const parts = A.field === 'real' ? 1 : 2
      const level = await oneLevel(device, problem)
      const { P, width, inverseD, B, nextB } = level
      expectGalerkin(A, level)
      for (let column = 0; column < width; column++) {
        const of = (values) => values.filter((_, at) => Math.floor(at / parts) % width === column)
        const AB = product(A, of(B))
        const expected = of(B).map((value, at) => value - OMEGA * inverseD[at - (at % parts)] * AB[at])
        expect(distance(product(P, of(nextB)), expected)).toBeLessThan(1e-11)
      }
      const again = await oneLevel(device, problem)
      for (const matrix of ['P', 'R', 'coarse'])
        expect(bytesOf(again[matrix]).equals(bytesOf(level[matrix]))).toBe(true)
    })

    it('gives RAP and a P with orthonormal columns when nothing is smoothed', async () => {
      const problem = await PROBLEMS[name]()
      const level = await oneLevel(device, problem, { omega: 0 })
      expectGalerkin(problem.A, level)
      const x = noise((problem.A.field === 'real' ? 1 : 2) * level.coarse.rows)
      expect(distance(product(level.R, product(level.P, x)), x)).toBeLessThan(1e-9)
    })
  })

  it.each(['no band', 'a weak hub'])(
    'gives up on a coarse matrix that is one entry over its budget, with %s',
    async (name) => {
      const problem = await PROBLEMS[name]()
      const entries = (await oneLevel(device, problem)).coarse.colIdx.length
      expect(await oneLevel(device, problem, { budget: entries })).toBeDefined()
      expect(await oneLevel(device, problem, { budget: entries - 1 })).toBeUndefined()
    },
  )

  it('takes 19 candidates', async () => {
    const A = await readMatrix('elasticity3d:6')
    const columns = noise(19 * A.rows)
    const vectors = Array.from({ length: 19 }, (_, at) => ({
      field: 'real',
      values: columns.subarray(at * A.rows, (at + 1) * A.rows),
    }))
    expectGalerkin(A, await oneLevel(device, { A, nodeSize: 3, vectors }))
  })

  it.each([
    ['a definite matrix', true, () => readMatrix('poisson2d:18')],
    ['a complex one', false, async () => withPhases(await readMatrix('convdiff3d:4')).A],
    [
      'one that needs pivoting',
      false,
      () =>
        matrixOf(50, (add) => {
          for (let row = 0; row < 50; row++) for (const step of [1, 7]) add(row, (row + step) % 50, step + row)
        }),
    ],
  ])('inverts %s', async (_, hermitian, make) => {
    const A = await make()
    const x = noise((A.field === 'real' ? 1 : 2) * A.rows)
    const found = await withSetup(device, A, async ({ scope, setup, apply }) => {
      const measured = await setup.measureRows(scope, setup.take(A, 1, hermitian), THRESHOLD)
      return apply(await setup.inverse(measured), product(A, x))
    })
    expect(distance(found, x)).toBeLessThan(1e-11)
  })
})
