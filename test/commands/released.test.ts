// What a release stored opens whole in every later one. The files in test/released are as it wrote them: never renew them.
import { cpSync, readdirSync, readFileSync, statSync, truncateSync, utimesSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { folderWith } from './folder.js'
import { krylovJson } from './run.js'

const RELEASED = fileURLToPath(new URL('../released', import.meta.url))
/** When the inputs were written, which is part of a job's fingerprint, and which git does not keep. */
const WRITTEN = 1_700_000_000

describe.each(readdirSync(RELEASED))('what version %s wrote', (version) => {
  function copy() {
    const folder = folderWith()
    cpSync(`${RELEASED}/${version}`, folder.cwd, { recursive: true })
    for (const name of ['A.mtx', 'b.txt']) utimesSync(folder.path(name), WRITTEN, WRITTEN)
    const resume = async (out) =>
      (await krylovJson(['batch', 'jobs.yaml', '--resume', '--out', out], { cwd: folder.cwd })).json
    return { ...folder, resume }
  }

  test('a finished batch is kept as it is', async () => {
    const { resume, results } = copy()
    const before = results('finished/results.jsonl')
    expect(await resume('finished')).toMatchObject({ jobs: 6, kept: 6, converged: 4, notConverged: 1, errors: 1 })
    expect(results('finished/results.jsonl')).toEqual(before)
  })

  test('a partly finished batch is completed', async () => {
    const { resume, results } = copy()
    const before = results('partial/results.jsonl')
    expect(await resume('partial')).toMatchObject({ kept: 3, setAside: 0, converged: 4, unfinished: 0 })
    expect(results('partial/results.jsonl').slice(0, 3)).toEqual(before)
  })

  test('the outputs of a batch are written again if they were cut', async () => {
    const { resume, path } = copy()
    const cut = ['finished/ic0.txt', 'finished/jacobi.npy', 'finished/steps.csv', 'finished/complex.mtx.gz']
    for (const name of cut) truncateSync(path(name), statSync(path(name)).size - 2)
    expect(await resume('finished')).toMatchObject({ kept: 2, converged: 4 })
    expect(String(readFileSync(path(cut[0])))).toMatch(/^(.+\n){9}$/)
  })

  test.each(readdirSync(`${RELEASED}/${version}/solutions`))('%s is a solution for --x0', async (name) => {
    const system = name.startsWith('complex') ? ['helmholtz2d:3', '--rhs-expr=k'] : ['A.mtx', 'b.txt']
    const { json } = await krylovJson(['solve', ...system, '--x0', `solutions/${name}`], {
      cwd: `${RELEASED}/${version}`,
    })
    expect(json).toMatchObject({ converged: true, iterations: 0 })
  })
})
