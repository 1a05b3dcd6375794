import { expect, it } from 'vitest'
import { largest, magnitude, number, times, toValues } from '../reference.js'
import { PATTERNS, randomSource, sampleMatrix } from '../samples.js'
import { describeConformance } from './harness.js'

describeConformance(
  ({ backend, pacer, field, stage, expectClose }) => {
    const inspect = async (A) => backend.inspect((await stage(A)).staged, pacer)
    const selfAdjoint = field === 'real' ? 'symmetric' : 'hermitian'
    const chain = () => sampleMatrix('a chain', randomSource(1, field), true)
    const withEntry = (A, i, j, entry) => A.with(i, new Map([...new Map(A[i]).set(j, entry)].sort(([a], [b]) => a - b)))

    it.each(Object.keys(PATTERNS))('measures the rows of %s', async (pattern) => {
      const A = sampleMatrix(pattern, randomSource(1, field), true)
      const { rowMax, diagonal, infinityNorm, symmetry } = await inspect(A)
      const rows = A.map((row) => [...row.values()])
      const sums = rows.map((row) => number(row.reduce((sum, entry) => sum + magnitude(entry), 0)))
      expectClose(
        Array.from(rowMax, (size) => number(size)),
        rows.map((row) => number(largest(row))),
      )
      expect(diagonal).toEqual(
        toValues(
          A.map((row, i) => row.get(i)),
          field,
        ),
      )
      expectClose([number(infinityNorm)], [number(largest(sums))])
      expect(symmetry).toEqual({ kind: selfAdjoint, asymmetry: undefined, exact: true })
    })

    it('lets rounding and a stored zero pass as symmetric, but not as exact', async () => {
      const A = chain()
      const rounded = withEntry(A, 5, 6, times(A[5].get(6), number(1 + 1e-15)))
      for (const nearly of [rounded, withEntry(A, 5, 90, number(0)), withEntry(A, 90, 5, number(0))]) {
        expect((await inspect(nearly)).symmetry).toEqual({ kind: selfAdjoint, asymmetry: undefined, exact: false })
      }
    })

    it.each([
      [5, 6],
      [5, 600],
      [600, 5],
    ])('finds a lone asymmetry at (%i, %i), even beside a penalty', async (i, j) => {
      const { symmetry } = await inspect(withEntry(withEntry(chain(), 5, 5, number(1e30)), i, j, number(1e-6)))
      expect(symmetry).toMatchObject({ kind: 'general', exact: false })
      expect([symmetry.asymmetry.row, symmetry.asymmetry.column].sort()).toEqual([i, j].sort())
    })

    it.runIf(field === 'complex')('tells complex symmetric from Hermitian', async () => {
      const real = sampleMatrix('a chain', randomSource(1, 'real'), true)
      const { symmetry } = await inspect(withEntry(real, 9, 9, number(3, 1)))
      expect(symmetry).toEqual({ kind: 'symmetric', asymmetry: { row: 9, column: 9 }, exact: false })
    })
  },
  ['f64', 'c128'],
)
