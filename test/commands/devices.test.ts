import { expect, it } from 'vitest'
import { scratch } from '../formats/helpers.js'
import { krylov, krylovJson } from './run.js'

const { pathOf } = scratch()

it('lists as usable the devices that solve, and no others', async () => {
  const { exit, json } = await krylovJson(['devices'])
  expect([exit, json.schemaVersion]).toEqual([0, 1])
  expect(json.devices.map(({ backend }) => backend)).toEqual(expect.arrayContaining(['cpu', 'cuda', 'opencl']))
  for (const { backend, index = 0, usable, name } of json.devices) {
    const result = await krylovJson(['solve', 'poisson2d:4', '--backend', backend, '--device', index])
    expect(result).toMatchObject(usable ? { exit: 0, json: { method: { backend, device: name } } } : { exit: 3 })
  }
})

it('says why a backend is not usable, and how to get it', async () => {
  const env = { KRYLOV_NVRTC: pathOf('absent.so'), OCL_ICD_VENDORS: pathOf(''), OCL_ICD_FILENAMES: '' }
  const { exit, stdout } = await krylov(['devices'], { env })
  expect(exit).toBe(0)
  expect(stdout).toMatch(/^cpu 0 +.+\(cpu, [\d.]+ .B\)$/m)
  expect(stdout).toMatch(/^cuda .*Not usable\. .+ Install /m)
  expect(stdout).toMatch(/^opencl .*Not usable\. .+ Install /m)
})
