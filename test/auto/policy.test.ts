import { describe, expect, it, vi } from 'vitest'
import { planMethods } from '../../src/auto/plan.js'
import { Policy } from '../../src/auto/policy.js'
import { resolveOptions } from '../../src/options/schema.js'

const CPU = { kind: 'cpu', threads: 1, ranks: 1, capacity: 2 ** 32, factorRoom: 2 ** 33 }

/** That of a mesh with `side` rows along each axis. */
function mesh(
  side,
  dimensions,
  { perRow = 7, kind = 'diffusion', slack = 0, scattered = false, machine = {}, ...structure } = {},
) {
  const [rows, depth] = [side ** dimensions, dimensions * side]
  return {
    ...{ rows, entries: perRow * rows, field: 'real', symmetry: 'hermitian', diagonal: 'one sign' },
    ...{ weakDiagonal: false, saddle: false, ...structure },
    machine: { ...CPU, ...machine },
    profile: () => ({ depth, width: rows / depth, rows: kind, slack, scattered }),
  }
}

const nameOf = ({ solver, precond }) => `${solver}+${precond}`
const planOf = (situation, options = {}) => planMethods(situation, resolveOptions(options))
const favouriteOf = (...given) => nameOf(planOf(...given).find(({ trial }) => !trial).method)
const policyOf = (situation, options = {}) => new Policy(situation, resolveOptions(options))
const find = ({ candidates }, name) => candidates.find((method) => nameOf(method) === name)

const SADDLE = { perRow: 80, kind: 'other', diagonal: 'gaps', saddle: true }

describe('the plan', () => {
  it.each([
    ['a small mesh', mesh(24, 2), 'cg+ic0'],
    ['a large mesh', mesh(100, 3), 'cg+amg'],
    ['a short time step', mesh(100, 3, { slack: 0.5 }), 'cg+ic0'],
    ['a plate', mesh(200, 2, { perRow: 25, kind: 'other' }), 'cg+direct'],
    ['a saddle point in 2D', mesh(100, 2, { ...SADDLE, perRow: 20 }), 'gmres+direct'],
    ['a saddle point in 3D', mesh(60, 3, SADDLE), 'gmres+schur'],
    ['waves in 3D', mesh(80, 3, { kind: 'other', field: 'complex', symmetry: 'symmetric' }), 'cocg+ilu0'],
  ])('for %s favours what an expert would', (_, situation, expected) => expect(favouriteOf(situation)).toBe(expected))

  it('favours multigrid for a solid once it has coordinates', () => {
    const solid = mesh(60, 3, { perRow: 80, kind: 'smooth' })
    expect(favouriteOf(solid, { coordinates: 'nodes.txt' })).toBe('cg+amg')
  })

  it('has a trial of Jacobi only where its steps cannot be told', () => {
    const firstOn = (kind) => planOf(mesh(kind === 'other' ? 400 : 1000, 2, { kind }))[0].method.precond
    expect([firstOn('other'), firstOn('diffusion')]).toEqual(['jacobi', 'amg'])
  })

  it('renumbers a scattered mesh on a CPU only', () => {
    const orderOn = (kind) =>
      planOf(mesh(100, 3, { scattered: true, machine: { kind } })).find(({ method }) => method.precond === 'amg').method
        .reorder
    expect([orderOn('cpu'), orderOn('cuda')]).toEqual(['rcm', 'none'])
  })

  it('on a GPU favours Jacobi for waves, and tries no sweeps before a complete factor', () => {
    const onGpu = {
      kind: 'other',
      perRow: 15,
      machine: { kind: 'cuda', threads: 16, capacity: 1e11, factorRoom: 1e11 },
    }
    expect(favouriteOf(mesh(57, 3, { ...onGpu, field: 'complex', symmetry: 'symmetric' }))).toBe('cocg+jacobi')

    const policy = policyOf(mesh(850, 2, onGpu))
    const jacobi = policy.next()
    const hopeless = (steps) => ({ steps, forecast: Number.POSITIVE_INFINITY })
    expect([nameOf(jacobi), policy.isTooSlow(jacobi, hopeless(100))]).toEqual(['cg+jacobi', false])
    expect(policy.isTooSlow(jacobi, hopeless(900))).toBe(true)
    policy.noteFailure(jacobi, 'too-slow', hopeless(900))
    expect(nameOf(policy.next(jacobi))).toBe('cg+direct')
  })

  it('on a GPU favours schur for a saddle point in 3D, since the host would have to scale it for MINRES', () => {
    const machine = { kind: 'cuda', threads: 16, capacity: 1e11, factorRoom: 1e11 }
    const stokes = mesh(74, 3, { ...SADDLE, perRow: 42, machine })
    const profile = () => ({ ...stokes.profile(), depth: 30, width: stokes.rows / 30 })
    expect(favouriteOf({ ...stokes, profile })).toBe('gmres+schur')
  })

  it('leaves out what cannot fit', () => {
    const names = planOf(mesh(256, 3)).map(({ method }) => method.precond)
    expect(names).toContain('jacobi')
    expect(names.filter((name) => ['amg', 'ic0', 'ilu0', 'ilut'].includes(name))).toEqual([])
  })

  it('has no schur under MPI', () => {
    const methods = planOf(mesh(60, 3, { ...SADDLE, machine: { ranks: 2 } })).map(({ method }) => method.precond)
    expect(methods).not.toContain('schur')
  })

  it.each([
    [{ solver: 'bicgstab' }, ['solver', 'bicgstab']],
    [{ precond: 'ssor' }, ['precond', 'ssor']],
    [{ restart: 7 }, ['restart', 7]],
    [{ reorder: 'rcm' }, ['reorder', 'rcm']],
  ])('keeps %j in every method', (options, [key, value]) => {
    const values = planOf(mesh(30, 3, SADDLE), options).map(({ method }) => method[key])
    expect(new Set(values)).toEqual(new Set([value]))
  })

  it.each([
    [{ precond: 'none' }, 'cg+none gmres+none'],
    [{ solver: 'cg', precond: 'ic0' }, 'cg+ic0'],
  ])('for %j is %s', (options, expected) => {
    expect(
      planOf(mesh(24, 2), options)
        .map(({ method }) => nameOf(method))
        .join(' '),
    ).toBe(expected)
  })
})

describe('the policy', () => {
  const solid = mesh(30, 3, { perRow: 80, kind: 'other' })
  const withFactor = (policy, bytes = 5e8) => {
    policy.estimates.factor = { bytes, setup: 3e10, step: 6e7 }
    return policy
  }

  it('keeps a method whose last steps cost less than the set-up of any other', () => {
    const policy = withFactor(policyOf(solid))
    const ic0 = find(policy, 'cg+ic0')
    expect(policy.isTooSlow(ic0, { steps: 200, forecast: 50 })).toBe(false)
    expect(policy.isTooSlow(ic0, { steps: 200, forecast: 2000 })).toBe(true)
  })

  it('spends less on hopeless methods than the complete factor costs', () => {
    const policy = withFactor(policyOf(solid))
    const { estimates } = policy
    const sure = estimates.cost(find(policy, 'cg+direct'))
    let [method, spent] = [policy.next(), 0]
    while (method.precond !== 'direct') {
      const course = { steps: policy.grace(method), forecast: Number.POSITIVE_INFINITY }
      while (!policy.isTooSlow(method, course)) course.steps++
      spent += estimates.of(method).setup + course.steps * estimates.of(method).step
      policy.noteFailure(method, 'too-slow', course)
      method = policy.next(method)
    }
    expect([spent > 0, spent < sure]).toEqual([true, true])
  })

  it('expects more steps of other methods once an incomplete factor has been slow', () => {
    const policy = policyOf(solid)
    const stepsOf = (name) => policy.estimates.of(find(policy, name)).steps
    const before = ['cg+jacobi', 'cg+amg'].map(stepsOf)
    policy.noteFailure(find(policy, 'cg+ic0'), 'too-slow', { steps: stepsOf('cg+ic0'), forecast: stepsOf('cg+ic0') })
    expect(['cg+jacobi', 'cg+amg'].map(stepsOf)).toEqual([expect.closeTo(4 * before[0]), expect.closeTo(2 * before[1])])
  })

  it('gives IC0 no trial where many right-hand sides await a complete factor', () => {
    const firstFor = (columns) => {
      const policy = withFactor(policyOf(solid))
      policy.estimates.expect(columns)
      return nameOf(policy.next(undefined, true))
    }
    expect([firstFor(1), firstFor(100)]).toEqual(['cg+ic0', 'cg+direct'])
  })

  it('never comes to a factor that does not fit', () => {
    const policy = withFactor(policyOf(solid), 1e11)
    for (let method = policy.next(); method; method = policy.next(method)) {
      expect(method.precond).not.toBe('direct')
      policy.noteFailure(method, 'too-slow', { steps: 1000, forecast: 1e5 })
    }
    expect.hasAssertions()
  })

  it('moves to a dearer set-up once the solves so far would have repaid it', () => {
    const policy = withFactor(policyOf(solid))
    const ic0 = find(policy, 'cg+ic0')
    policy.estimates.noteBuilt(ic0)
    const names = Array.from({ length: 30 }, () => {
      policy.noteSuccess(ic0, 30)
      policy.estimates.expect(1)
      return nameOf(policy.upgrade(ic0))
    })
    expect([names[0], names.at(-1)]).toEqual(['cg+ic0', 'cg+direct'])
  })

  it.each(['none', 'jacobi', 'ic0', 'amg'])('spares a named %s the search of the graph', (precond) => {
    const profile = vi.fn(mesh(100, 3).profile)
    const policy = policyOf({ ...mesh(100, 3), profile }, { solver: 'cg', precond })
    const method = policy.next()
    policy.estimates.noteBuilt(method)
    policy.noteSuccess(method, 300)
    expect([policy.upgrade(method), policy.quickerThan(method)]).toEqual([method, undefined])
    expect(profile).not.toHaveBeenCalled()
  })

  it('leaves CG only once it has shown the matrix not to be definite', () => {
    const next = (ending) => {
      const policy = policyOf(mesh(24, 2))
      policy.noteFailure(find(policy, 'cg+ic0'), ending, { steps: 10, forecast: 1e4 })
      return policy.next().solver
    }
    expect([next('too-slow'), next('indefinite')]).toEqual(['cg', 'gmres'])
  })
})
