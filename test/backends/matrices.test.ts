import { complex, lusolve } from 'mathjs'
import { describe, expect, it } from 'vitest'
import { axpby, dot, ilu0, multiply, number, solveLu, times } from '../reference.js'
import { dense, PATTERNS, randomSource, sampleMatrix } from '../samples.js'
import { describeConformance } from './harness.js'

describeConformance(({ backend, scope, pacer, type, field, put, get, getScalars, poisoned, stage, expectClose }) => {
  const factorOf = async (A, kind, shift = 0) => {
    const source = await stage(A, { hermitian: kind === 'ic0' })
    const factor = await backend.analyse(scope, source, kind, type, pacer)
    return { source, factor, badRow: await backend.factorize(source, shift, factor, pacer) }
  }
  const solveWith = (factor, r) => {
    const z = poisoned(r.length)
    backend.solveFactor(factor, put(r), z)
    return get(z)
  }

  describe.each(Object.keys(PATTERNS))('with %s', (pattern) => {
    it.each([false, true])('multiplies, Hermitian: %s', async (hermitian) => {
      const random = randomSource(1, field)
      const A = sampleMatrix(pattern, random, hermitian)
      const x = random.vector(A.length)
      const expected = multiply(A, x).map((each) => times(each, number(-0.25)))
      const matrix = await backend.matrix(scope, await stage(A, { hermitian, scale: -0.25 }), type, pacer)

      const [y, fusedY, out] = [poisoned(A.length), poisoned(A.length), backend.scalars(scope)]
      backend.multiply(matrix, put(x), y)
      backend.multiplyDot(matrix, put(x), fusedY, out)
      expectClose(await get(y), expected, 32)
      expectClose(await get(fusedY), expected, 32)
      expectClose(await getScalars(out), [dot(x, expected)], 256)
    })

    it.runIf(backend.name === 'cpu' && pattern !== 'a mesh').each([1, 3])(
      'has an exact product of a nearly Hermitian matrix, in blocks of %i',
      async (size) => {
        const random = randomSource(6, field)
        const H = sampleMatrix(pattern, random, true)
        // So far from Hermitian that the difference shows, and only where the entries' blocks are off the diagonal.
        const moved = (entry, i, j) => (Math.floor(j / size) > Math.floor(i / size) ? times(entry, number(2)) : entry)
        const A = H.map((row, i) => new Map([...row].map(([j, entry]) => [j, moved(entry, i, j)])))
        const source = await stage(A)
        const blocks = size > 1 ? await backend.findBlocks(source.staged, size, pacer) : undefined
        const matrix = await backend.matrix(scope, { ...source, blocks, nearlyHermitian: true }, type, pacer)
        const [x, y] = [random.vector(A.length), poisoned(A.length)]
        backend.multiply(matrix.exact ?? matrix, put(x), y)
        expectClose(await get(y), multiply(A, x), 32)
        if (backend.threads > 1) return
        backend.multiply(matrix, put(x), y)
        expectClose(await get(y), multiply(H, x), 32)
      },
    )

    it('forms a residual and relaxes', async () => {
      const random = randomSource(4, field)
      const A = sampleMatrix(pattern, random, true)
      const [d, b, x] = [0, 1, 2].map(() => random.vector(A.length))
      const left = axpby(number(1), b, number(-1), multiply(A, x))
      const matrix = await backend.matrix(scope, await stage(A, { hermitian: true }), type, pacer)

      const [r, y] = [poisoned(A.length), poisoned(A.length)]
      backend.residual(matrix, put(b), put(x), r)
      backend.relax(matrix, 0.75, put(d), put(b), put(x), y)
      expectClose(await get(r), left, 32)
      expectClose(
        await get(y),
        axpby(
          number(1),
          x,
          number(0.75),
          left.map((each, i) => times(d[i], each)),
        ),
        32,
      )
    })

    it.each(['ilu0', 'ic0'])('factors by %s, again with a shift, and solves', async (kind) => {
      const random = randomSource(2, field)
      const A = sampleMatrix(pattern, random, kind === 'ic0')
      const r = random.vector(A.length)
      const { source, factor, badRow } = await factorOf(A, kind)
      expect(badRow).toBeUndefined()
      // On a Hermitian matrix, ILU0 and IC0 are the same product.
      expectClose(await solveWith(factor, r), solveLu(ilu0(A), r), 64)
      expect(await backend.factorize(source, 0.5, factor, pacer)).toBeUndefined()
      expectClose(await solveWith(factor, r), solveLu(ilu0(A, 0.5), r), 64)
    })
  })

  it.each([
    [5, 40],
    [41, 3],
  ])('multiplies a %i × %i matrix with empty rows', async (rows, cols) => {
    const random = randomSource(3, field)
    const A = Array.from({ length: rows }, (_, i) => new Map(i % 3 ? [[i % cols, random.value()]] : []))
    const x = random.vector(cols)
    const y = poisoned(rows)
    backend.multiply(await backend.matrix(scope, await stage(A, { cols }), type, pacer), put(x), y)
    expectClose(await get(y), multiply(A, x))
  })

  it.each(['ilu0', 'ic0'])('solves a dense system exactly with %s, as mathjs does', async (kind) => {
    const random = randomSource(4, field)
    const A = sampleMatrix('a wide band', random, kind === 'ic0')
      .slice(0, 12)
      .map((row) => new Map([...row].slice(0, 12)))
    const b = random.vector(12)
    const expected = lusolve(
      A.map((row) => [...row.values()].map((entry) => complex(entry))),
      b.map((entry) => complex(entry)),
    )
    expectClose(await solveWith((await factorOf(A, kind)).factor, b), expected.flat(), 32)
  })

  it('names the first bad pivot, even when a later row fails at an earlier level', async () => {
    const A = [
      ...dense([
        [1, 2],
        [2, 4],
      ]),
      new Map([[2, number(0)]]),
    ]
    expect((await factorOf(A, 'ilu0')).badRow).toBe(1)
    expect((await factorOf(A, 'ic0')).badRow).toBe(1)
    expect((await factorOf(A, 'ic0', 1)).badRow).toBe(2)
  })

  it('takes a negative pivot in ILU0 but not in IC0', async () => {
    const A = dense([
      [1, 2],
      [2, 1],
    ])
    expect((await factorOf(A, 'ilu0')).badRow).toBeUndefined()
    expect((await factorOf(A, 'ic0')).badRow).toBe(1)
  })

  it('carries any NaN through a sweep, whatever its bits', async () => {
    const A = sampleMatrix('a chain', randomSource(5, field), false)
    const { factor } = await factorOf(A, 'ilu0')
    const [r, z] = [poisoned(A.length), put(A.map(() => number(0)))]
    backend.write(new Float64Array(new Int32Array((field === 'complex' ? 4 : 2) * A.length).fill(-1).buffer), r)
    backend.solveFactor(factor, r, z)
    expect((await get(z)).every(({ re }) => Number.isNaN(re))).toBe(true)
  })
})
