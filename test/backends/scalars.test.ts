import { expect, it } from 'vitest'
import { packedOffset, scalarAt } from '../../src/backends/handles.js'
import { conjugate, dot, minus, norm, number, over, plus, times } from '../reference.js'
import { randomSource } from '../samples.js'
import { describeConformance } from './harness.js'

describeConformance(
  ({ backend, scope, field, put, get, putScalars, getScalars, expectClose }) => {
    const random = randomSource(7, field)

    it('does arithmetic on scalars', async () => {
      const [a, b] = random.vector(2)
      const [first, second, out] = [putScalars([a]), putScalars([b]), backend.scalars(scope, 7)]
      for (const [i, operator] of ['+', '-', '*', '/'].entries())
        backend.binary(first, operator, second, scalarAt(out, i))
      backend.unary('copy', first, scalarAt(out, 4))
      backend.unary('conjugate', first, scalarAt(out, 5))
      backend.writeScalar(2, scalarAt(out, 6))
      backend.unary('sqrt', scalarAt(out, 6), scalarAt(out, 6))
      const expected = [plus(a, b), minus(a, b), times(a, b), over(a, b), a, conjugate(a), number(Math.SQRT2)]
      expectClose(await getScalars(out, 7), expected)
    })

    it('keeps the order of more instructions than fit in one launch', async () => {
      const [one, total] = [putScalars([number(1)]), backend.scalars(scope)]
      for (let turn = 0; turn < 40; turn++) backend.binary(total, '+', turn % 2 ? total : one, total)
      expect(await getScalars(total)).toEqual([number(2 ** 21 - 2)])
    })

    it.each([1, 2, 13])('solves with a packed triangle of order %i and with its adjoint', async (order) => {
      const columns = Array.from({ length: order }, (_, j) => [...random.vector(j), plus(number(4), random.value())])
      const U = putScalars(columns.flat())
      const x = random.vector(order)
      const products = {
        plain: x.map((_, i) =>
          dot(
            columns.map((column) => conjugate(column[i] ?? number(0))),
            x,
          ),
        ),
        adjoint: columns.map((column) => dot(column, x)),
      }
      for (const [form, product] of Object.entries(products)) {
        const solved = putScalars(product)
        backend.solvePacked(form, order, U, solved)
        expectClose(await getScalars(solved, order), x, 32)
      }
    })

    it('rotates a Hessenberg matrix into its least-squares solution', async () => {
      const order = 5
      const H = Array.from({ length: order }, (_, j) => [...random.vector(j + 1), number(1 + j / 4)])
      const R = putScalars(H.flatMap((column) => column.slice(0, -1)))
      const [rotations, g, residual] = [2 * order, order + 1, 1].map((count) => backend.scalars(scope, count))
      backend.writeScalar(3, g)
      H.forEach((column, j) => {
        backend.givens(j, scalarAt(R, packedOffset(j)), putScalars(column.slice(-1)), rotations, g, residual)
      })
      backend.solvePacked('plain', order, R, g)

      const rest = Array.from({ length: order + 1 }, (_, i) => number(i ? 0 : 3))
      for (const [j, weight] of (await getScalars(g, order)).entries()) {
        for (const [i, entry] of H[j].entries()) rest[i] = minus(rest[i], times(entry, weight))
      }
      expectClose(await getScalars(residual), [number(norm(rest))], 64)
      expectClose(
        H.map((column) => dot(column, rest)),
        H.map(() => number(0)),
        64,
        3,
      )
    })

    it('replays a recording, logs it, and does nothing after the stop', async () => {
      const x = put([number(1)])
      const [stop, squares, limit, log] = [1, 1, 1, 4].map((count) => backend.scalars(scope, count))
      backend.writeScalar(1000, limit)
      const replay = backend.record(scope, stop, () => {
        backend.dot(x, x, squares)
        backend.append(squares, 3, log)
        backend.stopUnlessLess(squares, limit, 7, stop)
        backend.axpby(2, x, 0, x)
      })
      expect(await get(x)).toEqual([number(1)])
      for (let turn = 0; turn < 10; turn++) replay()
      expect(await get(x)).toEqual([number(32)])
      expect(await getScalars(stop)).toEqual([number(7)])
      expect((await getScalars(log, 4)).map(({ re }) => re)).toEqual([6, 64, 256, 1024])

      backend.axpby(2, x, 0, x)
      expect(await get(x)).toEqual([number(64)])
    })

    it('stops on NaN', async () => {
      const [stop, value, limit] = [1, 1, 1].map((count) => backend.scalars(scope, count))
      backend.writeScalar(Number.NaN, value)
      backend.writeScalar(Number.POSITIVE_INFINITY, limit)
      backend.record(scope, stop, () => backend.stopUnlessLess(value, limit, 2, stop))()
      expect(await getScalars(stop)).toEqual([number(2)])
    })
  },
  ['f64', 'c128'],
)
