import { describe, expect, it } from 'vitest'
import { Pacer } from '../../src/runtime/pacer.js'
import { minusProduct } from '../../src/sparse/product.js'
import { fromCsr, magnitude, minus, number, times, toCsr, toValues } from '../reference.js'
import { randomSource } from '../samples.js'

const [ROWS, INNER] = [120, 90]

describe.each(['real', 'complex'])('D − C·diag(w)·B, %s', (field) => {
  const random = randomSource(3, field)
  const places = randomSource(4, 'real')
  /** Row i has about `length(i)` entries. */
  const matrix = (rows, cols, length) =>
    Array.from({ length: rows }, (_, i) => {
      const columns = [...Array(cols).keys()].filter(() => (places.value().re + 1) / 2 < length(i) / cols)
      return new Map(columns.map((j) => [j, random.value()]))
    })
  const [D, C, B] = [matrix(ROWS, ROWS, () => 2), matrix(ROWS, INNER, (i) => i / 2), matrix(INNER, ROWS, () => 4)]
  const w = Array.from({ length: INNER }, () => random.value())

  it.each([false, true])(
    'has sorted rows, short and long, and a whole diagonal (only that: %s)',
    async (onlyDiagonal) => {
      const product = [toCsr(C, field, INNER), { field, values: toValues(w, field) }, toCsr(B, field, ROWS)]
      const found = fromCsr(await minusProduct(toCsr(D, field), product, onlyDiagonal, new Pacer()))
      for (const [i, row] of found.entries()) {
        const expected = new Map([[i, number(0)], ...D[i]])
        for (const [k, c] of C[i]) {
          for (const [j, b] of B[k]) {
            if (j === i || !onlyDiagonal) expected.set(j, minus(expected.get(j) ?? number(0), times(times(c, w[k]), b)))
          }
        }
        expect([...row.keys()]).toEqual([...expected.keys()].sort((a, b) => a - b))
        for (const [j, entry] of row) expect(magnitude(minus(entry, expected.get(j)))).toBeLessThan(1e-13)
      }
      const lengths = found.map((row) => row.size)
      expect([Math.min(...lengths) < 10, Math.max(...lengths) > 80]).toEqual([true, !onlyDiagonal])
    },
  )
})
