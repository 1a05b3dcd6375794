import { describe, expect, it } from 'vitest'
import { readMatrixFile, readVectorFile } from '../../src/formats/index.js'
import { CORPUS, corpusPath, corpusTable } from '../corpus.js'
import { failureOf } from './helpers.js'

function expectFigures({ rows, cols, field, rowPtr, colIdx, values }, expected) {
  const width = field === 'complex' ? 2 : 1
  const found = { nonzeros: 0, squares: 0, re: 0, im: 0, checksum: 0 }
  for (let row = 0; row < rows; row++) {
    for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) {
      const [re, im = 0] = values.subarray(at * width, (at + 1) * width)
      found.nonzeros += Number(re !== 0 || im !== 0)
      found.squares += re * re + im * im
      found.re += re
      found.im += im
      found.checksum += (row + 1) * (2 * colIdx[at] + 1) * re
    }
  }
  expect({ rows, cols, complex: width === 2, nonzeros: found.nonzeros }).toEqual({
    rows: expected.rows,
    cols: expected.cols,
    complex: expected.complex,
    nonzeros: expected.nonzeros,
  })
  const tolerance = 1e-12 * expected.frobenius
  expect(Math.abs(Math.sqrt(found.squares) - expected.frobenius)).toBeLessThanOrEqual(tolerance)
  expect(Math.hypot(found.re - expected.sum[0], found.im - expected.sum[1])).toBeLessThanOrEqual(tolerance)
  expect(Math.abs(found.checksum - expected.checksum)).toBeLessThanOrEqual(tolerance * rows * cols)
}

const asColumn = ({ field, values }, rows) => ({
  rows,
  cols: 1,
  field,
  rowPtr: new Int32Array(rows + 1).map((_, row) => row),
  colIdx: new Int32Array(rows),
  values,
})

describe.skipIf(!CORPUS)('format samples', () => {
  const samples = corpusTable('formats', 'expected.json')
  const isRead = ([file, { format, header }]) =>
    format === 'text-vector' ||
    (format === 'matrix-market' && !file.endsWith('.bz2')) ||
    (format === 'numpy-npy' && header.startsWith('<f8'))
  const readable = samples.filter((sample) => isRead(sample) && sample[1].status !== 'invalid')

  it.each(readable.filter(([, { format }]) => format === 'matrix-market'))('%s as a matrix', async (file, expected) => {
    const matrix = await readMatrixFile(corpusPath('formats', file))
    expect(matrix.colIdx.length).toBe(expected.nnz)
    expectFigures(matrix, expected)
  })

  it.each(readable.filter(([, { kind }]) => kind === 'vector'))('%s as a vector', async (file, expected) => {
    expectFigures(asColumn(await readVectorFile(corpusPath('formats', file), expected.rows), expected.rows), expected)
  })

  const CAUSES = [
    [/^unknown (\w+) in the banner/, "banner's $1 is"],
    [/^incomplete banner/, "banner's object"],
    [/not a number/, 'is not a (whole )?number'],
    [/^negative/, 'not negative'],
    [/^index/, 'is outside 1 to'],
    [/^more entries/, 'goes on after'],
    [/^file ends inside the header/, 'ends before'],
    [/^file ends before/, 'ends after|an entry is'],
    [/overflows/, 'too large for double'],
    [/^empty/, 'is empty'],
    [/not square/, 'must be square'],
  ]

  it.each(samples.filter((sample) => isRead(sample) && sample[1].status === 'invalid'))(
    '%s is refused with its cause',
    async (file, { reason }) => {
      const { code, message } = await failureOf(readMatrixFile(corpusPath('formats', file)))
      const [pattern, cause] = CAUSES.find(([known]) => known.test(reason))
      expect(code).toBe(/overflows/.test(reason) ? 'non-finite-input' : 'malformed-file')
      expect(message).toContain(reason === 'empty file' ? `${file}: ` : `${file}, line `)
      expect(message).toMatch(new RegExp(cause.replace('$1', pattern.exec(reason)[1])))
    },
  )

  it.each(samples.filter((sample) => !isRead(sample)))('%s is refused, not misread', async (file, { kind, rows }) => {
    const path = corpusPath('formats', file)
    const error = await failureOf(kind === 'vector' ? readVectorFile(path, rows) : readMatrixFile(path))
    expect(error).toMatchObject({ code: 'malformed-file', message: expect.stringContaining(file) })
  })
})

describe.skipIf(!CORPUS)('public matrices', () => {
  it.each(corpusTable('matrices', 'reference.json'))('%s', async (_, { file, rhs_file, rows, nnz, field }) => {
    const matrix = await readMatrixFile(corpusPath('matrices', file))
    expect([matrix.rows, matrix.cols, matrix.colIdx.length, matrix.field]).toEqual([rows, rows, nnz, field])
    if (rhs_file) expect((await readVectorFile(corpusPath('matrices', rhs_file), rows)).values.length).toBe(rows)
  })
})
