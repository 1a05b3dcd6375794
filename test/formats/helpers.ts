import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, expect } from 'vitest'
import { inputPlace, readFile, readVectorsFile, toCsr } from '../../src/formats/index.js'
import { storedOf } from '../../src/formats/io/source.js'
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

export function sourceOf(text) {
  const bytes = Buffer.from(text)
  const session = { pacer: new Pacer(), threads: 2, credit: 0, streams: [] }
  return storedOf('input', bytes.length, session, (target, at) => bytes.copy(target, 0, at)).part(0)
}

/** The matrix in a file, as it is stored. */
export async function readMatrixFile(path, options = {}) {
  const { main } = await readFile(path, { ...options, wants: 'matrix' })
  return toCsr(main, inputPlace(path), new Pacer(options.signal))
}

/** The one vector in a file. */
export async function readVector(path, length, options = {}) {
  const columns = await readVectorsFile(path, length, options)
  expect(columns).toHaveLength(1)
  return columns[0]
}

/** A matrix as text, such as `1 0; 2+3i 4`. */
export function spelled({ rows, cols, field, rowPtr, colIdx, values }) {
  const table = Array.from({ length: rows }, () => Array(cols).fill(0))
  for (let row = 0; row < rows; row++) {
    for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) {
      table[row][colIdx[at]] = field === 'real' ? values[at] : `${values[2 * at]}+${values[2 * at + 1]}i`
    }
  }
  return table.map((row) => row.join(' ')).join('; ')
}

export const market = (banner, ...lines) => `%%MatrixMarket ${banner}\n${lines.join('\n')}\n`

/** The error that a promise rejects with, or its value if it does not. */
export const failureOf = (promise) => promise.catch((error) => error)

/** A .npy file, whose header need not be true. */
export function npy(dtype, shape, bytes = Buffer.alloc(0)) {
  const header = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape.join(', ')},), }\n`
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, 'latin1'),
    bytes,
  ])
}

/** A header of a tar archive, whose size need not be true, and the padded content. */
export function tarMember(name, type, size, content) {
  const header = Buffer.alloc(512 + 512 * Math.ceil(content.length / 512))
  for (const [at, text] of Object.entries({
    0: name,
    124: size.toString(8),
    148: ' '.repeat(8),
    156: type,
    257: 'ustar',
  }))
    header.write(text, Number(at))
  header.write(`${header.reduce((sum, byte) => sum + byte).toString(8)}\0`, 148)
  header.write(content, 512)
  return header
}
