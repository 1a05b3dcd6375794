import { deflateSync, gzipSync } from 'node:zlib'
import { describe, expect, it, vi } from 'vitest'
import { pack } from '../../src/formats/binary/pack.js'
import { zipChunks } from '../../src/formats/containers/zip.js'
import { readFile } from '../../src/formats/index.js'
import { failureOf, market, npy, readMatrixFile, readVector, scratch } from './helpers.js'
import { rocalution, rocsparseio, SAMPLES } from './samples.js'

vi.mock('node:os', async (original) => ({ ...(await original()), totalmem: () => 2 ** 30 }))

const { fileOf } = scratch()
const BILLION = 1_000_000_000
const GENERAL = 'matrix coordinate real general'
const codeOf = async (content) => (await failureOf(readFile(fileOf(content), { wants: 'either' }))).code

/** A .mat file of one compressed array of doubles, which stops after the length of its values. */
function matlab(rows, cols) {
  const parts = [6, 8, 6, 0, 5, 8, rows, cols, 0x10001, 0x41, 9, 8 * rows * cols]
  const array = deflateSync(pack('little', ['u4', 14, 4 * parts.length + 8 * rows * cols, ...parts]))
  return Buffer.concat([SAMPLES['dense.mat'].subarray(0, 128), pack('little', ['u4', 15, array.length]), array])
}

const freefem = (rows, entries) => `# Sparse Matrix (Morse)\n${rows} ${rows} 0 ${entries}\n1 1 1\n`
const octave = (rows, entries) =>
  `# name: A\n# type: sparse matrix\n# nnz: ${entries}\n# rows: ${rows}\n# columns: ${rows}\n1 1 1\n`

function npz(rows, entries) {
  const arrays = {
    format: npy('|S3', [1], Buffer.from('coo')),
    shape: npy('<i8', [2], pack('little', ['i8', rows, rows])),
    data: npy('<f8', [entries]),
    row: npy('<i4', [entries]),
    col: npy('<i4', [entries]),
  }
  const members = Object.entries(arrays).map(([name, bytes]) => [`${name}.npy`, () => [bytes]])
  return Buffer.concat([...zipChunks(Object.fromEntries(members))])
}

describe('a header', () => {
  it.each([
    ['Matrix Market', market(GENERAL, `9 9 ${BILLION}`, '1 1 1')],
    ['a Matrix Market array', market('matrix array real general', '40000 40000', '1')],
    ['Harwell-Boeing', SAMPLES['system.rua'].toString().replace('        10 ', `${BILLION} `)],
    ['.npy', npy('<f8', [40000, 40000])],
    ['.npz', npz(9, BILLION)],
    ['.mat', matlab(20000, 20000)],
    ['PETSc', pack('big', ['i4', 1211216, 9, 9, BILLION])],
    ['a dense PETSc matrix', pack('big', ['i4', 1211216, 40000, 40000, -1])],
    ['a PETSc vector', pack('big', ['i4', 1211214, BILLION])],
    ['rocALUTION', rocalution(30000, ['i8', 4, 4, BILLION])],
    ['rocsparseio', rocsparseio([2, 0, 4, 4, BILLION], 0, ['i4'], ['i4'], ['f8'])],
    ['FreeFEM', freefem(9, BILLION)],
    ['a FreeFEM vector', `${BILLION}\t\n\t1`],
    ['Octave', octave(9, BILLION)],
    ['a hypre vector', `0 ${BILLION}\n0 1\n1 1\n2 1\n`],
    ['CSR', `${BILLION}\n${Array.from({ length: 400 }, (_, row) => row + 1).join('\n')}`],
    ["AmgX's vectors", market(GENERAL, '%%AMGX rhs', '9000000 9000000 1', '1 1 1')],
  ])('of %s that promises more than the file holds is malformed', async (_, content) => {
    expect(await codeOf(content)).toBe('malformed-file')
  })

  it.each([
    ['Matrix Market', market(GENERAL, '9 9 50000000')],
    ['.npy', npy('<f8', [8000, 8000])],
  ])('of %s that promises more than the machine holds is refused before its values', async (_, header) => {
    // Enough bytes that could inflate to the promise, and that would be malformed if they were read.
    const content = gzipSync(Buffer.concat([Buffer.from(header), Buffer.alloc(1 << 20, 'x')]), { level: 0 })
    const error = await failureOf(readMatrixFile(fileOf(content)))
    expect(error).toMatchObject({ code: 'out-of-memory', message: expect.stringMatching(/needs .*GB.* has 1/) })
  })

  it.each([
    ['Matrix Market', market(GENERAL, '100000000 100000000 1', '1 1 1')],
    ['more rows than an index counts', market(GENERAL, '3000000000 3000000000 1', '1 1 1')],
    ['triplets', '1 1 1\n100000000 100000000 1\n'],
    ['.npz', npz(100_000_000, 0)],
    ['.npy', npy('<f8', [100_000_000, 0])],
    ['.mat', matlab(100_000_000, 0)],
    ['PETSc', pack('big', ['i4', 1211216, 100_000_000, 0, -1])],
    ['rocsparseio', rocsparseio([4, 100_000_000, 1, 0], 0, ['i4'], ['i4'], ['f8'])],
    ['FreeFEM', freefem(100_000_000, 1)],
    ['Octave', octave(100_000_000, 1)],
    ["Octave's range", '# name: b\n# type: double_range\n1 100000000 1\n'],
    ['hypre', '0 99999999 0 99999999\n0 0 1\n'],
    ['deal.II', '(99999999,99999999) 1\n'],
    ["PETSc's script", '% Size = 100000000 100000000\n% Nonzeros = 1\nzzz = [\n1 1 1\n];\n'],
  ])('of %s with nothing but empty rows is too large', async (_, content) => {
    expect(await codeOf(content)).toBe('too-large')
  })
})

describe('gzip that inflates to 10 GB', () => {
  /** Members of a gzip file may follow one another. */
  const endless = (head, line) =>
    Buffer.concat([gzipSync(head), ...Array(1000).fill(gzipSync(line.repeat(1e7 / line.length)))])
  const SMALL = market(GENERAL, '1 1 1', '1 1 1')

  it.each([
    ['triplets', '', '1 1 0.500\n', /inflates past the limit/],
    ['entries under a header', market(GENERAL, '9 9 30000000'), '1 1 0.500\n', /inflates past the limit/],
    ["hypre's entries", '0 9 0 9\n', '1 1 0.500\n', /inflates past the limit/],
    ['blank lines', SMALL, '\n', /blank lines and comments than the limit/],
    ['comments', SMALL, `${'%'.repeat(9999)}\n`, /inflates past the limit/],
    ['one line', SMALL, '1', /longer than the limit/],
    ['a binary file', SAMPLES['system.petsc'], '\0', /inflates past the limit/],
  ])('of %s is refused near its start', async (_, head, line, message) => {
    const onProgress = vi.fn()
    await expect(readMatrixFile(fileOf(endless(head, line)), { onProgress })).rejects.toThrow(message)
    const [read, total] = onProgress.mock.lastCall
    expect(read).toBeLessThan(total / 2)
  })

  it('is no obstacle to a vector of equal values', async () => {
    const rows = 10_000_000
    const { values } = await readVector(fileOf(gzipSync(npy('<f8', [rows], Buffer.alloc(8 * rows)))), rows)
    expect(values.length).toBe(rows)
  })
})
