import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { readFile, readVectorsFile, toColumns, toCsr } from '../../src/formats/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { CORPUS, corpusPath, corpusTable } from '../corpus.js'
import { failureOf, readMatrixFile, readVector, scratch } from './helpers.js'

const { fileOf } = scratch()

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

const asMatrix = (data) => toCsr(data, { name: '' }, new Pacer())
const asColumn = ([vector], rows) => asMatrix({ rows, cols: 1, ...vector })

describe.skipIf(!CORPUS)('format samples', () => {
  const samples = corpusTable('formats', 'expected.json')
  const isRefused = ([file, { header }]) => file.endsWith('.bz2') || header === 'level 4'
  const readable = samples.filter((sample) => !isRefused(sample) && sample[1].status !== 'invalid')

  it.each(readable)('%s gives its figures, plain and gzipped', async (file, expected) => {
    const path = corpusPath('formats', file)
    for (const input of file.endsWith('.gz') ? [path] : [path, fileOf(gzipSync(readFileSync(path)))]) {
      const { main, variable } = await readFile(input, { wants: 'either' })
      const matrix = await asMatrix(main)
      expect(matrix.colIdx.length).toBe(expected.nnz)
      expectFigures(matrix, expected)
      if (expected.variable) expect(variable).toBe(expected.variable)
      if (expected.kind === 'matrix') expect(await readMatrixFile(input)).toEqual(matrix)
      const vector = expected.kind === 'vector' ? expected : expected.rhs
      if (vector) expectFigures(await asColumn(await readVectorsFile(input, vector.rows), vector.rows), vector)
    }
  })

  it.each(readable)('%s has a right-hand side inside if and only if it should', async (file, { rhs: expected }) => {
    const { rhs, main } = await readFile(corpusPath('formats', file), { wants: 'either' })
    expect(rhs !== undefined).toBe(expected !== undefined)
    if (rhs) expectFigures(await asColumn(await toColumns(rhs, main.rows, {}, new Pacer()), main.rows), expected)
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

  it.each(samples.filter((sample) => sample[1].status === 'invalid'))(
    '%s is refused with its cause',
    async (file, { reason }) => {
      const { code, message } = await failureOf(readMatrixFile(corpusPath('formats', file)))
      const [pattern, cause] = CAUSES.find(([known]) => known.test(reason))
      expect(code).toBe(/overflows/.test(reason) ? 'non-finite-input' : 'malformed-file')
      expect(message).toContain(reason === 'empty file' ? `${file}: ` : `${file}, line `)
      expect(message).toMatch(new RegExp(cause.replace('$1', pattern.exec(reason)[1])))
    },
  )

  it.each(samples.filter(isRefused))('%s is refused by its name, with the way to convert it', async (file) => {
    await expect(readMatrixFile(corpusPath('formats', file))).rejects.toThrow(/bzip2 -d|MATLAB 4.*-v7/)
  })
})

describe.skipIf(!CORPUS)('public matrices', () => {
  it.each(corpusTable('matrices', 'reference.json'))('%s', async (_, { file, rhs_file, rows, nnz, field }) => {
    const matrix = await readMatrixFile(corpusPath('matrices', file))
    expect([matrix.rows, matrix.cols, matrix.colIdx.length, matrix.field]).toEqual([rows, rows, nnz, field])
    if (rhs_file) expect((await readVector(corpusPath('matrices', rhs_file), rows)).values.length).toBe(rows)
  })
})
