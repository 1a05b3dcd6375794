import { describe, expect, it } from 'vitest'
import { openBackend } from '../../../src/index.js'
import { axpby, fromCsr, ilu0, multiply, number, solveLu, times, toCsr, toValues } from '../../reference.js'
import { dense, randomSource, sampleMatrix } from '../../samples.js'
import { describeKernels, expectRefusal } from './harness.js'

const sorted = (row) => new Map([...row].sort(([a], [b]) => a - b))

/** The same matrix with zeros stored throughout its blocks. Its ILU0 is the block ILU0. */
function filled(A, size) {
  return A.map((row, i) => {
    const top = i - (i % size)
    const blocks = new Set(A.slice(top, top + size).flatMap((each) => [...each.keys()].map((j) => j - (j % size))))
    const columns = [...blocks].flatMap((left) => Array.from({ length: size }, (_, j) => left + j))
    return sorted(columns.filter((j) => j < A.length).map((j) => [j, row.get(j) ?? number(0)]))
  })
}

/** The leading rows and columns of a sample. */
const corner = (A, n) => A.slice(0, n).map((row) => new Map([...row].filter(([j]) => j < n)))

describeKernels(({ on, type, field, emulated, random, put, poisoned, expectVector }) => {
  const matrixOf = (A, blockSize, cols) => on.backend.matrix(type, toCsr(A, field, cols), { blockSize })
  const expectSolve = async (factor, F) => {
    const rs = random.vector(F.length)
    const [r, z] = [await put(rs), await poisoned(F.length)]
    const expected = solveLu(F, rs)
    factor.solve(r, z)
    await expectVector(z, expected, 64)
    factor.solve(r, r)
    await expectVector(r, expected, 64)
  }

  // A CPU takes seconds to compile each size's OpenCL kernels.
  const few = { f32: [1, 2], f64: [1, 3, 16], c64: [1, 5], c128: [1, 4] }
  describe.each(emulated ? few[type] : [1, 2, 3, 4, 5, 6, 7, 16])('in blocks of %i', (size) => {
    const sample = (pattern, hermitian, n) => corner(sampleMatrix(pattern, randomSource(size, field), hermitian), n)

    it.each(['a single entry', 'scattered entries', 'a few full rows and columns'])(
      'multiplies %s',
      async (pattern) => {
        const A = sample(pattern, false)
        const [xs, ys, alpha] = [random.vector(A.length), random.vector(A.length), random.value()]
        const [matrix, x, y] = [await matrixOf(A, size), await put(xs), await poisoned(A.length)]
        matrix.multiply(x, y)
        await expectVector(y, multiply(A, xs), 32)
        y.write(toValues(ys, field))
        matrix.multiplyAdd(alpha, x, y)
        await expectVector(y, axpby(alpha, multiply(A, xs), number(1), ys), 64)
      },
    )

    it.each([
      [0, 0],
      [4, 0],
      [1, 9],
      [5, 40],
      [41, 3],
    ])('multiplies slices by a %i × %i matrix with empty rows', async (rows, cols) => {
      const A = Array.from({ length: rows }, (_, i) => new Map(i % 3 && cols ? [[(7 * i) % cols, random.value()]] : []))
      const xs = random.vector(cols)
      const [x, y] = [await poisoned(cols + 2), await poisoned(2 * rows)]
      x.slice(1, cols + 1).write(toValues(xs, field))
      ;(await matrixOf(A, size, cols)).multiply(x.slice(1, cols + 1), y.slice(0, 2 * rows, 2))
      await expectVector(y.slice(0, 2 * rows, 2), multiply(A, xs))
    })

    it.each([
      ['ilu0', 'diagonals away from the main one', 211],
      ['ic0', 'diagonals away from the main one', 211],
      ['ilu0', 'scattered entries', size > 4 ? 190 : 1500],
      ['ic0', 'a wide band', 97],
    ])('factors by %s %s, and again with new values', async (kind, pattern, n) => {
      const A = sample(pattern, kind === 'ic0', n)
      const matrix = await matrixOf(A, size)
      const factor = await matrix.factor(kind)
      matrix.free()
      await expectSolve(factor, ilu0(filled(A, size)))
      const B = A.map((row, i) => new Map([...row].map(([j, entry]) => [j, times(number(i === j ? 2 : -1), entry)])))
      await factor.update(await matrixOf(B, size), { shift: 0.5 })
      await expectSolve(factor, ilu0(filled(B, size), 0.5))
    })

    it.each([
      ['lower', 'stored'],
      ['lower', 'unit'],
      ['upper', 'stored'],
      ['upper', 'unit'],
    ])('solves with the %s triangle and its %s diagonal', async (side, diagonal) => {
      const A = sample('diagonals away from the main one', false, 101).map(
        (row, i) => new Map([...row].map(([j, entry]) => [j, times(number(i === j ? 1 : 1 / 8), entry)])),
      )
      const T = A.map((row, i) => {
        const kept = new Map([...row].filter(([j]) => (side === 'lower' ? j <= i : j >= i)))
        return diagonal === 'unit' ? kept.set(i, number(1)) : kept
      })
      const xs = random.vector(A.length)
      const x = await put(multiply(T, xs))
      ;(await (await matrixOf(A, size)).triangle(side, { diagonal })).solve(x, x)
      await expectVector(x, xs, 32)
    })

    it.each(['row-major', 'column-major'])('goes to %s blocks, to another backend, and back to CSR', async (layout) => {
      const A = sample('scattered entries', false, 500)
      const other = await openBackend('cpu', { threads: 1 })
      const abroad = await other.matrix(type, await matrixOf(A, size))
      expect(fromCsr(await abroad.toCsr())).toEqual(A)
      const again = await on.backend.matrix(type, await abroad.toBsr(layout))
      other.close()
      expect(again).toMatchObject({ rows: 500, cols: 500, blockSize: size })
      expect(fromCsr(await again.toCsr())).toEqual(filled(A, size))
    })

    it('names the row of a bad pivot, and refuses to solve until an update succeeds', async () => {
      const of = (last) =>
        matrixOf(
          dense([
            [1, 0, 0],
            [0, 1, 2],
            [0, 2, last],
          ]),
          size,
        )
      const [factor, x] = [await (await of(5)).factor('ic0'), await put([1, 3, 7].map((value) => number(value)))]
      await expect(factor.update(await of(1))).rejects.toMatchObject({
        code: 'zero-pivot',
        message: expect.stringContaining('row 3,'),
      })
      await expectRefusal('bad-argument', () => factor.solve(x, x))
      await factor.update(await of(5))
      factor.solve(x, x)
      await expectVector(
        x,
        [1, 1, 1].map((value) => number(value)),
        64,
      )
    })
  })
})

it.each([
  ['row-major', [1, 2, 4, 5, 3, 9, 6, 9]],
  ['column-major', [1, 4, 2, 5, 3, 6, 9, 9]],
])('reads %s blocks, and ignores what overhangs', async (layout, values) => {
  const cpu = await openBackend()
  const A = await cpu.matrix('f64', { rows: 2, cols: 3, blockSize: 2, layout, rowPtr: [0, 2], colIdx: [0, 1], values })
  expect(A.describe()).toBe('2 × 3 matrix of 6 f64 entries in 2 × 2 blocks on cpu')
  expect([...(await A.toCsr()).values]).toEqual([1, 2, 3, 4, 5, 6])
  expect([...(await A.toBsr(layout)).values]).toEqual(values.map((value) => value % 9))
  cpu.close()
})
