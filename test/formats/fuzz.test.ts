// `npm run fuzz` runs these far longer, and from a new seed. A failure prints its seed, which SEED=… repeats.
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  isSparse,
  readFile,
  readVectorsFile,
  toCsr,
  toDense,
  writeMatrixFile,
  writeVectorFile,
} from '../../src/formats/index.js'
import { KrylovError } from '../../src/runtime/errors.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { assemble } from '../../src/sparse/assembly/assemble.js'
import { failureOf, market, npy, readMatrixFile, scratch } from './helpers.js'
import { damaged, damages } from './mutations.js'
import { SAMPLES } from './samples.js'

const isLong = import.meta.env.MODE === 'fuzz'
const seed = Number(process.env.SEED ?? (isLong ? Date.now() : 5))
const runs = (count, factor) => ({ seed, numRuns: isLong ? factor * count : count })

const { fileOf, pathOf } = scratch()
const PLACE = { name: 'input' }
const widthOf = (field) => (field === 'real' ? 1 : 2)

const SEEDS = {
  ...SAMPLES,
  'hermitian.mtx': market('matrix coordinate complex hermitian', '4 4 3', '1 1 4 0', '3 1 1 -2', '4 4 5 0'),
  'skew.mtx': market('matrix array real skew-symmetric', '4 4', '1', '2', '3', '4', '5', '6'),
  'vector.mtx': market('vector coordinate real general', '4 2', '1 2.5', '4 -1'),
  'vector.txt': 'load\n1.5\n-2\n3D-5\n4\n',
  'vector.csv': 're,im\n1.5,2\n-2,0\n3,1\n4,1\n',
  'indexed.txt': '2 1.5\n1 -2\n4 3\n',
  'hypre-vector.txt': '0 3\n0 1.50000000000000e+00\n1 2.5\n2 -3\n3 4\n',
  'parvector.txt': `4\n${'1.50000000000000e+00\n'.repeat(4)}`,
  'wrapped.txt': '4\n1.5 2 3\n4\n',
  'series.csv': ',0\n0,(1.5+2j)\n1,2j\n2,(3+-1j)\n3,4.5 - 1.0im\n',
  'vector.npy': npy('<i2', [4], Buffer.alloc(8, 1)),
}

const requests = fc.record({
  wants: fc.constantFrom('matrix', 'either', 'vectors'),
  format: fc.oneof(
    { arbitrary: fc.constant('auto'), weight: 3 },
    fc.constantFrom('mtx', 'triplets', 'dense', 'indexed'),
  ),
  indexBase: fc.constantFrom('auto', 'auto', 0, 1),
  symmetry: fc.constantFrom('auto', 'general'),
})

/** What a kernel relies on. */
function faultOf(data) {
  const { rows, cols, field, rowPtr, colIdx, values } = data
  if (![rows, cols].every((size) => Number.isInteger(size) && size >= 0)) return 'shape'
  if (!(values instanceof Float64Array) || !values.every(Number.isFinite)) return 'values'
  if (values.length !== widthOf(field) * (isSparse(data) ? colIdx.length : rows * cols)) return 'number of values'
  if (!isSparse(data)) return undefined
  if (!(rowPtr instanceof Int32Array && colIdx instanceof Int32Array)) return 'type of indices'
  if (rowPtr.length !== rows + 1 || rowPtr[0] !== 0 || rowPtr[rows] !== colIdx.length) return 'ends of rowPtr'
  for (let row = 0; row < rows; row++) {
    if (rowPtr[row + 1] < rowPtr[row]) return 'order of rowPtr'
    for (let at = rowPtr[row], previous = -1; at < rowPtr[row + 1]; previous = colIdx[at++]) {
      if (!(colIdx[at] > previous && colIdx[at] < cols)) return 'columns'
    }
  }
  return undefined
}

async function readAll(path, request) {
  if (request.wants === 'vectors') {
    return (await readVectorsFile(path, 4, request)).map((vector) => ({ rows: 4, cols: 1, ...vector }))
  }
  const { main, rhs, solution, guess } = await readFile(path, request)
  return [main, await toCsr(main, PLACE, new Pacer()), rhs, solution, guess].filter(Boolean)
}

async function expectSoundOrRefused(content, request) {
  const found = await failureOf(readAll(fileOf(content), request))
  if (Array.isArray(found)) {
    expect(found.flatMap((data) => faultOf(data) ?? [])).toEqual([])
    return
  }
  if (!(found instanceof KrylovError)) throw found
  expect(found.message).toContain(pathOf('input'))
  expect(found.message).not.toMatch(/\p{Cc}|line NaN|\[object/u)
}

describe.each(Object.entries(SEEDS))('%s', (name, content) => {
  const bytes = Buffer.from(content)

  it('is well formed or refused when damaged', () =>
    fc.assert(
      fc.asyncProperty(damages, requests, async (damage, request) =>
        expectSoundOrRefused(await damaged(bytes, damage), request),
      ),
      runs(40, 100),
    ))

  it('is well formed or refused when cut off, and never another matrix if it is binary', async () => {
    const request = { wants: 'either', variable: name === 'several.mat' ? 'K' : undefined }
    const { main } = await readFile(fileOf(bytes), request).catch(() => ({}))
    for (let length = 0; length < bytes.length; length += isLong ? 1 : Math.ceil(bytes.length / 25)) {
      await expectSoundOrRefused(bytes.subarray(0, length), request)
      if (/\.(?:mtx|txt|csv|rua)$/.test(name)) continue
      const cut = await failureOf(readFile(pathOf('input'), request))
      if (cut.main?.field === 'real' && main.field === 'complex') {
        // Without half its values it is, byte for byte, a whole file of real ones. Only --scalar can tell.
        expect(bytes.length - length).toBe(4 * main.values.length)
        const named = await failureOf(readFile(pathOf('input'), { ...request, scalar: 'complex' }))
        expect(named).toBeInstanceOf(KrylovError)
      } else if (cut.main) expect(cut.main).toEqual(main)
    }
  })
})

const value = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(-0, 0, 1, 2, 3, 234))
const fields = fc.constantFrom('real', 'complex')
const valuesOf = (count) => fc.array(value, { minLength: count, maxLength: count }).map((all) => Float64Array.from(all))
const sizes = fc.integer({ min: 1, max: 6 })

const matrices = fc.tuple(fields, sizes, sizes).chain(([field, rows, cols]) =>
  fc.uniqueArray(fc.nat(rows * cols - 1), { maxLength: 16 }).chain((cells) =>
    valuesOf(cells.length * widthOf(field)).map((values) => {
      const rowIdx = Int32Array.from(cells, (cell) => cell / cols)
      return { rows, cols, field, rowIdx, colIdx: Int32Array.from(cells, (cell) => cell % cols), values }
    }),
  ),
)

const blocks = fc
  .tuple(fields, sizes, fc.integer({ min: 1, max: 4 }))
  .chain(([field, rows, cols]) =>
    fc
      .array(valuesOf(rows * widthOf(field)), { minLength: cols, maxLength: cols })
      .map((all) => all.map((values) => ({ field, values }))),
  )

describe.each(['mtx', 'npz', 'npy', 'petsc', 'rocalution', 'txt', 'csv', 'npz.gz'])('.%s keeps every bit', (ending) => {
  const path = pathOf(`written.${ending}`)

  /** Real values that alternate with zeros may have the very bytes of complex ones that were cut off, and need a flag. */
  async function readBack({ field, values }, read) {
    const alternates = values.length >= 6 && values.every((each, at) => (each === 0) === (at % 2 === 1))
    if (!(field === 'real' && alternates && /petsc|rocalution/.test(ending))) return read()
    await expect(read()).rejects.toThrow('--scalar double')
    return read({ scalar: 'double' })
  }

  it('of a matrix', () =>
    fc.assert(
      fc.asyncProperty(matrices, async (triplets) => {
        const matrix = await assemble(triplets, new Pacer())
        // With no values, these formats cannot say that they would be complex.
        fc.pre(matrix.values.length > 0 || matrix.field === 'real' || !/petsc|rocalution/.test(ending))
        await writeMatrixFile(path, matrix)
        const found = await readBack(matrix, (options) => readMatrixFile(path, options))
        if (ending !== 'npy') expect(found).toEqual(matrix)
        else expect(await toDense(found, PLACE, new Pacer())).toEqual(await toDense(matrix, PLACE, new Pacer()))
      }),
      runs(25, 20),
    ))

  it('of vectors', () =>
    fc.assert(
      fc.asyncProperty(blocks, async (all) => {
        const columns = ending === 'rocalution' ? all.slice(0, 1) : all
        await writeVectorFile(path, columns)
        const [first] = columns
        const read = (options) => readVectorsFile(path, first.values.length / widthOf(first.field), options)
        expect(await (columns.length > 1 ? read() : readBack(first, read))).toEqual(columns)
      }),
      runs(25, 20),
    ))
})
