import { existsSync, readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { readMatrix } from '../../src/index.js'
import { market, scratch } from '../formats/helpers.js'
import { expectRefusal, krylov, krylovJson } from './run.js'

const { pathOf } = scratch()

it.each([
  ['poisson2d:24', 'poisson.mtx', 'symmetric'],
  ['convdiff3d:7', 'convection.mtx', 'general'],
  ['elasticity3d:2', 'elasticity.mtx', 'symmetric'],
  ['helmholtz2d:20', 'helmholtz.mtx', 'symmetric'],
])('writes %s as it stands in matrices/%s, and loses no bit', async (spec, name, symmetry) => {
  const { exit, json } = await krylovJson(['generate', spec, pathOf(name)])
  const A = await readMatrix(spec)
  expect(exit).toBe(0)
  expect(json).toMatchObject({ output: pathOf(name), matrix: { rows: A.rows, nonzeros: A.colIdx.length, symmetry } })
  expect(await readMatrix(pathOf(name))).toEqual(A)
  expect(readFileSync(pathOf(name), 'utf8')).toBe(
    readFileSync(new URL(`../../matrices/${name}`, import.meta.url), 'utf8'),
  )
})

it('compresses for .gz', async () => {
  const { stdout } = await krylov(['generate', 'poisson27:3', 'A.mtx.gz'], { cwd: pathOf('') })
  expect(stdout).toBe('Wrote A.mtx.gz: 27 rows, 343 entries, real symmetric\n')
  expect(readFileSync(pathOf('A.mtx.gz')).readUInt16BE()).toBe(0x1f8b)
  expect(await readMatrix(pathOf('A.mtx.gz'))).toEqual(await readMatrix('poisson27:3'))
})

it('puts only the matrix on stdout for -', async () => {
  const stdout = market('matrix coordinate real symmetric', '% krylov generate poisson3d:1', '1 1 1', '1 1 6')
  expect(await krylov(['generate', 'poisson3d:1', '-'])).toMatchObject({ exit: 0, stdout })
})

it.concurrent.each([
  ['laplace:3', 'never.mtx', 'bad-option', /Choose from poisson2d:N/],
  ['poisson2d:0', 'never.mtx', 'bad-option', /at least 1/],
  ['poisson3d:100000', 'never.mtx', 'too-large', /limit/],
  ['poisson2d:3', 'never.xlsx', 'bad-output', /\.mtx, \.npy, .*\.gz/],
  ['poisson2d:3', '-', 'bad-option', /--json needs stdout/],
])('refuses %s %s', async (spec, output, code, message) => {
  await expectRefusal(['generate', spec, output], 2, code, message, { cwd: pathOf('') })
  expect(existsSync(pathOf(output))).toBe(false)
})
