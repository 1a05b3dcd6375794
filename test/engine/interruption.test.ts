import { expect, it, vi } from 'vitest'
import { readMatrix, solve } from '../../src/index.js'
import { exactResidual } from '../../src/sparse/distributed/exact-residual.js'

vi.mock('../../src/sparse/distributed/exact-residual.js', { spy: true })

it('an interrupted confirmation keeps x, and starts no exact residual, which could not be cut short', async () => {
  const A = await readMatrix('poisson3d:16')
  const b = new Float64Array(A.rows).fill(1, 0, 10)
  const options = { precond: 'ic0', backend: 'cpu' }
  const whole = await solve(A, b, options)
  expect(whole.report.confirmation.confirmed).toBe(true)

  vi.mocked(exactResidual).mockClear()
  const controller = new AbortController()
  const { x, report } = await solve(A, b, {
    ...options,
    signal: controller.signal,
    onProgress: ({ iteration }) => iteration === whole.report.iterations && controller.abort(),
  })
  expect(report).toMatchObject({ converged: true, warnings: [{ code: 'unconfirmed' }] })
  expect(x).toEqual(whole.x)
  expect(exactResidual).not.toHaveBeenCalled()
})
