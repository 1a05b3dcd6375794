import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll } from 'vitest'
import { ByteSource } from '../../src/formats/source.js'
import { Pacer } from '../../src/runtime/pacer.js'

export const casePath = (name) => fileURLToPath(new URL(`../cases/${name}`, import.meta.url))

/** A folder that lasts as long as the test file, and a way to put files in it. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'krylov-formats-'))
  afterAll(() => rmSync(folder, { recursive: true, force: true }))
  const pathOf = (name) => join(folder, name)
  const fileOf = (content, name = 'input') => {
    writeFileSync(pathOf(name), content)
    return pathOf(name)
  }
  return { pathOf, fileOf }
}

/** A source that delivers `text` in chunks of these sizes, over and over. */
export function sourceOf(text, sizes = [1 << 16]) {
  async function* chunks() {
    const bytes = Buffer.from(text)
    for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length]) {
      yield bytes.subarray(at, at + sizes[turn % sizes.length])
    }
  }
  return new ByteSource('input', Number.POSITIVE_INFINITY, new Pacer(), chunks())
}

export const market = (banner, ...lines) => `%%MatrixMarket ${banner}\n${lines.join('\n')}\n`

/** The error that a promise rejects with, or its value if it does not. */
export const failureOf = (promise) => promise.catch((error) => error)
