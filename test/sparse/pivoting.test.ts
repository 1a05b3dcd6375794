import { expect, it } from 'vitest'
import { Pacer } from '../../src/runtime/pacer.js'
import { assemble } from '../../src/sparse/assembly/assemble.js'
import { pivotsOnDiagonal } from '../../src/sparse/pivoting/diagonal.js'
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
