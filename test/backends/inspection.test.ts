import { expect, it } from 'vitest'
import { DIAGONAL } from '../../src/sparse/inspection.js'
import { largest, magnitude, number, times, toValues } from '../reference.js'
import { PATTERNS, randomSource, sampleMatrix } from '../samples.js'
import { describeConformance } from './harness.js'

describeConformance(
  ({ backend, pacer, field, stage, get, poisoned, expectClose }) => {
    const inspect = async (A) => {
      const measures = { rowMax: poisoned(A.length), diagonal: poisoned(A.length) }
      const inspection = await backend.inspect((await stage(A)).staged, measures, pacer)
      return { ...inspection, rowMax: await get(measures.rowMax), diagonal: await backend.download(measures.diagonal) }
    }
    const selfAdjoint = field === 'real' ? 'symmetric' : 'hermitian'
    const chain = () => sampleMatrix('a chain', randomSource(1, field), true)
    const withEntry = (A, i, j, entry) => A.with(i, new Map([...new Map(A[i]).set(j, entry)].sort(([a], [b]) => a - b)))

    it.each(Object.keys(PATTERNS))('measures the rows of %s', async (pattern) => {
      const A = sampleMatrix(pattern, randomSource(1, field), true)
      const { rowMax, diagonal, infinityNorm, symmetry } = await inspect(A)
      const rows = A.map((row) => [...row.values()])
      const sums = rows.map((row) => number(row.reduce((sum, entry) => sum + magnitude(entry), 0)))
      expectClose(
        rowMax,
        rows.map((row) => number(largest(row))),
      )
      expect(diagonal).toEqual(
        toValues(
          A.map((row, i) => row.get(i)),
          field,
        ),
      )
      expectClose([number(infinityNorm)], [number(largest(sums))])
      expect(symmetry).toEqual({ kind: selfAdjoint, asymmetry: undefined, paired: true, exact: true })
    })

    it.each([
      ['positive', 3, 1, DIAGONAL.NOT_NEGATIVE],
      ['negative', -3, -1, DIAGONAL.NOT_POSITIVE],
      ['of both signs', -3, 1, DIAGONAL.NOT_POSITIVE | DIAGONAL.NOT_NEGATIVE],
      ['weak', 1e-3, 1, DIAGONAL.NOT_NEGATIVE | DIAGONAL.WEAK],
      ['zero', 0, 1, DIAGONAL.NOT_POSITIVE | DIAGONAL.NOT_NEGATIVE | DIAGONAL.WEAK | DIAGONAL.ZERO],
    ])('sums up a diagonal that is %s in one row of many', async (_, odd, sign, diagonalTraits) => {
      const A = Array.from({ length: 700 }, (_, i) => new Map([[i, number(sign * (i === 300 ? 0.3 : 1 + i))]]))
      const found = await inspect(withEntry(withEntry(A, 555, 555, number(odd)), 555, 0, number(2)))
      expect(found).toMatchObject({ diagonalTraits, rowMaxRange: [0.3, 700] })
    })

    it.each([
      ['scattered entries', 3],
      ['diagonals side by side', 16],
      ['a few full rows and columns', 7],
    ])('finds the blocks of %s in %i rows, and the diagonal ones', async (pattern, size) => {
      const A = sampleMatrix(pattern, randomSource(1, field), false).map((row, i) => (i < size ? new Map() : row))
      const { rows, rowPtr, colIdx } = await backend.findBlocks((await stage(A)).staged, size, pacer)
      const expected = Array.from({ length: Math.ceil(A.length / size) }, (_, block) => {
        const columns = A.slice(size * block, size * (block + 1)).flatMap((row) => [...row.keys()])
        return [...new Set([block, ...columns.map((column) => Math.floor(column / size))])].sort((a, b) => a - b)
      })
      expect(Array.from({ length: rows }, (_, row) => [...colIdx.subarray(rowPtr[row], rowPtr[row + 1])])).toEqual(
        expected,
      )
    })

    it('leaves an empty row out of the range and the signs', async () => {
      const found = await inspect([new Map([[0, number(2)]]), new Map()])
      expect(found).toMatchObject({ diagonalTraits: DIAGONAL.NOT_NEGATIVE | DIAGONAL.ZERO, rowMaxRange: [2, 2] })
      expect((await inspect([new Map()])).rowMaxRange).toEqual([Number.POSITIVE_INFINITY, 0])
    })

    it('lets rounding and a stored zero pass as symmetric, but not as exact', async () => {
      const A = chain()
      const rounded = withEntry(A, 5, 6, times(A[5].get(6), number(1 + 1e-15)))
      for (const nearly of [rounded, withEntry(A, 5, 90, number(0)), withEntry(A, 90, 5, number(0))]) {
        const expected = { kind: selfAdjoint, asymmetry: undefined, paired: nearly === rounded, exact: false }
        expect((await inspect(nearly)).symmetry).toEqual(expected)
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
      expect(symmetry).toEqual({ kind: 'symmetric', asymmetry: { row: 9, column: 9 }, paired: false, exact: false })
    })
  },
  ['f64', 'c128'],
)
