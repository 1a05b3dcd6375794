// What only the GPU's incomplete factors have: sweeps in which threads wait for one another, and an order of their own.
import { afterEach, describe, expect, it } from 'vitest'
import { ENDLESS } from '../../src/backends/gpu/driver.js'
import { chooseSweeps } from '../../src/backends/gpu/sweeps.js'
import { color } from '../../src/sparse/orderings/color.js'
import { ilu0, number, solveLu, toCsr } from '../reference.js'
import { dense, randomSource, sampleMatrix } from '../samples.js'
import { describeConformance } from './harness.js'

describeConformance(
  ({ backend, scope, pacer, type, field, put, get, poisoned, stage, expectClose }) => {
    const { queue } = backend
    const factorOf = async (A, kind, colored) => {
      const source = { ...(await stage(A, { hermitian: kind === 'ic0' })), colored }
      const factor = await backend.analyse(scope, source, kind, type, pacer)
      return { factor, badRow: await backend.factorize(source, 0, factor, pacer) }
    }
    const solveWith = (factor, r) => {
      const z = poisoned(r.length)
      backend.solveFactor(factor, put(r), z)
      return get(z)
    }

    describe.runIf(backend.name === 'opencl')('a sweep in one launch', () => {
      const usual = queue?.driver.patience
      afterEach(() => Object.assign(queue.driver, { patience: usual }))

      it.each(['scattered entries', 'a mesh'])('gives the bits of a launch for each level, on %s', async (pattern) => {
        queue.driver.patience = ENDLESS - 1
        const random = randomSource(1, field)
        const A = sampleMatrix(pattern, random, false)
        const [{ factor }, r] = [await factorOf(A, 'ilu0'), random.vector(A.length)]
        expect(factor.spins).toBe(true)
        expect(await solveWith(factor, r)).toEqual(await solveWith({ ...factor, spins: false }, r))
      })

      it('is given up on a device where a thread waits in vain', async () => {
        const random = randomSource(2, field)
        const A = sampleMatrix('a chain', random, false)
        const [{ factor }, r] = [await factorOf(A, 'ilu0'), random.vector(A.length)]
        // Every slice now waits for the last place, which is padding.
        const { levels, latest } = factor.upper
        queue.fill(levels.places - 1, levels.places / 32, latest)
        queue.driver.patience = 1000
        await chooseSweeps(queue, factor)
        expect(factor.spins).toBe(false)
        expectClose(await solveWith(factor, r), solveLu(ilu0(A), r), 64)
      })
    })

    describe.runIf(queue)('a sweep through rows that many threads share', () => {
      const usual = queue?.driver.patience
      afterEach(() => Object.assign(queue.driver, { patience: usual }))

      it.each([
        [1, 2500],
        [3, 2100],
        [5, 100],
        [33, 70],
      ])('is right for %i rows of %i entries, and the rows that need them', async (hubs, spokes) => {
        queue.driver.patience ||= ENDLESS - 1
        const random = randomSource(5, field)
        const A = Array.from({ length: 2 * spokes + hubs }, () => new Map())
        // The hubs lie between their spokes, so that they are long in both triangles.
        for (const [row, entries] of A.entries()) {
          const isHub = (node) => node >= spokes && node < spokes + hubs
          const others = isHub(row) ? [...A.keys()].filter((node) => !isHub(node)) : [...A.keys()].filter(isHub)
          const values = random.vector(others.length)
          const pairs = [[row, number(4 * others.length)], ...others.map((node, at) => [node, values[at]])]
          for (const [column, value] of pairs.sort(([a], [b]) => a - b)) entries.set(column, value)
        }
        const [{ factor }, r] = [await factorOf(A, 'ilu0'), random.vector(A.length)]
        expect(factor.spins).toBe(true)
        expectClose(await solveWith(factor, r), await solveWith({ ...factor, spins: false }, r), 64)
      })
    })

    describe.runIf(queue)('a factor in the order of its colours', () => {
      it.each([
        ['scattered entries', 'ic0'],
        ['a wide band', 'ilu0'],
        ['a few full rows and columns', 'ic0'],
      ])("is that of the host's order, on %s with %s", async (pattern, kind) => {
        const random = randomSource(3, field)
        const A = sampleMatrix(pattern, random, true)
        const order = [...(await color(toCsr(A, field), pacer))]
        const placeOf = new Map(order.map((row, place) => [row, place]))
        const moved = order.map(
          (row) => new Map([...A[row]].map(([j, entry]) => [placeOf.get(j), entry]).sort(([a], [b]) => a - b)),
        )
        const r = random.vector(A.length)
        const z = await solveWith((await factorOf(A, kind, true)).factor, r)
        const inOrder = (vector) => order.map((row) => vector[row])
        expectClose(inOrder(z), solveLu(ilu0(moved), inOrder(r)), 64)
      })

      it('names a bad pivot by its own row', async () => {
        const A = dense([
          [1, 1, 0],
          [1, 2, 1],
          [0, 1, 1],
        ]).map((row) => new Map([...row].filter(([, { re }]) => re !== 0)))
        expect([(await factorOf(A, 'ilu0')).badRow, (await factorOf(A, 'ilu0', true)).badRow]).toEqual([2, 1])
      })

      it('is left to the host if an entry has no mirror image', async () => {
        const A = sampleMatrix('a chain', randomSource(4, field), false)
        expect(await backend.canColor((await stage(A)).staged)).toBe(true)
        A[0].set(600, number(1))
        expect(await backend.canColor((await stage(A)).staged)).toBe(false)
      })
    })
  },
  ['f64', 'c64'],
)
