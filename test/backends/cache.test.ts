import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { cachedBinary } from '../../src/backends/gpu/cache.js'
import { scratch } from '../formats/helpers.js'

const { pathOf, fileOf } = scratch()
let folder: string
let compilations: number

/** Each compilation gives another text, which shows where a binary came from. */
const binaryOf = async (...identity) =>
  String(await cachedBinary(identity, async () => Buffer.from(`#${++compilations}`)))
const onlyFile = () => join(folder, ...readdirSync(folder))

beforeEach(({ task }) => {
  folder = pathOf(`${task.id}/krylov`)
  compilations = 0
  vi.stubEnv('KRYLOV_CACHE', folder)
})
afterEach(() => vi.unstubAllEnvs())

it('compiles once for each identity', async () => {
  const binaries = [await binaryOf('a', 'bc'), await binaryOf('ab', 'c'), await binaryOf('a', 'bc')]
  expect(binaries).toEqual(['#1', '#2', '#1'])
})

it.each([
  ['emptied', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -1)],
  ['altered', (bytes) => bytes.with(-1, 0)],
])('replaces a file that was %s', async (_, damage) => {
  await binaryOf('a')
  writeFileSync(onlyFile(), damage(readFileSync(onlyFile())))
  expect([await binaryOf('a'), await binaryOf('a')]).toEqual(['#2', '#2'])
})

it('works with a folder that cannot be made', async () => {
  vi.stubEnv('KRYLOV_CACHE', join(fileOf(''), 'krylov'))
  expect([await binaryOf('a'), await binaryOf('a')]).toEqual(['#1', '#2'])
})

// Root may write in any folder.
it.skipIf(process.getuid?.() === 0)('works with a read-only folder', async () => {
  mkdirSync(pathOf('read-only'), { mode: 0o555 })
  vi.stubEnv('KRYLOV_CACHE', pathOf('read-only'))
  expect([await binaryOf('a'), await binaryOf('a')]).toEqual(['#1', '#2'])
})

it('leaves nothing behind when a file cannot be replaced', async () => {
  await binaryOf('a')
  const file = onlyFile()
  rmSync(file)
  mkdirSync(file)
  expect([await binaryOf('a'), onlyFile()]).toEqual(['#2', file])
})
