// What the cpu backend's threads share in set-up must come out as it does on one.
import { describe, expect, it } from 'vitest'
import { CpuBackend } from '../../src/backends/cpu/backend.js'
import { SetupContext } from '../../src/backends/cpu/setup/context.js'
import { setupKernels } from '../../src/backends/cpu/setup/index.js'
import { readMatrix, solve } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { withScope } from '../../src/runtime/scope.js'
import { locate } from '../../src/sparse/search.js'
import { laplacianOf, matrixOf, noise } from '../preconditioners/amg/problems.js'
import { randomSource } from '../samples.js'

const pacer = new Pacer()

function onThreads(threads, work) {
  return withScope(async (scope) => {
    const backend = new CpuBackend('cpu', threads)
    scope.defer(() => backend.close())
    await backend.machine.pool.startWorkers(threads)
    return work(backend, scope)
  })
}

function aggregatesOf(A, threads) {
  return onThreads(threads, async (backend, scope) => {
    const setup = await backend.setup(scope, { field: 'real', threads, pacer })
    const measured = await setup.measureRows(scope, setup.take(A, 1, false), 0.03)
    const { count, aggregates } = await setup.aggregate(scope, measured, { nodeSize: 1, width: 1 }, 0.03)
    return { count, labels: backend.machine.heap.integers(aggregates, A.rows).slice() }
  })
}

const NODES = 40_000

function oneWayLinks(links) {
  const random = randomSource(5, 'real')
  return matrixOf(NODES, (add) => {
    for (let node = 0; node < NODES; node++) {
      add(node, node, links)
      for (let link = 0; link < links; link++)
        add(node, (node + 1 + random.below(40) + (link % 2) * (NODES - 41)) % NODES, -1)
    }
  })
}

it.each([
  ['a grid', () => readMatrix('poisson3d:34')],
  ['a few one-way links', () => oneWayLinks(6)],
  ['many one-way links', () => oneWayLinks(12)],
  [
    'hubs that share all their neighbours',
    () =>
      laplacianOf(NODES, (link) => {
        for (let node = 3; node < NODES; node++) for (const hub of [0, 1, 2]) link(hub, node)
      }),
  ],
])('makes the same few aggregates of %s on 1, 2 and 5 threads', async (_, make) => {
  const A = await make()
  const { count, labels } = await aggregatesOf(A, 1)
  expect(count).toBeLessThan(A.rows / 4)
  expect(new Set(labels).size).toBe(count)
  expect(labels.every((label) => label >= 0 && label < count)).toBe(true)
  for (const threads of [2, 5]) {
    expect((await aggregatesOf(A, threads)).labels.every((label, row) => label === labels[row])).toBe(true)
  }
})

it('transposes in several passes a matrix that stays on the host', async () => {
  const A = await readMatrix('convdiff3d:106')
  await onThreads(2, async (backend, scope) => {
    const setup = setupKernels(backend, new SetupContext(backend.machine, scope, { field: 'real', pacer }, 0))
    const { host } = await setup.adjoint(scope, setup.take(A, 1, false))
    // The stencil's −1 and −2 change places.
    expect(host.rowPtr.every((start, row) => start === A.rowPtr[row])).toBe(true)
    expect(host.colIdx.every((column, k) => column === A.colIdx[k])).toBe(true)
    expect(host.values.every((value, k) => value === (A.values[k] > 0 ? A.values[k] : -3 - A.values[k]))).toBe(true)
  })
})

describe('a matrix that is large enough to be copied for the workers', async () => {
  const A = await readMatrix('poisson3d:54')
  const row = 100_000
  const changed = (value, shift = 0, end = 1) => {
    const [colIdx, values] = [A.colIdx.slice(), A.values.slice()]
    const k = end ? A.rowPtr[row + 1] - 1 : A.rowPtr[row]
    values[locate(A, colIdx[k], row)] = shift ? 0 : A.values[k]
    values[k] = value
    colIdx[k] += shift
    return { ...A, colIdx, values }
  }

  it.each([
    ['symmetric', () => A, { kind: 'symmetric', paired: true, exact: true }],
    ['symmetric up to rounding', () => changed(-1 - 1e-15), { kind: 'symmetric', paired: true, exact: false }],
    ['not symmetric', () => changed(-7), { kind: 'general' }],
    ['without the image of a zero', () => changed(0, 1), { kind: 'symmetric', paired: false, exact: false }],
    ['without the image of an upper entry', () => changed(1, 1), { kind: 'general' }],
    ['without the image of a lower entry', () => changed(1, -1, 0), { kind: 'general' }],
  ])('is inspected as on one thread if it is %s', async (_, make, symmetry) => {
    const host = make()
    const inspect = async (backend, scope) => {
      const [rowMax, diagonal] = [0, 1].map(() => backend.vector(scope, { length: A.rows, type: 'f64' }))
      return backend.inspect(await backend.stage(scope, host, pacer), { rowMax, diagonal }, pacer)
    }
    const shared = await onThreads(5, inspect)
    expect(shared.symmetry).toMatchObject(symmetry)
    expect(shared).toEqual(await onThreads(1, inspect))
  })

  it.each(['ic0', 'ilu0'])('names the first of two bad pivots in different lanes of %s', async (kind) => {
    const values = A.values.slice()
    const rows = [54 ** 2 * 21 - 9, 54 ** 2 * 21 + 9]
    for (const bad of rows) values.fill(0, A.rowPtr[bad], A.rowPtr[bad + 1])
    const badRow = await onThreads(5, async (backend, scope) => {
      const source = { staged: await backend.stage(scope, { ...A, values }, pacer), scale: 1, hermitian: false }
      const factor = await backend.analyse(scope, source, kind, 'f64', pacer)
      expect(factor.lanes).toBe(5)
      return backend.factorize(source, 0, factor, pacer)
    })
    expect(badRow).toBe(rows[0])
  })

  it.each([
    ['amg', 1],
    ['ic0', 1],
    ['ic0', 3],
    ['ilu0', 1],
    ['jacobi', 3],
  ])('takes the same steps with %s in blocks of %i', async (precond, blockSize) => {
    const options = { solver: 'cg', precond, blockSize, backend: 'cpu', maxIter: 5 }
    const one = await solve(A, noise(A.rows), { ...options, threads: 1 })
    const five = await solve(A, noise(A.rows), { ...options, threads: 5 })
    expect(five.report.multigrid).toEqual(one.report.multigrid)
    expect(five.x.every((value, at) => Math.abs(value - one.x[at]) < 1e-10)).toBe(true)
  })
})
