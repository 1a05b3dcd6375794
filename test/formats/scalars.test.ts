import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { pack } from '../../src/formats/binary/pack.js'
import { readFile, writeMatrixFile } from '../../src/formats/index.js'
import { generate } from '../../src/gallery/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { inField } from '../../src/sparse/values.js'
import { asPetsc, blockEntries } from './halves.js'
import { readMatrixFile, readVector, scratch } from './helpers.js'

const { fileOf, pathOf } = scratch()
const made = (spec) => generate(spec, new Pacer())
const vector = (values, type, length = values.length) => pack('big', ['i4', 1211214, length], [type, ...values])
const listOf = (length, valueAt) => Array.from({ length }, (_, at) => valueAt(at))
const turned = (matrix) => {
  const { values } = inField(matrix, 'complex')
  return { ...matrix, field: 'complex', values: values.map((part, at) => (at % 2 ? values[at - 1] / 3 : part)) }
}

const REAL = await Promise.all(['poisson2d:3', 'convdiff3d:3', 'elasticity3d:2'].map(made))
const MATRICES = [...REAL, ...REAL.map(turned), inField(REAL[1], 'complex'), await made('helmholtz2d:4')]

describe.each(['petsc', 'csr'])('a matrix in .%s', (ending) => {
  it.each(MATRICES)('is read whole, and refused wherever its values are cut, in case %#', async (matrix) => {
    await writeMatrixFile(pathOf(`A.${ending}`), matrix)
    const bytes = readFileSync(pathOf(`A.${ending}`))
    expect((await readMatrixFile(fileOf(bytes))).values).toEqual(matrix.values)
    for (const eighths of [1, 2, 3, 4, 5, 6, 7, 8]) {
      const cut = bytes.subarray(0, -eighths * matrix.values.length)
      await expect(readMatrixFile(fileOf(cut))).rejects.toThrow(/cut off|ends inside|the file has/)
    }
  })
})

describe.each([
  ['ones', listOf(8, () => 1)],
  ['tenths', listOf(8, (at) => (at + 1) / 10)],
  ['large values', listOf(200, (at) => 1e9 * Math.sin(at + 1))],
  ['small values', listOf(200, (at) => 1e-9 * Math.sin(at + 1))],
  ['a few loads', listOf(30, (at) => (at % 7 === 2 ? 9.81 : 0))],
])('a PETSc vector of %s', (_, values) => {
  it('is read from doubles and from singles', async () => {
    expect([...(await readVector(fileOf(vector(values, 'f8')), values.length)).values]).toEqual(values)
    expect([...(await readVector(fileOf(vector(values, 'f4')), values.length)).values]).toEqual(values.map(Math.fround))
  })

  it('is refused when cut in half', async () => {
    const path = fileOf(vector(values, 'f8').subarray(0, -4 * values.length))
    await expect(readVector(path, values.length)).rejects.toThrow(/cut off.*--scalar single/)
    await expect(readVector(path, values.length, { scalar: 'double' })).rejects.toThrow('cut off')
  })
})

it('tells imaginary parts of zero from the zeros that pad blocks', async () => {
  const entries = blockEntries(2, 10).map(([i, j], at) => [i, j, (i + j) % 2 ? 0 : Math.sin(at + 1)])
  expect((await readMatrixFile(fileOf(asPetsc(entries)))).field).toBe('real')
  const damped = asPetsc(blockEntries(1, 30).map(([i, j], at) => [i, j, Math.sin(at + 1), Number(at === 3)]))
  await expect(readMatrixFile(fileOf(damped.subarray(0, -8 * 88)))).rejects.toThrow('cut off')
})

it('reads a matrix of singles', async () => {
  const entries = blockEntries(3, 4)
  const { values } = await readMatrixFile(fileOf(asPetsc(entries, 'f4')))
  expect([...values]).toEqual(entries.map(([, , value]) => Math.fround(value)))
})

it.each([
  ['single', 'f4', 'real', [1, 0, 2, 0, 3, 0]],
  ['double', 'f8', 'real', [1, 0, 2, 0, 3, 0]],
  ['complex-single', 'f4', 'complex', listOf(20, (at) => at + 0.5)],
])('settles a doubt with --scalar %s', async (scalar, type, field, values) => {
  const path = fileOf(vector(values, type, values.length / (field === 'real' ? 1 : 2)))
  await expect(readFile(path, { wants: 'either' })).rejects.toThrow(`--scalar ${scalar}`)
  const { main } = await readFile(path, { wants: 'either', scalar })
  expect([main.field, [...main.values]]).toEqual([field, values])
})
