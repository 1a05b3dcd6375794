// No command loses an earlier file, or mixes two things in one.
import { spawnSync } from 'node:child_process'
import { closeSync, lstatSync, openSync, readdirSync, symlinkSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { describeUnder } from '../mpi/launch.js'
import { diagonal, folderWith } from './folder.js'
import { ENTRY, expectRefusal, krylov, krylovJson, preloading } from './run.js'

const SHORT = ['solve', 'poisson2d:9', '--solver=cg', '--precond=ic0', '--max-iter=2']
const OLD = '0.5\n'.repeat(81)
const codesOf = ({ warnings }) => warnings.map(({ code }) => code)

describe('a solve that falls short', () => {
  test.each(['txt', 'npy', 'mtx.gz'])('keeps the older x.%s under the first free number', async (ending) => {
    const { cwd, read } = folderWith({ [`x.${ending}`]: OLD, [`x.1.${ending}`]: 'older' })
    const { exit, json, stderr } = await krylovJson([...SHORT, '-o', `x.${ending}`], { cwd })
    expect([exit, json.replaced]).toEqual([1, `x.2.${ending}`])
    expect(stderr).toContain(`kept as x.2.${ending}`)
    expect([read(`x.1.${ending}`), read(`x.2.${ending}`)]).toEqual(['older', OLD])
    const resumed = await krylovJson([...SHORT.slice(0, -1), '--max-iter=0', '--x0', `x.${ending}`], { cwd })
    expect(resumed.json.relativeResidual).toBeCloseTo(json.relativeResidual, 12)
  })

  test('keeps it beside the file that a link leads to', async () => {
    const { cwd, path, read } = folderWith({ 'store/x.txt': OLD })
    symlinkSync('store/x.txt', path('link.txt'))
    const { json } = await krylovJson([...SHORT, '-o', 'link.txt'], { cwd })
    expect([json.replaced, read('store/x.1.txt')]).toEqual([path('store/x.1.txt'), OLD])
    expect([lstatSync(path('link.txt')).isSymbolicLink(), read('link.txt') === OLD]).toEqual([true, false])
  })

  test('does not keep it under the name of another output', async () => {
    const { cwd, read } = folderWith({ 'x.csv': OLD })
    const { json } = await krylovJson([...SHORT, '-o', 'x.csv', '--history', 'x.1.csv'], { cwd })
    expect([json.replaced, read('x.2.csv')]).toEqual(['x.2.csv', OLD])
  })

  test.each([
    ['its own x0', OLD, [...SHORT, '--x0', './x.txt']],
    ['an empty file', '', SHORT],
    ['anything, if it converges after all', OLD, SHORT.slice(0, -1)],
  ])('simply replaces %s', async (_, old, args) => {
    const { cwd, read } = folderWith({ 'x.txt': old })
    const { json } = await krylovJson([...args, '-o', 'x.txt'], { cwd })
    expect([json.replaced, readdirSync(cwd), read('x.txt') === old]).toEqual([undefined, ['x.txt'], false])
  })

  test.each([
    ['a time limit', ['--time-limit=0'], {}],
    ['a signal', [], { ...preloading('interrupt-factoring'), KRYLOV_TEST_SIGNAL: 'SIGINT' }],
  ])('replaces nothing if %s came before any progress', async (_, flags, env) => {
    const { cwd, read } = folderWith({ 'x.txt': OLD })
    const { stdout, stderr } = await krylov([...SHORT, ...flags, '-o', 'x.txt'], { cwd, env })
    expect([readdirSync(cwd), read('x.txt')]).toEqual([['x.txt'], OLD])
    expect(stderr).toContain('x.txt was left as it was')
    expect(stdout).not.toMatch(/--x0|^x /m)
  })

  test('counts the unsolved columns, and has progressed if any has', async () => {
    const { cwd, read } = folderWith({ 'b.txt': '0 1 2\n'.repeat(81), 'x.txt': OLD })
    const late = await krylovJson([...SHORT, 'b.txt', '--time-limit=0', '-o', 'x.txt'], { cwd })
    expect(late.json.message).toBe('Column 2 of b: The time limit was reached. 2 of 3 columns are unsolved.')
    expect(read('x.txt')).toBe(OLD)
    expect((await krylovJson([...SHORT, 'b.txt', '-o', 'x.txt'], { cwd })).json.replaced).toBe('x.1.txt')
  })

  describeUnder('MPICH', (on) => {
    test('keeps the older x once', async () => {
      const { cwd, read } = folderWith({ 'x.txt': OLD })
      const { json } = await krylovJson([...SHORT, '-o', 'x.txt'], on(2, { cwd }))
      expect([json.replaced, read('x.1.txt'), readdirSync(cwd).length]).toEqual(['x.1.txt', OLD, 2])
    })
  })
})

test.each([
  [['a.mtx', '-o', 'x.txt'], ['no-rhs']],
  [['a.mtx'], []],
  [['a.mtx', '--rhs-expr=k', '-o', 'x.txt'], []],
  [['poisson2d:3', '-o', 'x.txt'], []],
])('solve %j warns of %j', async (args, codes) => {
  const { cwd } = folderWith({ 'a.mtx': diagonal(1, 2) })
  expect(codesOf((await krylovJson(['solve', ...args], { cwd })).json)).toEqual(codes)
})

test.each([
  [['solve', 'poisson2d:3', '-o', 'a.txt', '--history'], '--output and --history'],
  [['generate', 'poisson2d:3', 'a.txt', '--coordinates'], 'OUT and --coordinates'],
  [['convert', 'poisson2d:3', 'a.txt', '--rhs-output'], 'OUT and --rhs-output'],
])('%j refuses a link to its other output', async (args, names) => {
  const { cwd, path, read } = folderWith({ 'a.txt': OLD })
  symlinkSync('a.txt', path('link.txt'))
  await expectRefusal([...args, 'link.txt'], 2, 'bad-output', `${names} cannot both be link.txt.`, { cwd })
  expect(read('a.txt')).toBe(OLD)
})

test.each(['--null-space', '--near-null-space', '--coordinates', '--fields'])(
  'bench neither writes over the file of %s nor takes it from standard input',
  async (flag) => {
    const { cwd, read } = folderWith({ 'in.csv': OLD })
    const args = ['bench', 'poisson2d:9', flag]
    await expectRefusal([...args, 'in.csv', '--csv', 'in.csv'], 2, 'bad-output', /overwrite the input in.csv/, { cwd })
    expect(read('in.csv')).toBe(OLD)
    await expectRefusal([...args, '-'], 2, 'bad-option', /cannot be standard input/, { input: OLD })
  },
)

describe.runIf(process.platform === 'linux')('standard output', () => {
  const SOLVE = ['solve', 'poisson2d:3']

  test.each(['/dev/stdout', '/dev/fd/1', '/proc/self/fd/1'])('as %s gets x alone', async (name) => {
    const [named, dash] = await Promise.all([name, '-'].map((output) => krylov([...SOLVE, '-o', output])))
    expect([named.stdout, named.stderr]).toEqual([dash.stdout, expect.stringContaining('Converged')])
  })

  test.each([
    [[...SOLVE, '-o'], 'out.txt', 'Converged'],
    [[...SOLVE, '--history'], 'out.csv', 'Converged'],
    [[...SOLVE, '--report'], 'out.html', 'Converged'],
    [['generate', 'poisson2d:3'], 'out.mtx', 'Wrote'],
    [['convert', 'poisson2d:3'], 'out.mtx', 'Wrote'],
    [['bench', 'poisson2d:3', '--backend=cpu', '--precond=none', '--csv'], 'out.csv', 'Fastest'],
    [['batch', 'poisson2d:3', '--report'], 'out.html', '1 of 1 job converged'],
  ])('redirected to the file of %j leaves the text to standard error', (args, name, text) => {
    const { cwd, path, read } = folderWith()
    const file = openSync(path(name), 'w')
    const { status, stderr } = spawnSync(process.execPath, [ENTRY, ...args, name], {
      cwd,
      stdio: ['ignore', file, 'pipe'],
    })
    closeSync(file)
    expect([status, String(stderr), read(name).length > 0]).toEqual([0, expect.stringContaining(text), true])
  })

  test('takes one thing only', async () => {
    await expectRefusal([...SOLVE, '-o', '/dev/stdout'], 2, 'bad-option', /--json needs stdout/)
    const { exit, stderr } = await krylov([...SOLVE, '-o', '-', '--history', '/dev/fd/1'])
    expect([exit, stderr]).toEqual([2, expect.stringContaining('cannot both be standard output')])
  })
})

test.each([[['solve', 'poisson2d:3']], [['batch', 'poisson2d:3']], [['--help']]])(
  '%j runs for a user with no name, home or shell',
  async (args) => {
    const env = { ...preloading('no-user'), SHELL: undefined, HOME: undefined }
    expect(await krylov(args, { cwd: folderWith().cwd, env })).toMatchObject({ exit: 0, stderr: '' })
  },
)
