import { describe, expect, it } from 'vitest'
import { writeMatrixFile } from '../../src/formats/index.js'
import { loadMatrix, loadStored } from '../../src/inputs/matrix.js'
import { resolveOptions } from '../../src/options/schema.js'
import { convertFile } from '../../src/workflows/convert.js'
import { describeFile } from '../../src/workflows/info.js'
import { asPetsc, asTable, asTriplets, blockEntries, halfOf } from './halves.js'
import { scratch, spelled, tarMember } from './helpers.js'

const { fileOf, pathOf } = scratch()
const load = (path, options = {}) => loadStored(path, resolveOptions(options), {})
const read = async (content, options = {}) => spelled(await load(fileOf(content), options))
const FLAGS = /half.*--symmetry symmetric.*--symmetry general/

describe.each(Object.entries({ asTriplets, asTable, asPetsc }))('saved %s', (_, save) => {
  it.each([1, 2, 3, 6, 20].flatMap((size) => ['upper', 'lower'].map((side) => [side, size])))(
    'the %s half in blocks of %i is refused, and each flag settles it',
    async (side, size) => {
      const whole = blockEntries(size, 5)
      const half = halfOf(whole, size, side)
      await expect(read(save(half))).rejects.toThrow(FLAGS)
      await expect(loadMatrix(pathOf('input'), resolveOptions({}), {})).rejects.toThrow(`is ${side} `)
      expect(await read(save(half), { symmetry: 'general' })).toBe(asTable(half, '; '))
      expect(await read(save(half), { symmetry: 'symmetric' })).toBe(asTable(whole, '; '))
    },
  )

  const unsymmetric = (entries) => entries.map(([i, j, value]) => [i, j, i < j ? 2 * value : value])
  it.each([
    ['a symmetric matrix', blockEntries(3, 4)],
    ['a diagonal', blockEntries(1, 6).filter(([i, j]) => i === j)],
    ['a block diagonal', halfOf(halfOf(blockEntries(3, 4), 3, 'upper'), 3, 'lower')],
    ['a Hessenberg matrix', blockEntries(6, 2).filter(([i, j]) => i <= j + 1)],
    ['a block triangle with unsymmetric blocks', unsymmetric(halfOf(blockEntries(3, 4), 3, 'lower'))],
    ['a chain with one fixed end', blockEntries(1, 12).filter(([i, j]) => i > 0 || j === 0)],
  ])('%s is not doubted', async (_, entries) => {
    expect(await read(save(entries))).toBe(asTable(entries, '; '))
  })
})

it('does not doubt two sparse systems of which one drives the other', async () => {
  const entries = halfOf(blockEntries(1, 20), 10, 'lower')
  expect(await read(asPetsc(entries))).toBe(asTable(entries, '; '))
})

it('mirrors Hermitian blocks only as Hermitian', async () => {
  const whole = blockEntries(2, 3).map(([i, j, value]) => [i, j, value, (j - i) / 8])
  const half = asPetsc(halfOf(whole, 2, 'upper'))
  await expect(read(half)).rejects.toThrow('--symmetry hermitian')
  await expect(read(half, { symmetry: 'symmetric' })).rejects.toThrow('cannot be mirrored')
  expect(await read(half, { symmetry: 'hermitian' })).toBe(await read(asPetsc(whole)))
})

describe('a triangle', () => {
  const half = halfOf(blockEntries(1, 5), 1, 'upper')
  const path = fileOf(asTriplets(half), 'half.txt')

  it.each(['mtx', 'npz', 'npy', 'csr'])('in .%s is the whole matrix', async (ending) => {
    await writeMatrixFile(pathOf(`A.${ending}`), await load(path, { symmetry: 'general' }))
    expect(spelled(await load(pathOf(`A.${ending}`)))).toBe(asTable(half, '; '))
  })

  it('is doubted inside an archive too', async () => {
    const text = asTriplets(half)
    const archive = Buffer.concat([tarMember('half/half.mtx', '0', text.length, text), Buffer.alloc(1024)])
    await expect(read(archive)).rejects.toThrow(FLAGS)
    expect(await read(archive, { symmetry: 'symmetric' })).toBe(asTable(blockEntries(1, 5), '; '))
  })

  it('is converted only once it is settled', async () => {
    const convert = (options) => convertFile({ input: path, output: pathOf('out.mtx') }, resolveOptions(options), {})
    await expect(convert({})).rejects.toThrow(FLAGS)
    expect((await convert({ symmetry: 'general' })).nonzeros).toBe(9)
    expect((await convert({ symmetry: 'symmetric' })).nonzeros).toBe(13)
  })

  it('is described as stored, with the doubt', async () => {
    const info = await describeFile(path, resolveOptions({}), {})
    expect(info).toMatchObject({ matrix: { nonzeros: 9 }, doubtfulHalf: { side: 'upper', blockSize: 1 } })
  })
})
