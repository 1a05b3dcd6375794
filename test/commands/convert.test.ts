import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { readMatrix } from '../../src/index.js'
import { market, readVector, scratch, spelled } from '../formats/helpers.js'
import { REAL, RHS, SAMPLES, samplePath } from '../formats/samples.js'
import { ENTRY, expectRefusal, krylov, krylovJson, start } from './run.js'

const { pathOf, fileOf } = scratch()
const cwd = pathOf('')
const matrixIn = async (name) => spelled(await readMatrix(pathOf(name)))
const vectorIn = async (name) => [...(await readVector(pathOf(name), 4)).values]

describe.concurrent('convert', () => {
  it('carries a right-hand side along where there is a place for it', async () => {
    const { exit, json } = await krylovJson(['convert', samplePath('system.tar.gz'), 'whole.petsc'], { cwd })
    expect(exit).toBe(0)
    expect(json).toMatchObject({ kind: 'matrix', rows: 4, nonzeros: 10, rhs: 'whole.petsc', warnings: [] })
    expect(readFileSync(pathOf('whole.petsc'))).toEqual(SAMPLES['system.petsc'])
  })

  it('warns where there is none', async () => {
    const result = await krylov(['convert', samplePath('system-v6.mat'), 'alone.csv'], { cwd })
    expect(result).toMatchObject({
      exit: 0,
      stdout: 'Wrote alone.csv (CSV): a real matrix of 4 × 4 with 10 entries\n',
      stderr: expect.stringMatching(/^warning: .*right-hand side.*--rhs-output/),
    })
    expect(await matrixIn('alone.csv')).toBe(REAL)
  })

  it('writes the variables that are named', async () => {
    const flags = ['--variable', 'K,f', '--rhs-output', 'f.npy']
    expect((await krylov(['convert', samplePath('several.mat'), 'K.mtx.gz', ...flags], { cwd })).exit).toBe(0)
    expect([await matrixIn('K.mtx.gz'), await vectorIn('f.npy')]).toEqual([REAL, RHS])
  })

  it('takes a vector as a row', async () => {
    const { json } = await krylovJson(['convert', fileOf('1;2,5;-3;0,1', 'row.csv'), 'b.txt'], { cwd })
    expect([json.kind, readFileSync(pathOf('b.txt'), 'utf8')]).toEqual(['vector', '1\n2.5\n-3\n0.1\n'])
  })

  it('works between pipes, with only the data on stdout', async () => {
    const { exit, stdout } = await krylov(['convert', '-', '-'], { input: gzipSync(SAMPLES['csc.npz']) })
    expect([exit, stdout]).toEqual([0, SAMPLES['plain.mtx'].toString().replace('% four\n', '')])
  })

  it('mirrors a triangle that counts from 0', async () => {
    const args = ['convert', fileOf('1 0 3\n1 1 5\n', 'half.txt'), 'full.npz', '--index-base=0', '--symmetry=symmetric']
    expect((await krylov(args, { cwd })).exit).toBe(0)
    expect(await matrixIn('full.npz')).toBe('0 3; 3 5')
  })

  it('keeps a symmetric file as one triangle', async () => {
    const input = market('matrix coordinate complex hermitian', '2 2 2', '1 1 4 0', '2 1 1 -2')
    expect((await krylov(['convert', '-', '-'], { input })).stdout).toBe(input)
  })

  it.each([
    ['header', 'row,col,value\n1,1,\n2,2,\n3,1,\n1,3,\n'],
    ['bare', '1,1,\n2,2,\n3,1,\n1,3,\n'],
    ['pandas', ',row,col,data\n0,1,1,\n1,2,2,\n2,3,1,\n3,1,3,\n'],
  ])('refuses triplets whose values are all empty, unless they are called a pattern: %s', async (name, content) => {
    const [input, output] = [fileOf(content, `empty-${name}.csv`), `empty-${name}.mtx`]
    await expectRefusal(['convert', input, output], 2, 'malformed-file', /a row and a column but no value/, { cwd })
    expect(existsSync(pathOf(output))).toBe(false)
    expect((await krylov(['convert', input, output, '--format=triplets'], { cwd })).exit).toBe(0)
    expect(await matrixIn(output)).toBe('1 0 1; 0 1 0; 1 0 0')
  })

  it('takes whole numbers before empty cells for a complex vector under the header re,im', async () => {
    const input = fileOf('re,im,\n1,2,\n3,4,\n5,6,\n7,8,\n', 'parts.csv')
    expect((await krylov(['convert', input, 'parts.npy'], { cwd })).exit).toBe(0)
    expect(await vectorIn('parts.npy')).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
  })

  const own = fileOf(SAMPLES['plain.mtx'], 'own.mtx')
  it.each([
    [[own, own], 'bad-output', /overwrite/],
    [[own, 'never.xlsx'], 'bad-output', /\.mtx, \.npy/],
    [[own, 'never.npz', '--rhs-output=b.npy'], 'bad-option', /no right-hand side/],
    [[own, '-'], 'bad-option', /--json needs stdout/],
  ])('refuses case %#', async (args, code, message) => {
    await expectRefusal(['convert', ...args], 2, code, message, { cwd })
    expect([existsSync(pathOf('never.npz')), readFileSync(own)]).toEqual([false, SAMPLES['plain.mtx']])
  })
})

describe.runIf(process.platform === 'linux')('an old file is all that is left', () => {
  function folderWith(name) {
    const folder = pathOf(`with-${name}`)
    mkdirSync(folder)
    writeFileSync(`${folder}/${name}`, 'old')
    const expectUntouched = () =>
      expect([readdirSync(folder), readFileSync(`${folder}/${name}`, 'utf8')]).toEqual([[name], 'old'])
    return { folder, expectUntouched }
  }

  it.each(['A.mtx.gz', 'A.npz'])('when there is no room for the new %s', (name) => {
    const { folder, expectUntouched } = folderWith(name)
    const command = ['-c', 'ulimit -f 64; exec "$@"', 'sh', process.execPath, ENTRY, 'convert', 'poisson3d:30', name]
    const { status, stderr } = spawnSync('sh', command, { cwd: folder, encoding: 'utf8' })
    expect([status, stderr]).toEqual([3, `error: ${name}: writing failed: file too large.\n`])
    expectUntouched()
  })

  it('when the process is killed while writing', async () => {
    const { folder, expectUntouched } = folderWith('killed.mtx.gz')
    const watcher = watch(folder)
    const { child, ended } = start(['convert', 'poisson3d:100', 'killed.mtx.gz'], { cwd: folder })
    await once(watcher, 'change')
    child.kill('SIGKILL')
    watcher.close()
    expect((await ended).signal).toBe('SIGKILL')
    expectUntouched()
  })
})

it('fails when its reader closes the pipe midway', async () => {
  const { child, ended } = start(['convert', 'poisson3d:40', '-'])
  await once(child.stdout, 'data')
  child.stdout.destroy()
  expect(await ended).toMatchObject({
    exit: 3,
    stderr: expect.stringMatching(/^error: standard output: writing failed/),
  })
})
