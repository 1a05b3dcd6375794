// Text that reads as numbers, but not as those that were meant.
import { describe, expect, it } from 'vitest'
import { readFile, readVectorsFile } from '../../src/formats/index.js'
import { krylov } from '../commands/run.js'
import { readMatrixFile, readVector, scratch, spelled } from './helpers.js'

const { fileOf } = scratch()
const matrixIn = async (content, hints = {}) => spelled(await readMatrixFile(fileOf(content), hints))
const valuesIn = async (content, hints = {}) => [...(await readVector(fileOf(content), 4, hints)).values]

describe('a common factor', () => {
  it.each(['b =\n\n   1.0e+03 *\n', '1.0e-04 *', 'b = 1.0E+003  *', 'Common scale factor is 1000', '1000 *'])(
    'is refused in %j',
    async (line) => {
      await expect(valuesIn(`${line}\n1.5\n2.5\n3.5\n4.5`)).rejects.toThrow('common factor')
      await expect(valuesIn(`${line}\nColumns 1 through 4\n1.5 2.5 3.5 4.5`)).rejects.toThrow('common factor')
      await expect(matrixIn(`${line}\n1.5 2.5\n3.5 4.5`, { format: 'dense' })).rejects.toThrow('common factor')
      await expect(valuesIn(`${'1.5\n'.repeat(2000)}${line.replace('b =\n', '')}\n2`)).rejects.toThrow('common factor')
    },
  )

  it.each(['b =', '*** case 10 ***', '* step 2 *'])('is not seen in %j', async (title) => {
    expect(await valuesIn(`${title}\n1\n2\n3\n4`)).toEqual([1, 2, 3, 4])
  })
})

describe('node numbers beside loads', () => {
  const loads = (nodes, rest = '') => nodes.map((node, at) => `${node} ${at}.5${rest}`).join('\n')

  it.each([
    loads([101, 102, 103, 104]),
    loads([0, 2, 5, 9]),
    loads([40, 10, 30, 20]),
    loads([7, 7, 8, 9]),
    loads(['1.1e1', '1.2e1', '1.3e1', '1.5e1']),
    loads([11, 12, 14, 15], ' 0'),
    loads([11, 12, 14, 15], '+2i'),
    `node load\n${loads([11, 12, 14, 15])}`,
    '10 5\n20 0\n30 0\n40 -5',
  ])('are doubted in %j, and the flag takes them for values', async (content) => {
    const path = fileOf(content)
    for (const role of ['rhs', 'guess']) {
      await expect(readVectorsFile(path, 4, { role })).rejects.toThrow(
        /node or row numbers.*remove that.*--format dense/,
      )
    }
    await expect(readFile(path, { wants: 'either' })).rejects.toThrow(/node or row numbers|should be an index/)
    expect((await readVectorsFile(path, 4, { format: 'dense' })).length).toBeGreaterThan(1)
  })

  it('are real parts under a header, or if they hardly change', async () => {
    expect(await valuesIn(`# re im\n${loads([5, 6, 8, 9])}`)).toEqual([5, 0.5, 6, 1.5, 8, 2.5, 9, 3.5])
    expect(await valuesIn(loads([0, 1, 0, 0]))).toEqual([0, 0.5, 1, 1.5, 0, 2.5, 0, 3.5])
  })

  it('may list only the loaded nodes', async () => {
    await expect(valuesIn(loads([4, 2]))).rejects.toThrow('--format indexed')
    expect(await valuesIn(loads([4, 2]), { format: 'indexed' })).toEqual([0, 1.5, 0, 0.5])
  })
})

describe('decimal commas between commas', () => {
  const TRIPLETS = '1,1,4,5\n1,2,-1,5\n2,2,3,75'

  it.each([TRIPLETS, `row,col,value\n${TRIPLETS}`, `${TRIPLETS}\n2,1,7`, `2,1,7\n${TRIPLETS}`, '1, 1, 4,5E-3\r\n'])(
    'are doubted in %j',
    async (content) => {
      await expect(matrixIn(content)).rejects.toThrow('decimal comma')
      await expect(matrixIn(content, { format: 'triplets' })).rejects.toThrow('decimal comma')
    },
  )

  it('are settled by a header, or by a point anywhere', async () => {
    expect(await matrixIn(`row,column,re,im\n${TRIPLETS}`)).toBe('4+5i -1+5i; 0 3+75i')
    expect(await matrixIn(`${TRIPLETS}.5`)).toBe('4+5i -1+5i; 0 3+75.5i')
    await expect(valuesIn('1,4,5\n4,2,5', { format: 'indexed' })).rejects.toThrow(/decimal comma.*"index,re,im"/)
    expect(await valuesIn('index,re,im\n1,4,5\n4,2,5', { format: 'indexed' })).toEqual([4, 5, 0, 0, 0, 0, 2, 5])
  })
})

describe.each([
  '%% MatrixMarket matrix coordinate real general\n',
  'MatrixMarket matrix coordinate real general\n',
  '%%MatrixMarkte matrix array real general\n',
  '%%Matrix Market\n',
  '',
])('a size line under %j', (banner) => {
  it.each([
    ['4 1 3\n1 1 5\n2 1 6\n4 1 7', [5, 6, 0, 7]],
    ['4 3\n1 5\n2 6\n4 7', [5, 6, 0, 7]],
    ['4 1\n5\n6\n0\n7', [5, 6, 0, 7]],
    ['4 1\n5 1\n6 1\n0 1\n7 1', [5, 1, 6, 1, 0, 1, 7, 1]],
  ])('is no part of the vector %j', async (body, values) => {
    await expect(valuesIn(banner + body)).rejects.toThrow(/size line.*--format mtx/)
    await expect(readFile(fileOf(banner + body), { wants: 'either' })).rejects.toThrow(/size line.*--format mtx/)
    expect(await valuesIn(banner + body, { format: 'mtx' })).toEqual(values)
  })

  it('that is a length is doubted, unless the system has that length and there is no banner', async () => {
    const content = `${banner}4\n5\n6\n0\n7`
    await expect(readFile(fileOf(content), { wants: 'either' })).rejects.toThrow(/size line.*--format mtx/)
    if (banner) await expect(valuesIn(content)).rejects.toThrow(/size line.*--format mtx/)
    expect(await valuesIn(content, banner ? { format: 'mtx' } : {})).toEqual([5, 6, 0, 7])
  })

  it('is no entry of a matrix', async () => {
    const content = `${banner}2 2 3\n1 1 4\n1 2 5\n2 1 6`
    await expect(matrixIn(content)).rejects.toThrow(/size line.*--format mtx/)
    expect(await matrixIn(content, { format: 'mtx' })).toBe('4 5; 6 0')
  })
})

it.each(['%MatrixMarket matrix array real general\n4 1', '% from a Matrix Market file'])(
  'reads a vector under %j',
  async (top) => expect(await valuesIn(`${top}\n5\n6\n0\n7`)).toEqual([5, 6, 0, 7]),
)

it('says in the summary that b made x complex', async () => {
  const solve = async (b) => (await krylov(['solve', 'poisson2d:2', fileOf(b)])).stdout
  expect(await solve('1.5 1\n2 1\n3 1\n4 1')).toMatch(/^b .*\n +taken as complex, so x is complex/m)
  expect(await solve('1.5\n2\n3\n4')).not.toContain('complex')
})
