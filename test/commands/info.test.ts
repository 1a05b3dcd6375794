import { describe, expect, it } from 'vitest'
import { casePath, market } from '../formats/helpers.js'
import { samplePath } from '../formats/samples.js'
import { krylov, krylovJson } from './run.js'

describe.concurrent('info', () => {
  it('gives the figures of a file', async () => {
    const { exit, json } = await krylovJson(['info', samplePath('system-problem.mat')])
    expect(exit).toBe(0)
    expect(json).toMatchObject({
      matrix: { rows: 4, cols: 4, nonzeros: 10, field: 'real', symmetry: 'general' },
      format: 'MATLAB 5',
      variable: 'Problem.A',
      vectors: { rhs: 1, solution: 0, guess: 0 },
      rowLength: { min: 2, max: 3 },
      magnitude: { min: 0.1, max: 7 },
      bandwidth: { lower: 3, upper: 2 },
      diagonal: { sign: 'positive', zero: 0, missing: 0, dominant: 4 },
    })
    expect(json.pattern.counts.map((row) => row.join(''))).toEqual(['1100', '1101', '0011', '1011'])
  })

  it('names the method that solve then tries first', async () => {
    const [info, solved] = await Promise.all(
      ['info', 'solve'].map((command) => krylovJson([command, 'elasticity3d:3'])),
    )
    const { solver, precond } = solved.json.attempts[0] ?? solved.json.method
    expect(info.json).toMatchObject({ blockSize: 3, matrix: { symmetry: 'symmetric' } })
    expect(info.json.plan[0]).toMatchObject({ solver, precond })
  })

  it('points out half a matrix', async () => {
    expect((await krylov(['info', casePath('c03_A.mtx')])).stdout).toMatch(/triangular.*--symmetry/)
  })

  it('draws a matrix that is not square, from a pipe', async () => {
    const input = market('matrix coordinate real general', '2 3 3', '1 1 2', '2 1 0', '2 3 -1')
    const { exit, stdout } = await krylov(['info', '-'], { input })
    expect(exit).toBe(0)
    expect(stdout).toMatch(/2 × 3, 3 entries.*1 column.*1 stored zero.*square matrices only.*│██ {4}│\n *│██ {2}██│/s)
  })

  it('describes a matrix with no entries', async () => {
    const result = await krylov(['info', '-'], { input: market('matrix coordinate real general', '3 3 0') })
    expect(result).toMatchObject({ exit: 0, stdout: expect.stringMatching(/0 entries.*3 rows, 3 columns/s) })
  })
})
