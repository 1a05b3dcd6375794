import { describe, expect, it, vi } from 'vitest'
import { readMatrix } from '../../src/api/solve.js'
import { planKernels } from '../../src/auto/devices.js'
import { surveyCpu } from '../../src/backends/cpu/survey.js'
import { resolveOptions } from '../../src/options/schema.js'
import { Pacer } from '../../src/runtime/pacer.js'

const [small, mesh] = await Promise.all(['poisson3d:40', 'poisson3d:64'].map((spec) => readMatrix(spec)))

it.each([
  ['poisson3d:6', {}, { type: 'f64', blockSize: 1, sets: ['setup', 'direct'] }],
  ['poisson3d:6', { precond: 'ic0' }, { type: 'f64', blockSize: 1, sets: [] }],
  ['elasticity3d:4', { precond: 'amg' }, { type: 'f64', blockSize: 3, sets: ['setup'] }],
  ['helmholtz2d:6', { precond: 'direct', precision: 'mixed' }, { type: 'c64', blockSize: 1, sets: ['direct'] }],
])('expects %s with %j to need the kernels %j', async (spec, options, expected) => {
  const [matrix, [cpu]] = [await readMatrix(spec), surveyCpu()]
  expect(await planKernels(matrix, cpu, resolveOptions(options), new Pacer())).toEqual(expected)
})

describe('the devices', () => {
  const MATRICES = { small, mesh }
  const none = { reason: 'None.', remedy: 'Get one.' }
  const gpu = (name, more = {}) => ({ name, kind: 'gpu', capacity: 2 ** 34, ...more })
  const pocl = { name: 'pocl', kind: 'cpu' }
  const MACHINES = {
    'no GPU': { cuda: none, opencl: [pocl] },
    NVIDIA: { cuda: [gpu('cuda0'), gpu('cuda1')], opencl: [pocl, gpu('opencl1')] },
    'NVIDIA that has compiled nothing': { cuda: [gpu('cuda0', { isCold: async () => true })], opencl: none },
    'NVIDIA without NVRTC': { cuda: [gpu('cuda0', { obstacle: none })], opencl: [pocl, gpu('opencl1')] },
  }

  /** Loads a module afresh, on a machine that has these devices. */
  function on({ cuda, opencl }, load) {
    vi.resetModules()
    vi.doMock('../../src/backends/gpu/cuda.js', () => ({ surveyCuda: () => cuda }))
    vi.doMock('../../src/backends/gpu/opencl.js', () => ({ surveyOpenCl: () => opencl }))
    return load()
  }

  it.each([
    ['no GPU', 'mesh', {}, 'cpu'],
    ['no GPU', 'small', { backend: 'opencl' }, 'pocl'],
    ['NVIDIA', 'small', {}, 'cpu'],
    ['NVIDIA', 'mesh', {}, 'cuda0 cpu'],
    ['NVIDIA', 'small', { solves: 10 }, 'cuda0 cpu'],
    ['NVIDIA that has compiled nothing', 'mesh', {}, 'cpu'],
    ['NVIDIA that has compiled nothing', 'mesh', { solves: 100 }, 'cuda0 cpu'],
    ['NVIDIA', 'mesh', { backend: 'cpu' }, 'cpu'],
    ['NVIDIA', 'small', { backend: 'opencl' }, 'opencl1'],
    ['NVIDIA', 'small', { device: 1 }, 'cuda1'],
    ['NVIDIA without NVRTC', 'mesh', { precond: 'jacobi' }, 'opencl1 cpu'],
  ])('with %s, for a %s matrix and %j, are %s', async (machine, kind, { solves, ...options }, expected) => {
    const { planDevices } = await on(MACHINES[machine], () => import('../../src/auto/devices.js'))
    const devices = await planDevices(MATRICES[kind], resolveOptions({ threads: 1, ...options }), solves)
    expect(devices.map(({ name }) => (name === surveyCpu()[0].name ? 'cpu' : name)).join(' ')).toBe(expected)
  })

  it('give way to the CPU, with a warning, if they fail to start', async () => {
    const open = () => {
      throw new library.KrylovError('out-of-memory', 'It is full.')
    }
    const library = await on({ cuda: [gpu('cuda0', { open })], opencl: none }, () => import('../../src/index.js'))
    const { report } = await library.solve(mesh, undefined, { rtol: 0.1, threads: 1 })
    expect(report).toMatchObject({ converged: true, method: { backend: 'cpu' } })
    expect(report.warnings).toEqual([{ code: 'gpu-unused', message: 'cuda0 was passed over. It is full.' }])
    await expect(library.solve(mesh, undefined, { backend: 'cuda' })).rejects.toThrow('It is full.')
  })
})
