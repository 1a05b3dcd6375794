import { expect, it } from 'vitest'
import { readMatrix, solve } from '../../src/index.js'

it('refuses a system too large for the backend with what it needs and what to use, and then solves on', async () => {
  const A = await readMatrix('poisson2d:750')
  const options = { backend: 'cpu', solver: 'gmres', precond: 'jacobi', maxIter: 1 }
  await expect(solve(A, undefined, { ...options, restart: 1000 })).rejects.toMatchObject({
    code: 'out-of-memory',
    message:
      'The cpu backend holds only 4 GiB. The system needs about 92.2 MB and 4.5 GB more for the basis of gmres. ' +
      'Use a smaller --restart, a GPU backend, or several ranks under mpiexec.',
  })
  expect((await solve(A, undefined, options)).report.iterations).toBe(1)
})
