// A preconditioner that contains others, written here and added to the table as any new one would be.
import { expect, it } from 'vitest'
import { operatorOn } from '../../src/operators/operator.js'
import { selection } from '../../src/operators/permutation.js'
import { PRECONDITIONERS } from '../../src/preconditioners/index.js'
import { describeEachBackend } from '../backends/targets.js'
import { axpby, fromCsr, fromValues, multiply, norm, number, toCsr, toValues } from '../reference.js'
import { randomSource } from '../samples.js'

/** Of the even unknowns and of the odd. */
let recipes = []

const placesOf = (A, field) => Int32Array.from({ length: A.host.rows / 2 }, (_, at) => 2 * at + field)
const blockOf = (A, field) =>
  A.derive(`field ${field}`, async () => {
    const own = (row) => new Map([...row].filter(([j]) => j % 2 === field).map(([j, entry]) => [j >> 1, entry]))
    const rows = fromCsr(A.host).filter((_, i) => i % 2 === field)
    return { host: toCsr(rows.map(own), A.host.field) }
  })

/** M = diag(M₀, M₁), where each is any preconditioner of one field's own block. */
PRECONDITIONERS.split = {
  async analyse(analysed, { definite }, context) {
    const plans = []
    for (const [field, recipe] of recipes.entries()) {
      plans.push(await context.analyse(await blockOf(analysed, field), { ...recipe, definite }))
    }
    const total = (key) => plans.reduce((sum, { cost }) => sum + cost[key], 0)
    return {
      cost: { bytes: total('bytes'), setup: total('setup'), step: total('step') },
      dependsOnValues: plans.some((plan) => plan.dependsOnValues),
      async factor(A, context) {
        const { backend, scope } = context
        const parts = []
        for (const [field, plan] of plans.entries()) {
          const block = await blockOf(A, field)
          const factored = await plan.factor(block, context)
          if (!factored.ok) return factored
          const everywhere = Int32Array.from({ length: A.host.rows }, (_, i) => i >> 1)
          const mask = Float64Array.from(everywhere, (_, i) => Number(i % 2 === field))
          const restrict = await selection(A.space, placesOf(A, field), context)
          const extend = await selection(block.space, everywhere, context, mask)
          const [r, z] = [0, 1].map(() => backend.vector(scope, block.space))
          parts.push((x, y) => {
            restrict.apply(x, r)
            factored.M.apply(r, z)
            extend.apply(z, y)
          })
        }
        const odd = backend.vector(scope, A.space)
        const M = operatorOn(A.space, (r, z) => {
          parts[0](r, z)
          parts[1](r, odd)
          backend.axpby(1, odd, 1, z)
        })
        return { ok: true, M, facts: {} }
      },
    }
  },
}

// The options take their choices from the table when they are first imported.
const { prepare, readMatrix, solve } = await import('../../src/index.js')

const grid = fromCsr(await readMatrix('poisson2d:40'))
/** Two fields on one grid, one `ratio` times the other, joined node by node. */
const twoFields = (ratio, coupling) =>
  grid.flatMap((row, i) =>
    [1, ratio].map((size, field) => {
      const own = [...row].map(([j, { re }]) => [2 * j + field, number(size * re)])
      const joint = coupling ? [[2 * i + 1 - field, number(coupling)]] : []
      return new Map([...own, ...joint].sort(([a], [b]) => a - b))
    }),
  )
const b = randomSource(5, 'real').vector(2 * grid.length)
const relativeResidual = (A, x) => norm(axpby(number(1), b, number(-1), multiply(A, fromValues(x, 'real')))) / norm(b)

describeEachBackend((hardware) => {
  const options = { ...hardware, solver: 'cg', precond: 'split' }

  it('is exact if the fields are apart and its children are complete factors', async () => {
    const complete = { precond: 'ilut', parameters: { dropTol: 0, fillFactor: 1000 } }
    recipes = [complete, { ...complete, reorder: 'amd', scale: 'ruiz' }]
    const A = twoFields(7, 0)
    const { x, report } = await solve(toCsr(A, 'real'), toValues(b, 'real'), { ...options, rtol: 1e-3 })
    expect(report).toMatchObject({ converged: true, iterations: 1, method: { precond: 'split' } })
    expect(relativeResidual(A, x)).toBeLessThan(1e-3)
  })

  it('holds multigrid beside a reordered factor, through new values too', async () => {
    recipes = [{ precond: 'amg' }, { precond: 'ic0', reorder: 'rcm' }]
    const [first, second] = [twoFields(7, 0.01), twoFields(3, 0.005)]
    const system = await prepare(toCsr(first, 'real'), options)
    for (const A of [first, second]) {
      if (A === second) await system.update(toCsr(A, 'real').values)
      const { x, report } = await system.solve(toValues(b, 'real'))
      const plain = await solve(toCsr(A, 'real'), toValues(b, 'real'), { ...options, precond: 'jacobi' })
      expect(relativeResidual(A, x)).toBeLessThanOrEqual(1e-8)
      expect(report.iterations).toBeLessThan(plain.report.iterations / 2)
    }
    system.dispose()
  })
})
