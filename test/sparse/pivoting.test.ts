import { expect, it } from 'vitest'
import { readMatrix } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { assemble } from '../../src/sparse/assembly/assemble.js'
import { pivotsOnDiagonal } from '../../src/sparse/pivoting/diagonal.js'
import { locate } from '../../src/sparse/search.js'
import { LoadedGraph } from '../../src/sparse/symbolic/loaded-graph.js'

/** The partners of the constraints in [I Bᵀ; B 0], where B has these rows. */
async function partnersOf(B) {
  const [pacer, first] = [new Pacer(), B[0].length]
  const couplings = B.flatMap((row, i) => row.flatMap((value, j) => (value ? [[first + i, j, value]] : [])))
  const entries = [...B[0].map((_, j) => [j, j, 1]), ...couplings, ...couplings.map(([i, j, value]) => [j, i, value])]
  const [rowIdx, colIdx] = [0, 1].map((at) => Int32Array.from(entries, (entry) => entry[at]))
  const [rows, values] = [first + B.length, Float64Array.from(entries, (entry) => entry[2])]
  const A = await assemble({ rows, cols: rows, field: 'real', rowIdx, colIdx, values }, pacer)
  const pivots = await pivotsOnDiagonal(A, 1, new LoadedGraph(A, pacer))
  return pivots && [...pivots.partners.subarray(first)]
}

it('gives each zero on the diagonal a partner, whichever comes first', async () => {
  const [choosy, bound] = [
    [2, 1],
    [1, 0],
  ]
  expect(await partnersOf([bound, choosy])).toEqual([0, 1])
  expect(await partnersOf([choosy, bound])).toEqual([1, 0])
})

it('leaves a matrix to the matching rather than move a zero to a weak partner', async () => {
  const [choosy, bound] = [
    [2, 0.01],
    [1, 0],
  ]
  expect(await partnersOf([choosy, bound])).toBeUndefined()
})

it('scales by the diagonal of a matrix that is large enough to be copied on several threads', async () => {
  const A = await readMatrix('poisson3d:70')
  for (let row = 0; row < A.rows; row++) A.values[locate(A, row, row)] = (3 + row) ** 2
  const { rowScale } = await pivotsOnDiagonal(A, 1, new LoadedGraph(A, new Pacer()))
  expect(rowScale.every((scale, row) => scale === 1 / (3 + row))).toBe(true)
})
