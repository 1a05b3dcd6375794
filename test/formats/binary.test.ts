import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { pack } from '../../src/formats/binary/pack.js'
import { zipChunks } from '../../src/formats/containers/zip.js'
import { columnsOf, readFile, writeMatrixFile } from '../../src/formats/index.js'
import { failureOf, npy, readMatrixFile, readVector, scratch, spelled } from './helpers.js'
import { COMPLEX, REAL, RHS, SAMPLES, samplePath } from './samples.js'

const { fileOf, pathOf } = scratch()

describe('the sample system', () => {
  const names = Object.keys(SAMPLES).filter((name) => name !== 'several.mat')

  it.each(names)('is read from %s, whatever it is called, and gzipped', async (name) => {
    for (const content of name.endsWith('.gz') ? [SAMPLES[name]] : [SAMPLES[name], gzipSync(SAMPLES[name])]) {
      const matrix = spelled(await readMatrixFile(fileOf(content)))
      expect(matrix.replaceAll(/(?<![\d.])0\+0i/g, '0')).toBe(name.startsWith('complex') ? COMPLEX : REAL)
      const { rhs } = await readFile(fileOf(content), { wants: 'matrix' })
      expect(rhs && [...rhs.values]).toEqual(name.startsWith('system') ? RHS : undefined)
    }
  })

  it('is written as the bytes that PETSc writes', async () => {
    const { main, rhs } = await readFile(samplePath('system.petsc'), { wants: 'matrix' })
    await writeMatrixFile(pathOf('A.petsc'), main, { rhs: columnsOf(rhs) })
    expect(readFileSync(pathOf('A.petsc'))).toEqual(SAMPLES['system.petsc'])
  })

  it("is written in rocALUTION's layout", async () => {
    await writeMatrixFile(pathOf('A.csr'), await readMatrixFile(samplePath('csr.npz')))
    expect(readFileSync(pathOf('A.csr'))).toEqual(SAMPLES['new.csr'])
  })
})

it("tells PETSc's singles from doubles that would end with the file", async () => {
  const matrix = pack('big', ['i4', 1211216, 2, 2, 4, 2, 2, 0, 1, 0, 1], ['f4', 1, 2, 3, 4])
  const path = fileOf(Buffer.concat([matrix, pack('big', ['i4', 1211214, 2], ['f4', 5, 6])]))
  const { main, rhs } = await readFile(path, { wants: 'matrix' })
  expect([spelled(main), [...rhs.values]]).toEqual(['1 2; 3 4', [5, 6]])
})

describe('a file of several variables', () => {
  const path = samplePath('several.mat')

  it('lists them where it cannot choose', async () => {
    await expect(readMatrixFile(path)).rejects.toThrow(/--variable.*K \(4 × 4, sparse\), M .* f \(1 × 4\)/)
    await expect(readVector(path, 4)).rejects.toThrow(/more than one vector of 4 values.*--variable/)
    await expect(readMatrixFile(path, { variable: 'k' })).rejects.toThrow(/no matrix or vector named "k".*K \(/)
  })

  it('gives the ones that are named', async () => {
    const { main, rhs } = await readFile(path, { wants: 'matrix', variable: 'K', rhsVariable: 'f' })
    expect([spelled(main), [...rhs.values]]).toEqual([REAL, RHS])
    expect([...(await readVector(path, 4, { variable: 'g' })).values]).toEqual(RHS.map((value) => 2 * value))
  })
})

it.each([
  [/HDF5 data is damaged or cut off/, 'MATLAB 7.3 MAT-file, Platform: GLNXA64'],
  [/bzip2 -d/, 'BZh91AY&SY'],
  [/xz -d/, Buffer.from('\xfd7zXZ\0', 'latin1')],
  [/pickled.*save_npz/, npy('|O', [1], Buffer.alloc(8))],
  [/"<f16".*astype/, npy('<f16', [1], Buffer.alloc(16))],
  [/3 dimensions/, npy('<f8', [1, 1, 1], Buffer.alloc(8))],
  [/spreadsheet.*CSV/, Buffer.concat([...zipChunks({ 'xl/workbook.xml': () => [Buffer.from('<a/>')] })])],
  [/finite elements/, SAMPLES['system.rua'].toString().replace('RUA', 'RUE')],
  [/line 7: the row index 5 .* outside 1 to 4/, SAMPLES['system.rua'].toString().replace('124123', '125123')],
])('refuses a file with %s', async (message, content) => {
  const error = await failureOf(readMatrixFile(fileOf(content)))
  expect(error).toMatchObject({ code: 'malformed-file', message: expect.stringMatching(message) })
})
