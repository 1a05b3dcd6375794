import { expect, it } from 'vitest'
import { folderWith } from './folder.js'
import { expectRefusal, krylov, krylovJson } from './run.js'

const AMG = ['--solver', 'cg', '--precond', 'amg', '--backend', 'cpu']

it('solves with the coordinates that it generated, in either orientation', async () => {
  const { cwd, read, write } = folderWith()
  const { stdout } = await krylov(['generate', 'elasticity3d:6', 'A.mtx', '--coordinates', 'Nodes.txt'], { cwd })
  expect(stdout).toContain('Wrote Nodes.txt')
  const points = read('Nodes.txt')
    .match(/^[^#].*/gm)
    .map((line) => line.split(' ').map(Number))
  expect([points.length, points[0], points.at(-1)]).toEqual([294, [0, 0, 1 / 6], [1, 1, 1]])
  write('axes.csv', [0, 1, 2].map((axis) => `${points.map((point) => point[axis])}\n`).join(''))

  const solveWith = (file) => ['solve', 'A.mtx', ...AMG, '--coordinates', file]
  const { exit, json } = await krylovJson(solveWith('Nodes.txt'), { cwd })
  expect(exit).toBe(0)
  const [, { rows }] = json.multigrid.levels
  expect(rows % 6).toBe(0)
  const summary = (await krylov(solveWith('axes.csv'), { cwd })).stdout
  expect(summary).toContain(`882 > ${rows} rows, operator complexity ${json.multigrid.operatorComplexity.toFixed(2)}`)
  expect(summary).toContain(`Converged in ${json.iterations} iterations`)
})

it('takes two columns of text for two near-null vectors', async () => {
  const { cwd } = folderWith({ 'B.txt': Array.from({ length: 900 }, (_, row) => `1 ${row % 30}\n`).join('') })
  const coarseRows = async (...flags) =>
    (await krylovJson(['solve', 'poisson2d:30', ...AMG, ...flags], { cwd })).json.multigrid.levels[1].rows
  expect(await coarseRows('--near-null-space', 'B.txt')).toBe(2 * (await coarseRows()))
})

it('refuses a table that is no list of positions, and one file for two outputs', async () => {
  const { cwd } = folderWith({ 'wide.txt': '1 2 3 4\n'.repeat(4) })
  const solving = ['solve', 'poisson2d:2', ...AMG, '--coordinates', 'wide.txt']
  await expectRefusal(solving, 2, 'bad-vector', /wide.txt is 4 × 4/, { cwd })
  const generating = ['generate', 'poisson2d:2', 'A.mtx', '--coordinates', 'A.mtx']
  await expectRefusal(generating, 2, 'bad-output', /OUT and --coordinates cannot both be A.mtx/, { cwd })
})

it.each(['--coordinates', '--near-null-space'])('does not write x over the file of %s', async (flag) => {
  const { cwd, read } = folderWith({ 'given.txt': '1\n2\n3\n4\n' })
  const { exit, json } = await krylovJson(['solve', 'poisson2d:2', ...AMG, flag, 'given.txt', '-o', 'given.txt'], {
    cwd,
  })
  expect([exit, json.error.code, read('given.txt')]).toEqual([2, 'bad-output', '1\n2\n3\n4\n'])
})
