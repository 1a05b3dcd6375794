import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { kernelsIn, PartCompiler, splitSource } from '../../src/backends/gpu/cuda-parts.js'
import { directSource } from '../../src/backends/gpu/direct/source.js'
import { installedNvrtcs, targetFor } from '../../src/backends/gpu/nvrtc.js'
import { setupSource } from '../../src/backends/gpu/setup/source.js'
import { kernelSource } from '../../src/backends/gpu/source.js'
import { VALUE_TYPES } from '../../src/backends/handles.js'
import { scratch } from '../formats/helpers.js'

const { pathOf } = scratch()
const [nvrtc] = installedNvrtcs(13)

it.runIf(process.env.KRYLOV_NVRTC)('finds NVRTC where KRYLOV_NVRTC says', () => expect(nvrtc).toBeDefined())

/** Compiles a source's parts, and checks that each of its kernels is in exactly one. */
async function expectKernels(source, ...some) {
  const binaries = await Promise.all(splitSource(source, 5).map((part) => nvrtc.compile(part, 'sm_75')))
  for (const binary of binaries) expect(binary.toString('latin1', 1, 4)).toBe('ELF')
  const listed = binaries.flatMap(kernelsIn)
  const declared = [...source.matchAll(/^\w*KERNEL (\w+)/gm)].map(([, name]) => name)
  const absent = source.includes('#define SINGLE 1') ? ['exact_residual', 'exact_long_rows'] : []
  for (const kernel of [...some, ...declared].filter((name) => !absent.includes(name))) {
    expect(listed.filter((each) => each === kernel).length, kernel).toBe(1)
  }
}

describe.skipIf(!nvrtc)('NVRTC', () => {
  it.concurrent.each(Object.keys(VALUE_TYPES))('compiles the %s kernels with no GPU', async (type) => {
    await expectKernels(kernelSource(type), 'dot_columns', 'run_program', 'sweep_short_rows')
  })

  it.concurrent.each([
    ['f32', 2],
    ['f64', 3],
    ['c64', 7],
    ['c128', 16],
  ])('compiles the %s kernels for blocks of %i', async (type, blockSize) => {
    await expectKernels(kernelSource(type, blockSize), 'multiply_blocks')
  })

  it.concurrent.each(Object.keys(VALUE_TYPES))('compiles the %s kernels of the complete factor', async (type) => {
    await expectKernels(directSource(type), 'update_tiles')
  })

  it.concurrent.each(['f64', 'c128'])("compiles the %s kernels of multigrid's set-up", async (type) => {
    await expectKernels(setupSource(type), 'unite_in_tables')
  })

  it('makes PTX for a card that is newer than it', async () => {
    const { architecture, capability } = targetFor(990, [nvrtc])
    const parts = splitSource(directSource('f64')).map((part) => nvrtc.compile(part, architecture))
    const text = (await Promise.all(parts)).find((each) => kernelsIn(each).includes('update_tiles')).toString()
    expect(capability).toBeGreaterThanOrEqual(90)
    expect(text).toMatch(new RegExp(`\\.target sm_${capability}\\b.*\\.entry update_tiles.*\0$`, 's'))
  })

  it('gives the same parts from the cache, without compiling', async () => {
    vi.stubEnv('KRYLOV_CACHE', pathOf('cache'))
    onTestFinished(() => vi.unstubAllEnvs())
    const source = setupSource('f64')
    const meanwhile = vi.fn()
    const compiled = await new PartCompiler({ nvrtc, architecture: 'sm_75' }).partsOf(source, meanwhile)
    const unable = new PartCompiler({ nvrtc: { version: nvrtc.version }, architecture: 'sm_75' })
    const cached = await unable.partsOf(source, meanwhile)
    expect(meanwhile).toHaveBeenCalledOnce()
    expect(cached).toEqual(compiled)
    expect(cached.find(({ kernels }) => kernels.includes('bind_nodes')).binary.toString('latin1', 1, 4)).toBe('ELF')
  })

  it("passes on the compiler's complaint", () =>
    expect(nvrtc.compile('int x = undeclared;', 'sm_75')).rejects.toMatchObject({
      code: 'backend-failed',
      message: expect.stringContaining('undeclared'),
    }))
})
