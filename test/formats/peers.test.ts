import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { writeMatrixFile, writeVectorFile } from '../../src/formats/index.js'
import { generate } from '../../src/gallery/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { scratch } from './helpers.js'

/** A Python that has SciPy, and petsc4py for real doubles. */
const { PYTHON } = process.env
const SCRIPT = fileURLToPath(new URL('peers/read-back.py', import.meta.url))
const { pathOf } = scratch()

const hex = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString('hex')
const anyDouble = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0)
const doubles = (count) => Float64Array.from(fc.sample(anyDouble, { numRuns: count, seed: 7 }))

async function expectReadBack(kind, field, write, arrays) {
  const endings = ['mtx', 'mtx.gz', 'npz', 'npy', 'txt', 'csv', ...(field === 'real' ? ['petsc'] : [])]
  const paths = endings.map((ending) => pathOf(`${kind}.${ending}`))
  for (const path of paths) await write(path)
  const found = JSON.parse(execFileSync(PYTHON, [SCRIPT, kind, ...paths], { encoding: 'utf8' }))
  expect(found).toEqual(Object.fromEntries(paths.map((path) => [path, arrays.map(hex)])))
}

describe.skipIf(!PYTHON).each(['real', 'complex'])('SciPy and PETSc get the same %s bits', (field) => {
  it('from a matrix', async () => {
    const pattern = await generate('convdiff3d:4', new Pacer())
    const matrix = { ...pattern, field, values: doubles(pattern.values.length * (field === 'real' ? 1 : 2)) }
    const rhs = [{ field, values: matrix.values.subarray(0, matrix.rows * (field === 'real' ? 1 : 2)) }]
    const { rowPtr, colIdx, values } = matrix
    await expectReadBack('matrix', field, (path) => writeMatrixFile(path, matrix, { rhs }), [rowPtr, colIdx, values])
  })

  it('from a vector', async () => {
    const values = Float64Array.of(0, 1, Number.MIN_VALUE, Number.MAX_VALUE, ...doubles(500))
    await expectReadBack('vector', field, (path) => writeVectorFile(path, { field, values }), [values])
  })
})
