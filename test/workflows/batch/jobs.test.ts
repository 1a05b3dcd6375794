import { relative } from 'node:path'
import { describe, expect, test } from 'vitest'
import { SPELLED_OPTIONS } from '../../../src/options/command-line.js'
import { parseShard, partOf } from '../../../src/workflows/batch/folder.js'
import { listJobs } from '../../../src/workflows/batch/jobs.js'
import { Queue } from '../../../src/workflows/batch/queue.js'
import { folderWith } from '../../commands/folder.js'

const FILES = Object.fromEntries(
  ['a.mtx', 'b.txt', 'runs/A_2.mtx.gz', 'runs/A_10.mtx.gz', 'runs/.A_3.mtx.gz', 'x (1)/deep/K.mtx', 'y/K.mtx'].map(
    (name) => [name, ''],
  ),
)

/** The jobs of a file, with paths as seen from its folder. */
async function jobsOf(text, flags = {}, name = 'jobs.yaml') {
  const { cwd, path } = folderWith({ ...FILES, [name]: text })
  const jobs = await listJobs([path(name)], flags, path('out'))
  const local = ([key, value]) => [key, value?.startsWith(cwd) ? relative(cwd, value) : value]
  return jobs.map(({ id, files, options }) => ({
    id,
    ...Object.fromEntries(Object.entries(files).map(local)),
    ...options,
  }))
}

describe('a job file', () => {
  test('multiplies globs and lists, in natural order and with the matrix outermost', async () => {
    const jobs = await jobsOf(`
defaults: { rtol: 1e-10, time-limit: 60 }
jobs:
  - { matrix: a.mtx, rhs: b.txt, output: x.npy }
  - { matrix: "runs/A_*.mtx.gz", rhs: "{dir}/b_{1}.txt", precond: [jacobi, ilu0], output: "{stem}/{id}.npy" }`)
    const common = { rtol: 1e-10, 'time-limit': 60 }
    const run = (k, precond) => ({
      id: `A_${k}-${precond}`,
      matrix: `runs/A_${k}.mtx.gz`,
      rhs: `runs/b_${k}.txt`,
      output: `out/A_${k}/A_${k}-${precond}.npy`,
      precond,
      ...common,
    })
    expect(jobs).toEqual([
      { id: 'a', matrix: 'a.mtx', rhs: 'b.txt', output: 'out/x.npy', ...common },
      ...[run(2, 'jacobi'), run(2, 'ilu0'), run(10, 'jacobi'), run(10, 'ilu0')],
    ])
  })

  test('lets a job override the command line, and that the defaults', async () => {
    const text =
      'defaults: {rtol: 1e-3, atol: 1, rhs: b.txt}\njobs: [a.mtx, {matrix: a.mtx, rtol: 1e-5, atol: null, rhs-expr: k}]'
    expect(await jobsOf(text, { rtol: '1e-4' })).toMatchObject([
      { rtol: 1e-4, atol: 1, rhs: 'b.txt' },
      { rtol: 1e-5, rhs: undefined, rhsExpr: 'k' },
    ])
    expect((await jobsOf(text))[1]).not.toHaveProperty('atol')
  })

  test('takes every option of solve as a key', async () => {
    const defaults = Object.fromEntries(
      SPELLED_OPTIONS.flatMap(({ flag, schema }) =>
        schema.parse(undefined) === undefined ? [] : [[flag, schema.parse(undefined)]],
      ),
    )
    expect(Object.keys(defaults)).toContain('max-iter')
    expect(await jobsOf(JSON.stringify([{ matrix: 'a.mtx', ...defaults }]), {}, 'jobs.json')).toMatchObject([defaults])
  })

  test('splits a flag at its commas, unless the option takes them', async () => {
    const jobs = await jobsOf('- a.mtx', { variable: 'K,f', precond: 'none, ic0', coordinates: 'x,y.txt' })
    expect(jobs).toMatchObject(['none', 'ic0'].map((precond) => ({ precond, variable: 'K,f', coordinates: 'x,y.txt' })))
  })

  test('takes yes and no for a switch, and tells a word from the name of a file', async () => {
    const jobs = await jobsOf('- {matrix: a.mtx, project-rhs: Yes, estimate-error: no, null-space: [constant, b.txt]}')
    expect(jobs).toMatchObject([
      { 'project-rhs': true, 'estimate-error': false, 'null-space': 'constant' },
      { 'null-space': expect.stringMatching(/.[/\\]b\.txt$/) },
    ])
  })

  test('tells namesakes apart by what differs', async () => {
    const jobs = await jobsOf(`
- { matrix: "**/K.mtx", output: "{1}/x.txt" }
- { matrix: "poisson2d:4", restart: [10, 20] }
- { matrix: a.mtx, id: twin }
- { matrix: a.mtx, id: twin }`)
    expect(jobs.map(({ id }) => id)).toEqual([
      'K-x_1_-deep',
      'K-y',
      'poisson2d-4-restart10',
      'poisson2d-4-restart20',
      'twin',
      'twin-2',
    ])
    expect(jobs[2].matrix).toBe('poisson2d:4')
    expect(jobs[0].output).toBe('out/x (1)/deep/x.txt')
  })

  const CLEAN = 'defaults:\n  rtol: 1e-10\njobs:\n  - matrix: a.mtx\n    precond: ic0\n'
  test.each(
    Object.entries({
      'a byte-order mark and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      'CR alone': CLEAN.replaceAll('\n', '\r'),
      'tabs as indents': CLEAN.replaceAll('  ', '\t'),
      'no-break spaces': CLEAN.replaceAll(' ', '\u00a0'),
      "capitals and Fortran's exponent": CLEAN.replace('ic0', 'IC0').replace('1e-10', '1.D-10'),
      'a quoted number': CLEAN.replace('1e-10', '"1e-10"'),
      'JSON with tabs': JSON.stringify(
        { defaults: { rtol: 1e-10 }, jobs: [{ matrix: 'a.mtx', precond: 'ic0' }] },
        null,
        '\t',
      ),
      'anchors and merges': 'defaults: &d {rtol: 1e-10, precond: none}\njobs: [{precond: ic0, <<: *d, matrix: a.mtx}]',
    }),
  )('may have %s', async (_, text) => {
    expect(await jobsOf(text)).toEqual([{ id: 'a', matrix: 'a.mtx', rtol: 1e-10, precond: 'ic0' }])
  })

  test.each([
    ['max_iter: 5', /no key "max_iter"\. Did you mean max-iter\?/],
    ['timeLimit: 5', /Did you mean time-limit\?/],
    ['--rtol: 5', /Did you mean rtol\?/],
    ['preconditioner: ic0', /Did you mean precond\?/],
    ['tol: 1', /Did you mean rtol\?/],
    ['zzzzzz: 1', /The keys here are id, matrix/],
    ['precond: jacobbi', /precond must be one of .*Did you mean jacobi\?/],
    ['precond: jacobi, ilu0', /A list goes in brackets/],
    ['resume: true', /Give --resume on the command line/],
    ['precond: []', /is empty/],
    ['rtol: -1', /rtol must be a number of at least 0/],
    ['rtol:', /rtol has no value/],
    ['matrix: b.mtx', /given twice/],
    ['rhs: *.txt', /needs quotes/],
    ['output: {id}.npy', /needs quotes/],
    ['rhs: “b.txt”', /curly quotes/],
    ['rhs: "c*.txt"', /no file matches "c\*.txt"/],
    ['rhs: "b{1}.txt"', /no placeholder "\{1\}"/],
    ['rhs: "{steem}.txt"', /Did you mean \{stem\}\?/],
    ['rhs: "-"', /standard input/],
    ['rhs-expr: import(1)', /not a known function/],
    ['output: x.xyz', /the ending names the format/],
    ['output: ../x.npy', /not a file inside/],
    ['output: results.csv', /uses itself/],
    ['output: x.npy\n  precond: [none, jacobi]', /written by both "a-none" and "a-jacobi"\. Put \{id\}/],
    ['output: x.npy\n  x0: out/x.npy', /also an input/],
    ['<<: &loop {<<: *loop}', /inside its own anchor/],
  ])('is refused, with the line, for %j', async (line, message) => {
    const error = await jobsOf(`jobs:\n- matrix: a.mtx\n  ${line}\n`).catch((thrown) => thrown)
    expect(error.message).toMatch(/jobs\.yaml, line 3: /)
    expect(error.message).toMatch(message)
  })

  test.each([
    ['', /line 1: there is no list of jobs/],
    ['job:\n- a.mtx', /line 1: .*Did you mean jobs\?/],
    ['```yaml\n- a.mtx\n```', /Markdown fence/],
    ['matrix: a.mtx', /belongs in a job/],
    ['- a.mtx\n- {rtol: 1}', /line 2: this job has no matrix/],
    ['- a.mtx\n- poisson2d:x', /line 2: .*N must be a whole number/],
    ['- {matrix: a.mtx, rtol: 0,001}', /decimal comma/],
    ['- {matrix: a.mtx, rhs: b.txt, rhs-expr: k}', /not both/],
    [
      `- {matrix: a.mtx, ${['rtol', 'atol', 'max-iter'].map((key) => `${key}: [${[...Array(999).keys()]}]`)}}`,
      /more than 100000 jobs/,
    ],
    [Buffer.from('\ufeff- a.mtx', 'utf16le'), /Save it as UTF-8/],
  ])('is refused as a whole (%#)', async (text, message) => {
    await expect(jobsOf(text)).rejects.toThrow(message)
  })
})

test('shards take every job once, in parts that differ by one at most', () => {
  const jobs = [...Array(23).keys()]
  for (const count of [1, 4, 23, 40]) {
    const parts = Array.from({ length: count }, (_, k) => partOf(jobs, parseShard(`${k + 1}/${count}`)))
    expect(parts.flat()).toEqual(jobs)
    expect(Math.max(...parts.map(({ length }) => length))).toBe(Math.ceil(23 / count))
  }
  for (const text of ['0/4', '5/4', '1', '/4', '1.5/4']) expect(() => parseShard(text)).toThrow('--shard must be I/N')
})

test('a runner keeps to its matrix, and an idle one takes half of the longest row', () => {
  const queue = new Queue([...'aaaaab'].map((matrix, id) => ({ id, files: { matrix } })))
  expect([0, 1, 1, 0, 1, 0, 1, 0].map((runner) => queue.next(runner)?.id)).toEqual([
    0,
    5,
    3,
    1,
    4,
    2,
    undefined,
    undefined,
  ])
})
