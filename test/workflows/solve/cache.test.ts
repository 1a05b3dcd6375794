import { afterEach, expect, test, vi } from 'vitest'
import { PreparedSystem } from '../../../src/engine/prepared-system.js'
import { settingsOf } from '../../../src/options/command-line.js'
import { SolveCache } from '../../../src/workflows/solve/cache.js'
import { solveFiles, solveFilesIn } from '../../../src/workflows/solve/run.js'
import { folderWith, INDEFINITE } from '../../commands/folder.js'

afterEach(() => vi.restoreAllMocks())

const timeless = ({ seconds: _, ...report }) => report

test('solves in a row share the matrix and its set-up as far as their options allow', async () => {
  const opened = vi.spyOn(PreparedSystem, 'open')
  const cache = new SolveCache()
  const matrices = new Set()
  const counts = []
  for (const given of [{}, { rtol: 1e-3 }, { precond: 'jacobi' }, { precond: 'jacobi', transpose: 'plain' }]) {
    await solveFilesIn(cache, { matrix: 'poisson2d:5' }, settingsOf(given), {
      onSetup: (loaded) => matrices.add(loaded),
    })
    counts.push([matrices.size, opened.mock.calls.length])
  }
  cache.clear()
  expect(counts.join(' ')).toBe('1,1 1,1 1,2 2,3')
})

test('a result does not depend on the solves before it', async () => {
  const { path } = folderWith({ 'a.mtx': INDEFINITE })
  const jobs = ['k', 'k + i', '1', 'k'].map((rhsExpr) => ({ matrix: path('a.mtx'), rhsExpr }))
  const settings = settingsOf({ precond: 'none' })
  const cache = new SolveCache()
  const solvers = []
  for (const files of jobs) {
    const shared = await solveFilesIn(cache, files, settings, {})
    expect(timeless(shared)).toEqual(timeless(await solveFiles(files, settings, {})))
    solvers.push(shared.method.solver)
  }
  cache.clear()
  expect(solvers).toEqual(['gmres', 'gmres', 'cg', 'gmres'])
})
