// What a prepared system works out only once.
import { afterEach, expect, it, vi } from 'vitest'
import { prepare, readMatrix, solve } from '../../src/index.js'
import { PRECONDITIONERS } from '../../src/preconditioners/index.js'
import { ORDERINGS } from '../../src/sparse/orderings/index.js'
import { expandRows } from '../../src/sparse/transforms.js'
import { describeEachBackend } from '../backends/targets.js'
import { axpby, fromCsr, fromValues, multiply, norm, number, toValues } from '../reference.js'
import { randomSource } from '../samples.js'

afterEach(() => vi.restoreAllMocks())

const A = await readMatrix('poisson2d:20')
/** The same pattern, with more on the diagonal. */
const stiffer = { ...A, values: A.values.map((value) => (value > 0 ? 1.5 * value : value)) }

/** Counts the orderings, analyses and factorizations that a kind of preconditioner makes from now on. */
function watch(precond) {
  const counts = { orderings: 0, analyses: 0, factors: 0 }
  const counted =
    (key, work) =>
    (...operands) => {
      counts[key]++
      return work(...operands)
    }
  const [{ amd }, { analyse }] = [ORDERINGS, PRECONDITIONERS[precond]]
  vi.spyOn(ORDERINGS, 'amd').mockImplementation(counted('orderings', amd))
  vi.spyOn(PRECONDITIONERS[precond], 'analyse').mockImplementation(
    counted('analyses', async (...operands) => {
      const plan = await analyse(...operands)
      return { ...plan, factor: counted('factors', plan.factor) }
    }),
  )
  return counts
}

describeEachBackend((hardware) => {
  it.each(['ic0', 'ilu0', 'iluk'])('new values keep the ordering and the analysis of %s', async (precond) => {
    const options = { ...hardware, solver: 'gmres', precond, reorder: 'amd' }
    const counts = watch(precond)
    const system = await prepare(A, options)
    await system.solve()
    await system.update(stiffer.values)
    const { x } = await system.solve()
    system.dispose()
    expect(counts).toEqual({ orderings: 1, analyses: 1, factors: 2 })
    expect(x).toEqual((await solve(stiffer, undefined, options)).x)
  })

  it.each(['ilut', 'amg'])('new values keep the ordering of %s, and give what a new system would', async (precond) => {
    const options = { ...hardware, solver: 'cg', precond, reorder: 'amd' }
    const counts = watch(precond)
    const system = await prepare(A, options)
    await system.update(stiffer.values)
    const { x } = await system.solve()
    system.dispose()
    expect(counts).toMatchObject({ orderings: 1, factors: 2 })
    expect(x).toEqual((await solve(stiffer, undefined, options)).x)
  })

  it.each([
    ['empty a row', (i, j, value) => (i === 7 || j === 7 ? 0 : value)],
    ['break the symmetry', (i, j, value) => (j > i ? 0.5 * value : value)],
    ['turn the sign', (_i, _j, value) => -value],
  ])('values that %s give what a new system would, and so do the old ones again', async (_, change) => {
    const rows = expandRows(A.rowPtr)
    const changed = { ...A, values: A.values.map((value, k) => change(rows[k], A.colIdx[k], value)) }
    for (const method of [
      {},
      { solver: 'gmres', precond: 'ilu0', reorder: 'amd' },
      { solver: 'gmres', precond: 'iluk' },
    ]) {
      const options = { ...hardware, ...method }
      const system = await prepare(A, options)
      for (const matrix of [changed, A]) {
        await system.update(matrix.values)
        const { x, report } = await system.solve()
        const fresh = await prepare(matrix, options)
        expect(report.converged).toBe(true)
        expect(x).toEqual((await fresh.solve()).x)
        fresh.dispose()
      }
      system.dispose()
    }
  })

  it.each(['ic0', 'amg'])('a complex b keeps the real %s', async (precond) => {
    const counts = watch(precond)
    const system = await prepare(A, { ...hardware, solver: 'cg', precond, reorder: 'amd' })
    for (const field of ['real', 'complex', 'real']) {
      const b = randomSource(3, field).vector(A.rows)
      const { x, report } = await system.solve(toValues(b, field))
      expect(report.converged).toBe(true)
      const r = axpby(number(1), b, number(-1), multiply(fromCsr(A), fromValues(x, field)))
      expect(norm(r)).toBeLessThanOrEqual(1e-8 * norm(b))
    }
    system.dispose()
    expect(counts).toEqual({ orderings: 1, analyses: 1, factors: 1 })
  })
})
