// One level's set-up, on matrices large enough for several stripes, against what defines it.
import { describe, expect, it } from 'vitest'
import { Machine } from '../../src/backends/cpu/machine.js'
import { SetupContext } from '../../src/backends/cpu/setup/context.js'
import { setupKernels } from '../../src/backends/cpu/setup/index.js'
import { stripesOf } from '../../src/backends/cpu/stripes.js'
import { coordinatesOf } from '../../src/gallery/index.js'
import { readMatrix } from '../../src/index.js'
import { candidatesOf } from '../../src/preconditioners/amg/candidates.js'
import { rigidBodyModes } from '../../src/preconditioners/amg/near-null-space.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { withScope } from '../../src/runtime/scope.js'
import { diffusion, noise, shuffled, withPhases } from '../preconditioners/amg/problems.js'
import { bytesOf, distance, largest, product } from './products.js'

const OMEGA = 0.6

const copyOf = (A) => ({ ...A, rowPtr: A.rowPtr.slice(), colIdx: A.colIdx.slice(), values: A.values.slice() })

function oneLevel(
  { A, hermitian = true, nodeSize = 1, vectors = undefined },
  threads,
  { budget = 4 * A.colIdx.length, residentBytes, omega = OMEGA } = {},
) {
  return withScope(async (scope) => {
    const machine = Machine.acquire(threads)
    scope.defer(() => machine.release())
    await machine.pool.startWorkers(threads)
    const context = new SetupContext(machine, scope, { field: A.field, pacer: new Pacer() }, residentBytes)
    const inverseD = new Float64Array(context.width * A.rows)
    const setup = setupKernels({ write: (values, y) => y.set(values) }, context)
    const fine = setup.take(A, 1, hermitian)
    const measured = await setup.measureRows(scope, fine, 0.04)
    await setup.fill(measured, 'inverse diagonal', inverseD)
    const aggregation = await setup.aggregate(scope, measured, candidatesOf(A.rows, A.field, nodeSize, vectors), 0.04)
    const prolongator = (adjoint) =>
      omega
        ? setup.prolongator(scope, measured, aggregation, { omega, adjoint }, 4 * A.colIdx.length)
        : setup.tentative(scope, fine, aggregation)
    const P = await prolongator(false)
    const R = await setup.adjoint(scope, hermitian ? P : await prolongator(true))
    const { width, B } = aggregation
    const coarse = await setup.galerkin(scope, R, fine, P, width, budget)
    const values = B ? context.values(B, width * A.rows).slice() : new Float64Array(A.rows).fill(1)
    return (
      coarse && {
        ...{ P: copyOf(P.host), R: copyOf(R.host), coarse: copyOf(coarse.host), inverseD },
        candidates: { width, values },
        next: setup.coarseCandidates(aggregation),
      }
    )
  })
}

const PROBLEMS = {
  'weak connections': async () => ({ A: await diffusion([40, 40, 40], (_, axis) => (axis === 2 ? 1e-2 : 1)) }),
  'no band': async () => ({ A: await shuffled(await readMatrix('poisson3d:40')) }),
  convection: async () => ({ A: await readMatrix('convdiff3d:44'), hermitian: false }),
  'complex values': async () => {
    const { A, smooth } = withPhases(await readMatrix('poisson2d:240'))
    return { A, vectors: [{ field: 'complex', values: smooth }] }
  },
  'rigid-body modes': async () => {
    const A = await readMatrix('elasticity3d:13')
    return { A, ...rigidBodyModes(coordinatesOf('elasticity3d:13'), A.rows, 'the nodes') }
  },
}

describe.each(Object.keys(PROBLEMS))('with %s', (name) => {
  it('gives RAP and a P that smooths the candidates, to the same bits on more threads and on the host', async () => {
    const problem = await PROBLEMS[name]()
    const { A } = problem
    const parts = A.field === 'real' ? 1 : 2
    expect([...stripesOf(A)].length).toBeGreaterThan(1)
    const level = await oneLevel(problem, 1)
    const { P, R, coarse, inverseD, candidates, next } = level

    const x = noise(parts * coarse.rows)
    expect(distance(product(coarse, x), product(R, product(A, product(P, x))))).toBeLessThan(1e-13)
    for (const { rowPtr, colIdx } of [P, R, coarse]) {
      const starts = new Set(rowPtr)
      expect(colIdx.every((column, k) => starts.has(k) || colIdx[k - 1] < column)).toBe(true)
    }

    for (let column = 0; column < candidates.width; column++) {
      const of = ({ values, width }) => values.filter((_, at) => Math.floor(at / parts) % width === column)
      const [B, AB] = [of(candidates), product(A, of(candidates))]
      const expected = B.map((value, at) => value - OMEGA * inverseD[at - (at % parts)] * AB[at])
      expect(distance(product(P, of(next)), expected)).toBeLessThan(1e-11)
    }

    for (const other of [
      await oneLevel(problem, 2),
      await oneLevel(problem, 5),
      await oneLevel(problem, 3, { residentBytes: 0 }),
    ]) {
      for (const matrix of ['P', 'R', 'coarse'])
        expect(bytesOf(other[matrix]).equals(bytesOf(level[matrix]))).toBe(true)
    }
  })

  it('gives RAP and a P with orthonormal columns when nothing is smoothed', async () => {
    const problem = await PROBLEMS[name]()
    const { P, R, coarse } = await oneLevel(problem, 2, { omega: 0 })
    const x = noise((P.field === 'real' ? 1 : 2) * coarse.rows)
    expect(distance(product(coarse, x), product(R, product(problem.A, product(P, x))))).toBeLessThan(1e-13)
    expect(distance(product(R, product(P, x)), x)).toBeLessThan(1e-9)
  })
})

it('gives up on a coarse matrix that is one entry over its budget', async () => {
  const A = await readMatrix('poisson3d:12')
  const entries = (await oneLevel({ A }, 1)).coarse.colIdx.length
  expect(await oneLevel({ A }, 1, { budget: entries })).toBeDefined()
  expect(await oneLevel({ A }, 1, { budget: entries - 1 })).toBeUndefined()
})

it('takes rigid motions to be null vectors of an elastic body, away from its clamp', async () => {
  const A = await readMatrix('elasticity3d:3')
  const { vectors } = rigidBodyModes(coordinatesOf('elasticity3d:3'), A.rows, 'the nodes')
  expect(vectors).toHaveLength(6)
  for (const { values } of vectors) expect(largest(product(A, values).subarray(3 * 16))).toBeLessThan(1e-14)
})

it.each([
  [2, 2, 3],
  [3, 2, 3],
  [3, 1, 1],
  [3, 4, 7],
  [3, 6, 6],
])('gives %i axes and %i unknowns a node %i modes', (axes, nodeSize, modes) => {
  const positions = Array.from({ length: axes }, () => ({ field: 'real', values: noise(5) }))
  expect(rigidBodyModes(positions, 5 * nodeSize, 'the nodes')).toMatchObject({ nodeSize, vectors: { length: modes } })
})
