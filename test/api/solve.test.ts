import { inspect } from 'node:util'
import * as math from 'mathjs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { KrylovError, prepare, readMatrix, solve } from '../../src/index.js'
import { describeEachBackend } from '../backends/targets.js'
import { failureOf } from '../formats/helpers.js'
import { trueResidual } from '../reference.js'

// Not symmetric, so that reading columns as rows would show. Its solution is (1, 2, 3).
const ROWS = [
  [4, 1, 0],
  [0, 5, 2],
  [3, 0, 6],
]
const B = [6, 16, 21]
const CSR = { rows: 3, cols: 3, rowPtr: [0, 2, 4, 6], colIdx: [0, 1, 1, 2, 0, 2], values: [4, 1, 5, 2, 3, 6] }
const TRIPLETS = {
  rows: 3,
  cols: 3,
  rowIdx: [2, 0, 1, 0, 2, 1, 0],
  colIdx: [2, 0, 2, 1, 0, 1, 0],
  values: [6, 1, 2, 1, 3, 5, 3],
}
const typed = ({ rowPtr, colIdx, values, ...size }) => ({
  ...size,
  rowPtr: Int32Array.from(rowPtr),
  colIdx: Int32Array.from(colIdx),
  values: Float64Array.from(values),
})

const poisson = await readMatrix('poisson2d:20')
const ones = new Float64Array(poisson.rows).fill(1)

function expectX({ x, report }, expected) {
  expect(report.converged).toBe(true)
  expect([...x]).toEqual(expected.map((value) => expect.closeTo(value, 7)))
}

async function expectError(promise, code, message) {
  const error = await failureOf(promise)
  expect(error).toBeInstanceOf(KrylovError)
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) })
}

describe('solve', () => {
  it.each([
    ['CSR in arrays', CSR, B],
    ['CSR in typed arrays', typed(CSR), Float64Array.from(B)],
    ['CSR with unsorted rows', typed({ ...CSR, colIdx: [1, 0, 2, 1, 2, 0], values: [1, 4, 2, 5, 6, 3] }), B],
    ['64-bit indices', { ...CSR, colIdx: BigInt64Array.from(CSR.colIdx, BigInt) }, Float32Array.from(B)],
    ['triplets with a duplicate', TRIPLETS, B],
    ['a dense mathjs matrix', math.matrix(ROWS), math.matrix(B)],
    ['a sparse mathjs matrix', math.sparse(ROWS), math.sparse(B)],
  ])('takes %s, and modifies nothing', async (_, A, b) => {
    const x0 = Float64Array.of(1, 1, 1)
    const contents = () => inspect([A, b, x0], { depth: null })
    const before = contents()
    expectX(await solve(A, b, { x0 }), [1, 2, 3])
    expect(contents()).toBe(before)
  })

  const timesI = ROWS.map((row) => row.map((value) => math.complex(0, value)))
  it.each([
    ['interleaved values', { ...CSR, values: CSR.values.flatMap((value) => [0, value]) }, B],
    ['a dense mathjs matrix', math.matrix(timesI), B],
    ['a sparse mathjs matrix', math.sparse(timesI), B],
    ['an interleaved b with a real A', CSR, B.flatMap((value) => [0, -value])],
    ['a mathjs b with a real A', CSR, math.matrix(B.map((value) => math.complex(0, -value)))],
  ])('gives a complex x for %s', async (_, A, b) => expectX(await solve(A, b), [0, -1, 0, -2, 0, -3]))

  it('gives a list for a list, and starts each from its own x0 or all from one', async () => {
    const stepsFrom = async (x0) => (await solve(CSR, [B, B], { x0 })).report.columns.map((each) => each.iterations > 0)
    expect((await solve(CSR, [math.matrix(B)])).x).toEqual([(await solve(CSR, B)).x])
    expect(await stepsFrom([1, 2, 3])).toEqual([false, false])
    expect(await stepsFrom([B, [1, 2, 3]])).toEqual([true, false])
    await expectError(solve(CSR, B, { x0: [B, B] }), 'size-mismatch', /x0 has 2 vectors, but b has 1/)
    await expectError(solve(CSR, [B, [1]]), 'size-mismatch', /^b\[1\]: 1 numbers/)
  })

  it('tells onProgress of the start and of every step', async () => {
    const seen = []
    const { report } = await solve(poisson, ones, { onProgress: (progress) => seen.push(progress) })
    expect(seen[0]).toEqual({ iteration: 0, relativeResidual: 1, norm: 'plain', target: 1e-8 })
    expect(seen.map(({ iteration }) => iteration)).toEqual([...Array(report.iterations + 1).keys()])
    expect(seen.at(-1).relativeResidual).toBeCloseTo(report.relativeResidual, 13)
  })

  it('gives x0 back if it was aborted before it began', async () => {
    const x0 = ones.map(() => 0.5)
    const { x, report } = await solve(poisson, undefined, { x0, signal: AbortSignal.abort() })
    expect([x, report.converged, report.reason, report.iterations]).toEqual([x0, false, 'interrupted', 0])
  })

  it.each([
    ['no matrix', [null, B], 'bad-matrix', /CSR.*triplets.*mathjs/],
    ['nested arrays', [ROWS, B], 'bad-matrix', /mathjs/],
    ['no size', [{ ...CSR, rows: undefined }, B], 'bad-matrix', /rows and cols/],
    ['indices from 1', [{ ...CSR, colIdx: [1, 2, 2, 3, 1, 3] }, B], 'bad-matrix', /colIdx\[3\] is 3.*0 to 2/],
    ['a falling rowPtr', [{ ...CSR, rowPtr: [0, 4, 2, 6] }, B], 'bad-matrix', /rowPtr must/],
    ['uneven triplets', [{ ...TRIPLETS, rowIdx: [0] }, B], 'bad-matrix', /rowIdx has 1/],
    ['too few values', [{ ...CSR, values: [1] }, B], 'size-mismatch', /6 are needed/],
    ['NaN in A', [{ ...CSR, values: CSR.values.with(4, Number.NaN) }, B], 'non-finite-input', /index 4 is NaN/],
    ['BigNumbers', [math.bignumber(math.matrix(ROWS)), B], 'bad-matrix', /neither a number/],
    ['a wide matrix', [{ ...CSR, cols: 4 }, B], 'not-square', /3 × 4/],
    ['a short b', [CSR, [1, 2]], 'size-mismatch', /b: 2 numbers/],
    ['a matrix for b', [CSR, math.matrix(ROWS)], 'size-mismatch', /b is 3 × 3/],
    ['text in b', [CSR, [1, '2', 3]], 'bad-vector', /index 1/],
    ['Infinity in x0', [CSR, B, { x0: [1, 1 / 0, 3] }], 'non-finite-input', /x0/],
    ['an unknown option', [CSR, B, { tol: 1 }], 'bad-option', /no option "tol".*rtol/],
    ['a bad value', [CSR, B, { maxIter: -1 }], 'bad-option', /maxIter must be/],
    ['null for options', [CSR, B, null], 'bad-option', /must be an object/],
    ['a controller for a signal', [CSR, B, { signal: new AbortController() }], 'bad-option', /AbortSignal/],
    ['a flag for a callback', [CSR, B, { onProgress: true }], 'bad-option', /function/],
  ])('throws for %s', (_, args, code, message) => expectError(solve(...args), code, message))
})

describe('what a call was given may be reused as soon as it returns', () => {
  const wipe = (...lists) => {
    for (const list of lists) if (typeof list === 'object') list.fill(0)
  }
  const shared = (array) => {
    const copy = new array.constructor(new SharedArrayBuffer(array.byteLength))
    copy.set(array)
    return copy
  }
  const inSharedMemory = ({ rowPtr, colIdx, values, ...size }) => ({
    ...size,
    rowPtr: shared(rowPtr),
    colIdx: shared(colIdx),
    values: shared(values),
  })

  it.each([
    ['typed CSR', () => typed(CSR)],
    ['CSR in shared memory', () => inSharedMemory(typed(CSR))],
    ['triplets', () => structuredClone(TRIPLETS)],
    [
      'typed triplets',
      () => ({
        ...TRIPLETS,
        rowIdx: Int32Array.from(TRIPLETS.rowIdx),
        colIdx: Int32Array.from(TRIPLETS.colIdx),
        values: Float64Array.from(TRIPLETS.values),
      }),
    ],
  ])('%s', async (_, make) => {
    const [A, b, x0] = [make(), Float64Array.from(B), Float64Array.of(1, 2, 3)]
    const [solving, preparing] = [solve(A, b, { x0 }), prepare(A)]
    wipe(...Object.values(A), b, x0)
    expectX(await solving, [1, 2, 3])
    expect((await solving).report.iterations).toBe(0)
    const system = await preparing
    onTestFinished(() => system.dispose())
    await system.update(make().values)
    expectX(await system.solve(B), [1, 2, 3])
  })

  it.each(['dense', 'sparse'])('a %s mathjs matrix', async (kind) => {
    const [A, b] = [math.matrix(structuredClone(ROWS), kind), math.matrix([...B], kind)]
    const solving = solve(A, b)
    for (const each of [A, b])
      each.set(
        each.size().map(() => 0),
        99,
      )
    expectX(await solving, [1, 2, 3])
  })

  it('the b, values and options of calls that wait their turn', async () => {
    const system = await prepare(CSR)
    onTestFinished(() => system.dispose())
    const [b, values, options] = [new Float64Array(3), Float64Array.from(CSR.values), { maxIter: 100 }]
    const solves = [1, 2, 3].map((factor) => {
      b.set(B.map((value) => factor * value))
      return system.solve(b, options)
    })
    const later = [system.update(values), system.solve(b, options)]
    wipe(b, values)
    options.maxIter = 0
    for (const [at, result] of (await Promise.all(solves)).entries())
      expectX(
        result,
        [1, 2, 3].map((k) => k * (at + 1)),
      )
    expectX((await Promise.all(later))[1], [3, 6, 9])
  })

  it.each([
    [
      'nullSpace',
      { rows: 2, cols: 2, rowPtr: [0, 2, 4], colIdx: [0, 1, 0, 1], values: [4, -2, -2, 1] },
      () => [Float64Array.of(1, 2)],
    ],
    ['nearNullSpace', poisson, () => [ones.map((_, k) => 1 + (k % 7))]],
    ['coordinates', poisson, () => Array.from({ length: 200 }, (_, k) => [k % 10, Math.floor(k / 10)])],
  ])('the vectors of %s', async (name, A, make) => {
    const run = (list) => solve(A, undefined, { [name]: list, ...(A === poisson && { precond: 'amg' }) })
    const list = make()
    const solving = run(list)
    for (const vector of list) vector.fill(Number.NaN)
    expect((await solving).x).toEqual((await run(make())).x)
  })
})

describeEachBackend((hardware) => {
  async function prepared(A, options = {}) {
    const system = await prepare(A, { ...hardware, ...options })
    onTestFinished(() => system.dispose())
    return system
  }

  it('solves real and complex right-hand sides in the order asked', async () => {
    const system = await prepared(CSR)
    const results = await Promise.all([B, B.flatMap((value) => [value, -value]), B].map((b) => system.solve(b)))
    expectX(results[0], [1, 2, 3])
    expectX(results[1], [1, -1, 2, -2, 3, -3])
    expect(results[2].x).toEqual(results[0].x)
  })

  it('solves a list of right-hand sides, real or complex, with one report', async () => {
    const system = await prepared(CSR, { precond: 'direct' })
    const scales = Array.from({ length: 20 }, (_, at) => 10 ** (at - 10))
    const list = scales.map((scale) => B.map((value) => scale * value))
    const { x, report } = await system.solve([...list, [0, 0, 0], B.map((im) => ({ re: 0, im }))])
    for (const [at, scale] of scales.entries()) expectX({ x: x[at].map((value) => value / scale), report }, [1, 2, 3])
    expectX({ x: x[20], report }, [0, 0, 0])
    expectX({ x: x[21], report }, [0, 1, 0, 2, 0, 3])
    expect(report.columns.map(({ iterations }) => iterations)).toEqual([...scales.map(() => 1), 0, 1])
  })

  it('keeps its own copy of A', async () => {
    const A = typed(CSR)
    const system = await prepared(A)
    for (const array of [A.rowPtr, A.colIdx, A.values]) array.fill(0)
    expectX(await system.solve(), [1, 1, 1])
    await system.update(CSR.values.map((value) => 2 * value))
    expectX(await system.solve(B), [0.5, 1, 1.5])
  })

  it.each([
    ['triplets', TRIPLETS, TRIPLETS.values],
    ['a dense mathjs matrix', math.matrix(ROWS), CSR.values],
    ['a sparse mathjs matrix', math.sparse(ROWS), [4, 3, 1, 5, 2, 6]],
  ])('updates %s with values in their own order', async (_, A, values) => {
    const system = await prepared(A)
    await system.update(values.map((value) => -value))
    expectX(await system.solve(B), [-1, -2, -3])
  })

  it('factors again on update, unless told to keep the preconditioner', async () => {
    // With so large a diagonal a fresh factor is all but exact, and the old one is poor.
    const A = { ...poisson, values: poisson.values.map((value) => (value > 0 ? 4000 : value)) }
    const system = await prepared(poisson, { precond: 'ic0' })
    await system.update(A.values, { keepPrecond: true })
    const kept = await system.solve(ones)
    await system.update(A.values)
    const fresh = await system.solve(ones)

    const { residual, rhs } = trueResidual(A, { field: 'real', values: ones }, { field: 'real', values: kept.x })
    expect(residual).toBeLessThanOrEqual(1e-8 * rhs)
    expect(kept.report.iterations).toBeGreaterThan(5 * fresh.report.iterations)
    expect(fresh.x).toEqual((await solve(A, ones, { ...hardware, precond: 'ic0' })).x)
  })

  it('applies stopping options and an abort to one solve only', async () => {
    const system = await prepared(poisson, { rtol: 1e-10 })
    expect((await system.solve(ones, { rtol: 0.5 })).report.tolerance).toBe(10)
    expect((await system.solve(ones, { signal: AbortSignal.abort() })).report.reason).toBe('interrupted')
    expect((await system.solve(ones)).report).toMatchObject({ converged: true, tolerance: 1e-10 * 20 })
  })

  it('still works after calls that threw', async () => {
    const system = await prepared(CSR)
    await expectError(system.update([1, 2]), 'size-mismatch', /6 are needed/)
    await expectError(system.update(CSR.values, { keepPreconditioner: true }), 'bad-option', /keepPrecond/)
    await expectError(system.solve(B, { solver: 'cg' }), 'bad-option', /no option "solver" here/)
    const onProgress = ({ iteration }) => {
      if (iteration > 0) throw new Error('Enough.')
    }
    await expect(system.solve(B, { onProgress })).rejects.toThrow('Enough.')
    expectX(await system.solve(B), [1, 2, 3])
  })

  it('finishes the calls made before dispose, and refuses later ones', async () => {
    const system = await prepared(CSR)
    const pending = system.solve(B)
    system.dispose()
    await expectError(system.solve(B), 'disposed', /disposed/)
    expectX(await pending, [1, 2, 3])
  })

  it('throws if it is aborted while it prepares', () =>
    expectError(prepare(poisson, { ...hardware, signal: AbortSignal.abort() }), 'interrupted', /Interrupted/))
})

it('an update that is aborted takes its values all the same', async () => {
  const system = await prepare(CSR, { backend: 'cpu', precond: 'ilu0' })
  onTestFinished(() => system.dispose())
  const doubled = CSR.values.map((value) => 2 * value)
  await expectError(system.update(doubled, { signal: AbortSignal.abort() }), 'interrupted', /Interrupted/)
  expectX(await system.solve(B), [0.5, 1, 1.5])
})

describe('readMatrix', () => {
  const url = new URL('../../matrices/poisson.mtx', import.meta.url)

  it('takes a file URL', async () => expect(await readMatrix(url)).toEqual(await readMatrix('poisson2d:24')))

  it.each([
    [['absent.mtx'], 'unreadable-file', /absent\.mtx/],
    [[3], 'bad-option', /takes a path/],
    [[new URL('data:,1')], 'bad-option', /file URL/],
    [[url, { signal: AbortSignal.abort() }], 'interrupted', /Interrupted/],
  ])('refuses %j', (args, code, message) => expectError(readMatrix(...args), code, message))
})
