import { describe, expect, it } from 'vitest'
import { failureOf, readMatrixFile, readVector, scratch, spelled } from './helpers.js'
import { COMPLEX, ENTRIES, REAL } from './samples.js'

const { fileOf } = scratch()
const read = async (content, hints = {}) => spelled(await readMatrixFile(fileOf(content), hints))
const listed = (spell) => ENTRIES.map(([row, column, value], at) => spell(row, column, value, at)).join('\n')
const PLAIN = listed((row, column, value) => `${row} ${column} ${value}`)
const denseRows = REAL.split('; ').map((line) => line.split(' '))

describe('a matrix as text', () => {
  it.each([
    ['triplets', PLAIN],
    ['triplets under a title, as typeset', `Case 2 of 3\n${PLAIN.replaceAll('-', '\u2212')}`],
    ['triplets from 0', listed((row, column, value) => `${row - 1} ${column - 1} ${value}`)],
    ['triplets in reverse', PLAIN.split('\n').reverse().join('\n')],
    [
      "MATLAB's triplets",
      `${listed((...all) =>
        all
          .slice(0, 3)
          .map((each) => each.toExponential(7))
          .join('   '),
      )}\n4 4 0`,
    ],
    ['a spreadsheet', `\ufeffStiffness;;\r\n;;\r\nI;J;K\r\n${PLAIN.replaceAll(' ', ';').replaceAll('.', ',')}\r\n;;`],
    ["pandas' triplets", `,row,col,data\n${listed((row, column, value, at) => [at, row, column, value])}`],
    ["R's triplets", `"","i","j","x"\n${listed((row, column, value, at) => [`"${at + 1}"`, row, column, value])}`],
    ['a table', denseRows.map((cells) => cells.join('\t')).join('\n')],
    ['a table under names', `a,b,c,d\n${denseRows.join('\n')}`],
    ["pandas' table", `,0,1,2,3\n${denseRows.map((cells, row) => [row, ...cells]).join('\n')}`],
  ])('is read from %s', async (_, content) => {
    expect(await read(content)).toBe(REAL)
  })

  it.each([
    listed((row, column, value) => `${row} ${column} ${value} ${2 * value}`),
    `row_index,col_index,real,imag\n${listed((row, column, value) => [row, column, value, 2 * value])}`,
    listed((row, column, value) => `${row} ${column} ${value}${value < 0 ? '' : '+'}${2 * value}j`),
  ])('is complex in case %#', async (content) => {
    expect(await read(content)).toBe(COMPLEX)
  })

  it('takes its size from a last line of zero, which stores nothing', async () => {
    const matrix = await readMatrixFile(fileOf('1 1 2.5\n3 4 0\n'))
    expect([matrix.rows, matrix.cols, [...matrix.values]]).toEqual([3, 4, [2.5]])
  })
})

describe('a doubt', () => {
  const THREE = '1 1 4\n2 2 5\n3 3 6\n'
  it.each([
    [THREE, /line 1: .*triplets, or a dense.*--format triplets/, { format: 'triplets' }, '4 0 0; 0 5 0; 0 0 6'],
    [THREE, /--format dense/, { format: 'dense' }, '1 1 4; 2 2 5; 3 3 6'],
    [`4 4 10\n${PLAIN}`, /line 1: "4 4 10" may be a size line.*--format mtx/, { format: 'mtx' }, REAL],
    ['2 3\n1 2 3\n4 5 6\n', /line 1: .*size line.*--format mtx/, { format: 'mtx' }, '1 2 3; 4 5 6'],
    ['1 1 4\n0 1 5\n', /line 2: .*from 0 or from 1.*--index-base 0/, { indexBase: 0 }, '0 5; 0 4'],
    ['1 2 5 0\n2 1 6 1\n', /line 1: .*counts the lines.*--format triplets/, { format: 'triplets' }, '0 5+0i; 6+1i 0'],
    ['1 4.5 5\n2 6 7\n', /counts the lines.*--format indexed/, { format: 'dense' }, '1 4.5 5; 2 6 7'],
  ])('about %j is named with the flag that settles it', async (content, message, hints, matrix) => {
    await expect(read(content)).rejects.toThrow(message)
    expect(await read(content, hints)).toBe(matrix)
  })

  it('about a vector is settled likewise', async () => {
    const path = fileOf('2 7.5\n1 6.5\n3 8.5\n')
    await expect(readVector(path, 3, { formatFlag: '--rhs-format' })).rejects.toThrow('--rhs-format indexed')
    expect([...(await readVector(path, 3, { format: 'indexed' })).values]).toEqual([6.5, 7.5, 8.5])
    expect([...(await readVector(fileOf('3\n1\n2\n4\n'), 3, { format: 'mtx' })).values]).toEqual([1, 2, 4])
  })
})

it.each([
  [`1 1 n/a\n${PLAIN}`, {}, /line 1: "n\/a" is not a number/],
  [`i j v\n1 1 not yet known\n${PLAIN}`, {}, /line 2: "not" is not a number/],
  ['(4.5),1\n2,3.5\n', {}, /line 1: "\(4.5\)" is not a number.*title/],
  [`col,row,value\n${PLAIN.replaceAll(' ', ',')}`, {}, /line 1: the header .*--format triplets/],
  [`${PLAIN}\n2 1.5 3`, {}, /line 11: cell 2 should be an index, but is 1.5/],
  [`${PLAIN}\n-1 1 3`, {}, /line 11: cell 1 should be an index/],
  [`${PLAIN}\n2 2`, {}, /line 11: this line has 2 cells/],
  [`${PLAIN}\n0 0 3`, { indexBase: 1 }, /line 11: the row index 0 .* outside 1 to 4/],
  [`4 4 11\n${PLAIN}`, { format: 'mtx' }, /line 1: .*declares 11 entries, but 10 follow/],
  [`3 3 10\n${PLAIN}`, { format: 'mtx' }, /line 9: the row index 4 .* outside 1 to 3/],
])('refuses case %#', async (content, hints, message) => {
  expect(await failureOf(read(content, hints))).toMatchObject({
    code: 'malformed-file',
    message: expect.stringMatching(message),
  })
})
