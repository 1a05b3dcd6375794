import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, linkSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { Writable } from 'node:stream'
import { gunzipSync } from 'node:zlib'
import fc from 'fast-check'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { checkOutput, writeMatrixFile, writeTextFile, writeVectorFile } from '../../src/formats/index.js'
import { generate } from '../../src/gallery/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { assemble } from '../../src/sparse/assembly/assemble.js'
import { casePath, failureOf, readMatrixFile, readVector, scratch } from './helpers.js'

afterEach(() => vi.restoreAllMocks())

const { fileOf, pathOf } = scratch()
const SMALL = { field: 'real', values: Float64Array.of(1.5, -0) }
const SMALL_TEXT = '%%MatrixMarket matrix array real general\n2 1\n1.5\n-0\n'
const value = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(-0, 0, 1, 2, 234))
const fields = fc.constantFrom('real', 'complex')
const flatten = (field, pairs) => Float64Array.from(pairs.flatMap((pair) => (field === 'real' ? [pair[0]] : pair)))

describe('round trips', () => {
  it.each(['mtx', 'mtx.gz', 'txt', 'txt.gz', 'csv', 'CSV.GZ', 'npy'])('keeps every bit in .%s', async (ending) => {
    const path = pathOf(`x.${ending}`)
    const counting = [1, 2, 3].map((row) => [row, 5])
    await fc.assert(
      fc.asyncProperty(fields, fc.array(fc.tuple(value, value), { minLength: 1 }), async (field, pairs) => {
        const vector = { field, values: flatten(field, pairs) }
        await writeVectorFile(path, vector)
        expect(await readVector(path, pairs.length)).toEqual(vector)
      }),
      { seed: 5, numRuns: 80, examples: [counting, [[12, 345.5]]].map((pairs) => ['complex', pairs]) },
    )
    const long = { field: 'complex', values: new Float64Array(200_002).map((_, at) => Math.tan(at)).subarray(2) }
    await writeVectorFile(path, long)
    const { values } = await readVector(path, 100_000)
    expect(values.every((found, at) => found === long.values[at])).toBe(true)
  })

  it('keeps every bit of a matrix, whole or as a triangle', async () => {
    const positions = fc.uniqueArray(fc.tuple(fc.nat(5), fc.nat(5), value, value), { selector: ([i, j]) => 6 * i + j })
    const mirrors = fc.constantFrom(undefined, 'symmetric', 'hermitian', 'skew')
    await fc.assert(
      fc.asyncProperty(fields, positions, mirrors, async (field, all, mirror) => {
        const entries = all.filter(([i, j]) => !mirror || j < i || (j === i && mirror !== 'skew'))
        const [rowIdx, colIdx] = [0, 1].map((axis) => Int32Array.from(entries, (entry) => entry[axis]))
        const pairs = entries.map((entry) => entry.slice(2))
        const triplets = { rows: 6, cols: mirror ? 6 : 7, field, rowIdx, colIdx, values: flatten(field, pairs) }
        const matrix = await assemble(triplets, new Pacer(), mirror)
        await writeMatrixFile(pathOf('a.mtx'), matrix, { mirror, comment: 'two\n1 1 1' })
        expect(await readMatrixFile(pathOf('a.mtx'))).toEqual(matrix)
      }),
      { seed: 6, numRuns: 150 },
    )
  })

  it('writes the bytes that NumPy writes', async () => {
    await writeVectorFile(pathOf('x.npy'), await readVector(casePath('c07_x.npy'), 64))
    expect(readFileSync(pathOf('x.npy'))).toEqual(readFileSync(casePath('c07_x.npy')))
  })

  it('refuses a .npy that is cut off, too long, of another length or not finite', async () => {
    const bytes = readFileSync(casePath('c07_x.npy'))
    await expect(readVector(fileOf(bytes.subarray(0, 50)), 64)).rejects.toThrow('ends inside its header')
    await expect(readVector(fileOf(bytes.subarray(0, -1)), 64)).rejects.toThrow('ends inside its values')
    await expect(readVector(fileOf(Buffer.concat([bytes, bytes])), 64)).rejects.toThrow('goes on after')
    await expect(readVector(fileOf(bytes), 63)).rejects.toMatchObject({ code: 'size-mismatch' })
    await expect(readVector(fileOf(bytes.fill(0xff, bytes.length - 8)), 64)).rejects.toThrow('row 64 holds NaN')
  })
})

describe('writing', () => {
  it.each(['old.txt', 'old.txt.gz'])('leaves %s whole, and nothing else, when the content fails', async (name) => {
    const path = fileOf('old', name)
    const before = readdirSync(pathOf('.'))
    function* failing() {
      yield 'x'.repeat(1 << 20)
      throw new RangeError('no more')
    }
    await expect(writeTextFile(path, failing())).rejects.toThrow(RangeError)
    expect([readFileSync(path, 'utf8'), readdirSync(pathOf('.'))]).toEqual(['old', before])
  })

  it('leaves no file when interrupted', async () => {
    const matrix = await generate('poisson2d:8', new Pacer())
    const writing = writeMatrixFile(pathOf('never.mtx.gz'), matrix, { signal: AbortSignal.abort() })
    await expect(writing).rejects.toMatchObject({ code: 'interrupted' })
    expect(existsSync(pathOf('never.mtx.gz'))).toBe(false)
  })

  it('compresses text whose name ends in .gz', async () => {
    await writeTextFile(pathOf('history.gz'), ['a', 'é'])
    expect(gunzipSync(readFileSync(pathOf('history.gz'))).toString()).toBe('aé')
  })

  it('writes through a link, even a dangling one, and keeps the permissions', async () => {
    symlinkSync('behind.mtx', pathOf('link.mtx'))
    await writeTextFile(pathOf('link.mtx'), ['first'])
    chmodSync(pathOf('behind.mtx'), 0o600)
    await writeVectorFile(pathOf('link.mtx'), SMALL)
    expect(readFileSync(pathOf('behind.mtx'), 'utf8')).toBe(SMALL_TEXT)
    expect(lstatSync(pathOf('behind.mtx')).mode & 0o777).toBe(0o600)
    expect(lstatSync(pathOf('link.mtx')).isSymbolicLink()).toBe(true)
  })

  it('writes into a named pipe instead of replacing it', async () => {
    const path = pathOf('pipe')
    execFileSync('mkfifo', [path])
    const [text] = await Promise.all([readFile(path, 'utf8'), writeVectorFile(path, SMALL)])
    expect([text, lstatSync(path).isFIFO()]).toEqual([SMALL_TEXT, true])
  })

  it('writes Matrix Market to standard output, and reports a closed pipe', async () => {
    const write = vi.fn((_chunk, _encoding, done) => done())
    vi.spyOn(process, 'stdout', 'get').mockReturnValue(new Writable({ write }))
    await writeVectorFile('-', SMALL)
    expect(write.mock.calls.map(([chunk]) => chunk).join('')).toBe(SMALL_TEXT)
    write.mockImplementation((_chunk, _encoding, done) => done(Object.assign(new Error('EPIPE'), { syscall: 'write' })))
    await expect(writeVectorFile('-', SMALL)).rejects.toMatchObject({ code: 'write-failed' })
  })

  it.skipIf(!existsSync('/dev/full'))('reports a full disk', async () => {
    const error = await failureOf(writeVectorFile('/dev/full', SMALL))
    expect(error).toMatchObject({ code: 'write-failed', message: expect.stringContaining('no space left') })
  })
})

describe('checkOutput', () => {
  const input = fileOf('old', 'input.mtx')
  symlinkSync(input, pathOf('soft.mtx'))
  linkSync(input, pathOf('hard.mtx'))
  mkdirSync(pathOf('folder.mtx'))

  it.each([
    ['-', 'vector'],
    ['/dev/null', 'matrix'],
    ['/dev/stdout', 'vector'],
    [pathOf('new.npy'), 'vector'],
    [pathOf('new.mtx.gz'), 'matrix'],
    [fileOf('old', 'report'), 'text'],
  ])('accepts case %#', (path, kind) =>
    expect(checkOutput(path, kind, [input, 'poisson3d:8'])).resolves.toBeUndefined(),
  )

  it.each([
    ['', 'text', 'name is empty'],
    [pathOf('absent/x.mtx'), 'vector', 'folder does not exist'],
    [pathOf('input.mtx/x.mtx'), 'vector', 'not a directory'],
    [pathOf('folder.mtx'), 'vector', 'is a directory'],
    [pathOf('x'), 'vector', '.csv, .mtx, .npy'],
    [pathOf('x.gz'), 'vector', 'the ending names the format'],
    [pathOf('a.mat'), 'matrix', 'the ending names the format'],
    [input, 'text', 'would overwrite'],
    [pathOf('soft.mtx'), 'vector', 'would overwrite'],
    [pathOf('hard.mtx'), 'matrix', 'would overwrite'],
  ])('refuses case %#', async (path, kind, cause) => {
    const error = await failureOf(checkOutput(path, kind, ['poisson3d:8', input]))
    expect(error).toMatchObject({ code: 'bad-output', message: expect.stringContaining(cause) })
  })

  it.skipIf(process.getuid?.() === 0)('refuses a read-only file or folder', async () => {
    chmodSync(fileOf('old', 'locked.mtx'), 0o444)
    mkdirSync(pathOf('locked'), 0o555)
    await expect(checkOutput(pathOf('locked.mtx'), 'vector', [])).rejects.toThrow('permission denied')
    await expect(checkOutput(pathOf('locked/x.mtx'), 'vector', [])).rejects.toThrow('permission denied')
  })
})
