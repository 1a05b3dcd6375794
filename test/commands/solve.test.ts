import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, it } from 'vitest'
import { readMatrix, solve } from '../../src/index.js'
import { casePath, market, readVector, scratch } from '../formats/helpers.js'
import { fromValues, largest, minus, trueResidual } from '../reference.js'
import { expectRefusal, krylov, krylovJson } from './run.js'

const { pathOf, fileOf } = scratch()
const example = (name) => fileURLToPath(new URL(`../../matrices/${name}`, import.meta.url))
const POISSON = [example('poisson.mtx'), example('poisson-b.txt')]
const A = await readMatrix(POISSON[0])
const b = await readVector(POISSON[1], A.rows)

const general = (name, ...lines) => fileOf(market('matrix coordinate real general', ...lines), name)
const identity = general('identity.mtx', '3 3 3', '1 1 1', '2 2 1', '3 3 1')
const codesOf = ({ warnings }) => warnings.map(({ code }) => code)

/** The values of an x that was printed as Matrix Market. */
const printedX = ({ stdout }) => stdout.trim().split('\n').slice(2).join(' ').split(' ').map(Number)
const about = (values) => values.map((value) => expect.closeTo(value, 12))

describe('the report', () => {
  it.each([
    ['iluk', '--fill-level', 'fillLevel', 3],
    ['ilut', '--fill-factor', 'fillFactor', 1],
    ['ssor', '--omega', 'omega', 1.6],
  ])('of %s echoes %s, which changes the steps', async (precond, flag, field, value) => {
    const args = ['solve', ...POISSON, '--solver', 'gmres', '--precond', precond]
    const usual = await krylovJson(args)
    const { exit, json } = await krylovJson([...args, flag, value, '--output', pathOf(`${precond}.txt`)])
    const { residual, rhs } = trueResidual(A, b, await readVector(pathOf(`${precond}.txt`), A.rows))
    expect([exit, json.method[field]]).toEqual([0, value])
    expect(json.iterations).not.toBe(usual.json.iterations)
    expect(residual).toBeLessThanOrEqual(1e-8 * rhs)
  })

  it('is one JSON document with every field', async () => {
    const { exit, stderr, json } = await krylovJson(['solve', ...POISSON, '--threads=1', '-o', pathOf('x.txt')])
    const { residual, rhs } = trueResidual(A, b, await readVector(pathOf('x.txt'), A.rows))
    const [number, text] = [expect.any(Number), expect.any(String)]
    expect([exit, stderr]).toEqual([0, ''])
    expect(json).toMatchObject({
      schemaVersion: 1,
      version: JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version,
      converged: true,
      reason: 'rtol',
      iterations: json.attempts[0].iterations,
      relativeResidual: expect.closeTo(residual / rhs, 13),
      // Every row's largest entry is 4.
      scaledResidual: expect.closeTo(residual / rhs, 13),
      backwardError: number,
      residualNorm: expect.closeTo(residual, 13),
      tolerance: expect.closeTo(1e-8 * rhs, 16),
      rhs: { source: POISSON[1], norm: expect.closeTo(rhs, 12) },
      matrix: { source: POISSON[0], rows: 576, cols: 576, nonzeros: 2784, field: 'real', symmetry: 'symmetric' },
      method: { solver: 'cg', precond: 'ic0', backend: 'cpu', device: text, threads: 1, precision: 'double' },
      seconds: { read: number, init: number, setup: number, solve: number, total: number },
      attempts: [{ solver: 'cg', precond: 'ic0', why: text, reason: 'rtol' }],
      warnings: [],
    })
    expect(json.method).toMatchObject({ blockSize: 1, reorder: 'none', scale: 'none', shift: 0 })
    expect(residual).toBeLessThanOrEqual(1e-8 * rhs)
  })

  it('is plain text in a pipe, and says that b was made up', async () => {
    const { exit, stdout, stderr } = await krylov(['solve', '-'], { input: readFileSync(POISSON[0], 'utf8') })
    expect([exit, stderr]).toEqual([0, ''])
    expect(stdout).toMatch(/576 rows, 2,784 entries, real symmetric\nb +A\*ones, as none was given\n/)
    expect(stdout).toMatch(/^error +\d\.\de-\d+ against the known solution\n\nConverged in \d+ iterations\.\n$/m)
    expect(stdout).not.toContain('\x1b')
  })

  it('says why CG is wrong for a nonsymmetric matrix', async () => {
    const { exit, stdout } = await krylov(['solve', example('convection.mtx'), '--solver=cg', '--precond=none'])
    expect(exit).toBe(1)
    expect(stdout).toMatch(/CG needs a symmetric.*entry \(\d+, \d+\) differs.*--solver gmres/)
  })

  it.each(['convection', 'elasticity', 'helmholtz'])('finds ones for matrices/%s.mtx', async (name) => {
    const { exit, json } = await krylovJson(['solve', example(`${name}.mtx`)])
    expect(exit).toBe(0)
    expect(json.solutionError).toBeLessThan(1e-6)
  })
})

describe('x', () => {
  it.each(['mtx', 'npy', 'txt', 'csv'])('keeps every bit in .%s', async (ending) => {
    const output = pathOf(`complex.${ending}`)
    const { x } = await solve(await readMatrix('helmholtz2d:6'))
    expect((await krylov(['solve', 'helmholtz2d:6', '-o', output])).stdout).toContain(output)
    expect(await readVector(output, 36)).toEqual({ field: 'complex', values: x })
  })

  it('has stdout to itself with -o -', async () => {
    const result = await krylov(['solve', ...POISSON, '-o', '-'])
    expect(result.stdout).toMatch(/^%%MatrixMarket matrix array real general\n576 1\n/)
    expect(printedX(result)).toEqual([...(await solve(A, b.values)).x])
    expect(result.stderr).toContain('Converged')
  })

  it('is written by a solve that falls short, for --x0 to go on from', async () => {
    const run = (name, ...flags) =>
      krylovJson(['solve', ...POISSON, '-o', pathOf('resumed.npy'), '--history', pathOf(name), ...flags])
    const first = await run('first.csv', '--max-iter=12')
    expect(first).toMatchObject({ exit: 1, json: { converged: false, reason: 'max-iter', iterations: 12 } })
    const second = await run('second.csv', '--x0', pathOf('resumed.npy'))
    expect(second.exit).toBe(0)

    const [header, ...lines] = readFileSync(pathOf('second.csv'), 'utf8').trim().split('\n')
    const steps = lines.map((line) => line.split(',', 2).map(Number))
    expect(header).toBe('iteration,residual,norm')
    expect(steps.map(([step]) => step)).toEqual([...Array(second.json.iterations + 1).keys()])
    expect(steps[0][1]).toBe(first.json.relativeResidual)
    expect(steps.at(-1)[1]).toBeCloseTo(second.json.relativeResidual, 13)
  })

  it('is written when --time-limit ends the solve', async () => {
    const endless = ['--solver=gmres', '--precond=none', '--restart=1', '--rtol=0', '--max-iter=1e9']
    const result = await krylovJson(['solve', 'poisson2d:300', ...endless, '--time-limit=0.4', '-o', pathOf('t.npy')])
    expect(result).toMatchObject({ exit: 1, json: { converged: false, reason: 'time-limit' } })
    const { values } = await readVector(pathOf('t.npy'), 90_000)
    const error = Math.sqrt(values.reduce((sum, value) => sum + (value - 1) ** 2, 0)) / 300
    expect(error).toBeCloseTo(result.json.solutionError, 10)
  })
})

describe('the system', () => {
  // [2 0; i 1]
  const lower = fileOf(market('matrix coordinate complex general', '2 2 3', '1 1 2 0', '2 1 0 1', '2 2 1 0'), 'L.mtx')

  it.each([
    ['--symmetry=general', [1.5, 0, 3, -1.5]],
    ['--symmetry=symmetric', [1, -1, 2, -1]],
    ['--symmetry=hermitian', [3, 3, 6, -3]],
    ['--transpose=plain', [1.5, -1.5, 3, 0]],
    ['--transpose=conjugate', [1.5, 1.5, 3, 0]],
  ])('follows %s', async (flag, x) => {
    const result = await krylov(['solve', lower, '--rhs-expr=3', flag, '-o', '-'])
    expect(printedX(result)).toEqual(about(x))
    expect(result.stderr.includes('warning')).toBe(flag.startsWith('--transpose'))
  })

  it('takes b from --rhs-expr, even if that starts like a flag', async () => {
    const result = await krylov(['solve', identity, '--rhs-expr', '-k^2 + n i', '-o', '-'])
    expect(printedX(result)).toEqual(about([-1, 3, -4, 3, -9, 3]))
  })

  it('is solved in the --norm asked for', async () => {
    const args = ['solve', casePath('c01_A.mtx'), casePath('c01_b.txt'), '--solver=cg', '--precond=jacobi']
    const [plain, scaled] = await Promise.all(['plain', 'scaled'].map((norm) => krylovJson([...args, '--norm', norm])))
    expect([plain.exit, codesOf(plain.json), scaled.exit, codesOf(scaled.json)]).toEqual([0, ['badly-scaled'], 0, []])
    expect(plain.stderr).toMatch(/^warning: .*--norm scaled/)
    expect(scaled.json.scaledResidual).toBeLessThanOrEqual(1e-8)
  })

  it.each([
    ['penalty rows', ['c01_A.mtx', 'c01_b.txt'], 'c01_x.txt', 1e-5, /^$/],
    ['one triangle', ['c03_A.mtx', 'b.txt'], 'c03_x.txt', 1e-7, /triangular.*--symmetry/],
    ['one triangle, mirrored', ['c03_A.mtx', 'b.txt', '--symmetry=symmetric'], 'c03_x_mirrored.txt', 1e-7, /^$/],
    ['a real A and a complex b', ['spd.mtx', 'c07_b.mtx'], 'c07_x.npy', 1e-7, /^$/],
    ['unused unknowns', ['c10_A.mtx', 'c10_b.txt'], 'c10_x.txt', 1e-7, /empty in rows 17, 41, 67/],
  ])('may have %s', async (_, args, answer, tolerance, warning) => {
    const { exit, stderr, json } = await krylovJson(['solve', ...args, '-o', pathOf('case.npy')], { cwd: casePath('') })
    expect([exit, stderr]).toEqual([0, expect.stringMatching(warning)])
    const read = (path) => readVector(path, json.matrix.rows).then(({ values, field }) => fromValues(values, field))
    const [x, expected] = [await read(pathOf('case.npy')), await read(casePath(answer))]
    expect(largest(x.map((each, i) => minus(each, expected[i])))).toBeLessThan(tolerance * largest(expected))
  })

  it('has no solution if an empty row is loaded', async () => {
    const { exit, json } = await krylovJson(['solve', casePath('c10_A.mtx'), casePath('c11_b.txt')])
    expect([exit, json.reason, json.message]).toEqual([1, 'inconsistent', expect.stringContaining('row 17')])
  })
})

describe.concurrent('a refusal', () => {
  it.each([
    ['a malformed file', [general('bad.mtx', '2 2 2', '1 1 1', '2 2 one')], 'malformed-file', /bad\.mtx.*line 4.*one/],
    ['a cut-off file', [general('cut.mtx', '2 2 2', '1 1 1.00000000')], 'malformed-file', /cut\.mtx/],
    ['an absent file', [pathOf('absent.mtx')], 'unreadable-file', /absent\.mtx.*no such file/],
    ['a matrix that is not square', [general('wide.mtx', '2 3 1', '1 1 1')], 'not-square', /wide\.mtx is 2 × 3/],
    ['a b of the wrong length', [identity, fileOf('1\n2\n', 'short.txt')], 'size-mismatch', /short\.txt.*2.*3/],
    ['NaN in A', [general('nan.mtx', '1 1 1', '1 1 NaN')], 'non-finite-input', /nan\.mtx.*line 3/],
    ['NaN in b', [identity, fileOf('1\nnan\n3\n', 'nan.txt')], 'non-finite-input', /nan\.txt.*line 2/],
    ['Inf in x0', [identity, '--x0', fileOf('1\n2\ninf\n', 'inf.txt')], 'non-finite-input', /inf\.txt.*line 3/],
    ['no matrix', [], 'bad-option', /matrix/],
    ['an unknown flag', [identity, '--tol=1'], 'bad-option', /--tol/],
    ['an unknown solver', [identity, '--solver=lu'], 'bad-option', /--solver must be one of auto, cg, .*"lu"/],
    ['a bad number', [identity, '--max-iter=1.5'], 'bad-option', /--max-iter must be a whole number/],
    ['two right-hand sides', [...POISSON, '--rhs-expr=1'], 'bad-option', /not both/],
    ['a bad expression, before any file', [pathOf('absent.mtx'), '--rhs-expr=x'], 'bad-option', /x is not a known/],
    ['mirroring a full matrix', ['convdiff3d:3', '--symmetry=symmetric'], 'bad-option', /both sides/],
    ['x on stdout beside JSON', [identity, '-o', '-'], 'bad-option', /--json needs stdout/],
    ['x over the matrix', [identity, '-o', identity], 'bad-output', /overwrite/],
    ['x in no folder', [identity, '-o', pathOf('absent/x.mtx')], 'bad-output', /folder does not exist/],
  ])('of %s exits 2', (_, args, code, message) => expectRefusal(['solve', ...args], 2, code, message))

  // Neither backend is usable without its compiler or drivers, whatever the machine has.
  const env = { KRYLOV_NVRTC: pathOf('absent.so'), OCL_ICD_VENDORS: pathOf(''), OCL_ICD_FILENAMES: '' }
  it.each([
    [['--backend=cuda'], /The cuda backend is not available\. .*Install/],
    [['--backend=opencl'], /The opencl backend is not available\. .*Install/],
    [['--backend=cpu', '--device=1'], /no device 1/],
  ])('of %j exits 3', (flags, message) =>
    expectRefusal(['solve', identity, ...flags], 3, 'backend-unavailable', message, { env }),
  )

  it('prints only to stderr without --json, and writes no x', async () => {
    const result = await krylov(['solve', POISSON[1], '-o', pathOf('never.mtx')])
    expect(result).toMatchObject({ exit: 2, stdout: '', stderr: expect.stringMatching(/^error: .*\n$/) })
    expect(existsSync(pathOf('never.mtx'))).toBe(false)
  })
})
