import { execFileSync } from 'node:child_process'
import { open, writeFile } from 'node:fs/promises'
import { PassThrough } from 'node:stream'
import { gzipSync } from 'node:zlib'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { failureOf, market, readMatrixFile, readVector, scratch } from './helpers.js'

vi.mock('node:os', async (original) => ({ ...(await original()), totalmem: () => 2 ** 30 }))
afterEach(() => vi.restoreAllMocks())

const { fileOf, pathOf } = scratch()
const GENERAL = 'matrix coordinate real general'
const ENTRIES = 100_000
const LARGE = market(GENERAL, `1 1 ${ENTRIES}`, '1 1 0.25\n'.repeat(ENTRIES))

function fifo(name) {
  execFileSync('mkfifo', [pathOf(name)])
  return pathOf(name)
}

function fakeStdin() {
  const stdin = new PassThrough()
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin)
  return stdin
}

describe('sources', () => {
  it('reports progress up to the size of the file', async () => {
    const onProgress = vi.fn()
    await readMatrixFile(fileOf(LARGE), { onProgress })
    expect(onProgress.mock.calls.length).toBeGreaterThan(1)
    expect(onProgress).toHaveBeenLastCalledWith(LARGE.length, LARGE.length)
  })

  it('reads gzip from standard input', async () => {
    fakeStdin().end(gzipSync(LARGE))
    expect([...(await readMatrixFile('-')).values]).toEqual([ENTRIES / 4])
  })

  it('reads UTF-16 in either byte order', async () => {
    const little = Buffer.from(`\ufeff${LARGE}`, 'utf16le')
    for (const bytes of [little, Buffer.from(little).swap16(), gzipSync(little)]) {
      expect([...(await readMatrixFile(fileOf(bytes))).values]).toEqual([ENTRIES / 4])
    }
  })

  it('keeps apart reads that overlap', async () => {
    const paths = ['0.25', '0.75'].map((value) => fileOf(LARGE.replaceAll('0.25', value), value))
    const matrices = await Promise.all(paths.map((path) => readMatrixFile(path)))
    expect(matrices.map(({ values }) => values[0] / ENTRIES)).toEqual([0.25, 0.75])
  })

  it.each([
    ['nothing', ''],
    ['half a file', LARGE.slice(0, 5000)],
    ['half a gzip', gzipSync(LARGE).subarray(0, 1500)],
  ])('is interrupted while standard input is silent after %s', async (_, content) => {
    fakeStdin().write(content)
    await expect(readMatrixFile('-', { signal: AbortSignal.timeout(30) })).rejects.toMatchObject({
      code: 'interrupted',
    })
  })

  it('is interrupted in the middle of a file, or before it', async () => {
    const controller = new AbortController()
    const options = { signal: controller.signal, onProgress: () => controller.abort() }
    await expect(readMatrixFile(fileOf(LARGE), options)).rejects.toMatchObject({ code: 'interrupted' })
    await expect(readVector(fileOf('1'), 1, options)).rejects.toMatchObject({ code: 'interrupted' })
  })

  const damaged = gzipSync(LARGE)
  damaged[damaged.length - 6] ^= 1

  it.each([
    ['is empty', ''],
    ['gzip data is truncated', gzipSync(LARGE).subarray(0, -4)],
    ['gzip data is damaged', damaged],
    ['bzip2', 'BZh91AY&SY'],
    ['binary data', Buffer.of(1, 0, 2, 3)],
    ['line 3: the line is longer than', market(GENERAL, '1 1 1', '1'.repeat(3 << 20))],
  ])('says "%s"', async (cause, content) => {
    for (const read of [readMatrixFile, (path) => readVector(path, 1)]) {
      const error = await failureOf(read(fileOf(content)))
      expect(error).toMatchObject({ code: 'malformed-file', message: expect.stringContaining(cause) })
    }
  })

  it.each([
    ['no such file', pathOf('absent')],
    ['a directory', pathOf('.')],
  ])('says "%s"', async (cause, path) => {
    const error = await failureOf(readMatrixFile(path))
    expect(error).toMatchObject({ code: 'unreadable-file', message: expect.stringContaining(cause) })
  })

  it('refuses a header on a pipe that promises more than the machine holds', async () => {
    fakeStdin().end(market(GENERAL, '9 9 100000000', '1 1 1'))
    await expect(readMatrixFile('-')).rejects.toMatchObject({ code: 'out-of-memory' })
  })
})

describe.skipIf(process.platform === 'win32')('named pipes', () => {
  it('waits for a writer', async () => {
    const path = fifo('late')
    const [matrix] = await Promise.all([readMatrixFile(path), writeFile(path, LARGE)])
    expect([...matrix.values]).toEqual([ENTRIES / 4])
  })

  it('is interrupted with no writer, and with a silent one', async () => {
    const path = fifo('silent')
    const read = () => readMatrixFile(path, { signal: AbortSignal.timeout(30) })
    await expect(read()).rejects.toMatchObject({ code: 'interrupted' })
    const writer = await open(path, 'r+')
    await expect(read()).rejects.toMatchObject({ code: 'interrupted' })
    await writer.close()
  })
})
