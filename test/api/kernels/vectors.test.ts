import { complex, pow } from 'mathjs'
import { expect, it } from 'vitest'
import { openBackend } from '../../../src/index.js'
import { axpby, conjugate, dot, magnitude, norm, number, plus, times, toValues } from '../../reference.js'
import { describeKernels } from './harness.js'

const ONE = number(1)
const OTHER_PRECISION = { f32: 'f64', f64: 'f32', c64: 'c128', c128: 'c64' }
// The last is long enough for two threads.
const LENGTHS = [0, 1, 7, 10_001]

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength)

describeKernels(({ on, type, field, random, put, poisoned, expectNumber, expectVector }) => {
  const width = field === 'complex' ? 2 : 1
  const single = type === 'f32' || type === 'c64'
  const Reals = single ? Float32Array : Float64Array
  const shuffled = (length) => {
    const order = Array.from({ length }, (_, i) => i)
    for (let i = length - 1; i > 0; i--) {
      const j = random.below(i + 1)
      ;[order[i], order[j]] = [order[j], order[i]]
    }
    return order
  }

  it('starts as zeros, and says what it is', async () => {
    ;(await poisoned(5)).free()
    const x = await on.backend.vector(type, 5)
    expect(x.describe()).toBe(`5 ${type} values on ${on.backend.name}`)
    expect(await x.release()).toEqual(new Reals(5 * width))
  })

  it('keeps every byte through enqueued copies: whole, by range, by stride and between backends', async () => {
    const n = 1000
    const bits = new Reals(width * n)
    // Any bits at all, so NaNs with payloads and subnormal numbers too.
    bytesOf(bits).set(
      Array.from({ length: bits.byteLength }, (_, i) => (i % 97 < 30 ? 255 - (i % 5 ? 0 : 9) : random.below(256))),
    )
    const other = await openBackend('cpu', { threads: 1 })
    const [a, b, c] = await Promise.all([n, n + 10, 3 * n].map((length) => on.backend.vector(type, length)))
    const abroad = await other.vector(type, 2 * n)
    const back = new Reals(width * n)

    a.write(bits)
    b.slice(7, n + 7).copyFrom(a)
    c.slice(1, 3 * n, 3).copyFrom(b.slice(7, n + 7))
    abroad.slice(0, 2 * n, 2).copyFrom(c.slice(1, 3 * n, 3))
    a.fill(0)
    a.copyFrom(abroad.slice(0, 2 * n, 2))
    a.readInto(back)
    a.fill(1)
    await on.backend.finish()
    other.close()
    expect(bytesOf(back).equals(bytesOf(bits))).toBe(true)
    for (const untouched of [b.slice(0, 7), b.slice(n + 7), c.slice(2, 3 * n, 3)])
      expect(await untouched.absSum()).toBe(0)
  })

  it('copies to the other precision, rounding to nearest', async () => {
    const values = Array.from({ length: 9 * width }, (_, i) => 1 / (i + 3))
    const x = await on.backend.adopt(type, values)
    const y = await on.backend.vector(OTHER_PRECISION[type], 9)
    y.copyFrom(x)
    expect([...(await y.read())]).toEqual(values.map(Math.fround))
    y.slice(0, 2).copyFrom(x.slice(7))
    expect([...(await y.slice(0, 3).read())]).toEqual(
      [...values.slice(7 * width), ...values.slice(2 * width, 3 * width)].map(Math.fround),
    )
  })

  it.each(LENGTHS)('combines %i values', async (n) => {
    const [xs, ys, zs] = [random.vector(n), random.vector(n), random.vector(n)]
    const [a, b, c] = random.vector(3)
    const [x, z, onBackend] = await Promise.all([xs, zs, [b]].map(put))
    const cases = [
      [(y) => y.fill(a), ys.map(() => a)],
      [(y) => y.scale(a), ys.map((each) => times(a, each))],
      [(y) => y.axpy(a, x), axpby(a, xs, ONE, ys)],
      [(y) => y.aypx(a, x), axpby(ONE, xs, a, ys)],
      [(y) => y.axpby(a, x, onBackend), axpby(a, xs, b, ys)],
      [(y) => y.axpby(2, y, 1), axpby(number(2), ys, ONE, ys)],
      [(y) => y.axpbypcz(a, x, b, c, z), axpby(ONE, axpby(a, xs, b, ys), c, zs)],
      [(y) => y.pointwise(x), ys.map((each, i) => times(each, xs[i]))],
      [(y) => y.pointwise(x, z), zs.map((each, i) => times(each, xs[i]))],
    ]
    for (const [call, expected] of cases) {
      const y = await put(ys)
      call(y)
      await expectVector(y, expected, 8, 1)
    }
  })

  it('does not read a term whose coefficient is 0', async () => {
    const xs = random.vector(9)
    const [x, y, z, zero] = await Promise.all([put(xs), poisoned(9), poisoned(9), on.backend.vector(type, 1)])
    y.axpbypcz(1, x, zero, 0, z)
    await expectVector(y, xs, 0)
  })

  it('reads overlapping inputs and coefficients before it writes', async () => {
    const xs = random.vector(5000)
    const x = await put(xs)
    x.slice(1).axpy(x.slice(9, 10), x.slice(0, 4999))
    await expectVector(x, [xs[0], ...axpby(xs[9], xs.slice(0, -1), ONE, xs.slice(1))])
  })

  it.each([2, -1, 0.5])('raises to the power %d', async (exponent) => {
    const xs = random.vector(50).map(({ re, im }) => number(field === 'real' ? Math.abs(re) : re, im))
    const x = await put(xs)
    x.power(exponent)
    await expectVector(
      x,
      xs.map((each) => complex(pow(complex(each), exponent))),
      16,
    )
  })

  it.each(LENGTHS)('sums %i values of a strided slice', async (n) => {
    const [all, ys] = [random.vector(2 * n), random.vector(n)]
    const xs = all.filter((_, i) => i % 2 === 0)
    const [x, y] = [(await put(all)).slice(0, 2 * n, 2), await put(ys)]
    const sizes = xs.map(magnitude)
    expectNumber(await x.dot(y), dot(xs, ys), 8, n)
    expectNumber(await x.dotUnconjugated(y), dot(xs.map(conjugate), ys), 8, n)
    expectNumber(await x.sum(), xs.reduce(plus, number(0)), 8, n)
    expect(await x.norm()).toBeCloseTo(norm(xs), single ? 4 : 11)
    expect(await x.absSum()).toBeCloseTo(
      sizes.reduce((sum, size) => sum + size, 0),
      single ? 2 : 9,
    )
    const most = Math.max(0, ...sizes)
    expect(await x.maxAbs()).toEqual({ value: expect.closeTo(most, 6), index: sizes.indexOf(most) })
  })

  it.runIf(field === 'complex')('conjugates the first vector in one dot only', async () => {
    const [x, y] = await Promise.all([[number(1, 2)], [number(3, 4)]].map(put))
    expect(await x.dot(y)).toEqual(number(11, -2))
    expect(await x.dotUnconjugated(y)).toEqual(number(-5, 10))
  })

  it.each(single ? [2 ** 120, 2 ** -120] : [2 ** 1000, 2 ** -1000])(
    'takes the norm of values near %d',
    async (size) => {
      expect(await (await put([number(3 * size), number(-4 * size)])).norm()).toBe(5 * size)
    },
  )

  it('finds the first of equal magnitudes, and a NaN before any', async () => {
    const xs = Array.from({ length: 9000 }, (_, i) => number(i % 300 === 299 ? -2 : 1))
    expect(await (await put(xs)).maxAbs()).toEqual({ value: 2, index: 299 })
    xs[8000] = xs[8500] = number(Number.NaN)
    const x = await put(xs)
    expect(await x.maxAbs()).toEqual({ value: Number.NaN, index: 8000 })
    expect(await x.norm()).toBeNaN()
  })

  it.each(LENGTHS)('permutes %i values either way, in place or copying', async (n) => {
    const [xs, order] = [random.vector(n), shuffled(n)]
    const forward = []
    order.forEach((place, i) => {
      forward[place] = xs[i]
    })
    const [p, x, y] = [on.backend.indices(order), await put(xs), await poisoned(n)]
    y.permute(p, x)
    await expectVector(y, forward, 0)
    y.permuteBack(p)
    await expectVector(y, xs, 0)
    y.permute(p)
    await expectVector(y, forward, 0)
    y.permuteBack(p, x)
    await expectVector(
      y,
      order.map((place) => xs[place]),
      0,
    )
  })

  it('gathers with repeats, and scatters', async () => {
    const xs = random.vector(6)
    const [x, y] = [await put(xs), await poisoned(3)]
    y.gather(x, on.backend.indices([5, 0, 5]))
    await expectVector(y, [xs[5], xs[0], xs[5]], 0)
    x.slice(1).scatter(y, on.backend.indices([3, 1, 2], { base: 1 }))
    await expectVector(x, [xs[0], xs[0], xs[5], xs[5], xs[4], xs[5]], 0)
  })

  it.each([
    [Int32Array, 0, 9000],
    [Int32Array, 1, 1],
    [BigInt64Array, 0, 0],
    [BigInt64Array, 1, 500],
  ])('adds a sparse vector with a %o from %i of %i places', async (Places, base, count) => {
    const [ys, values, [a, b]] = [random.vector(20_000), random.vector(count), random.vector(2)]
    const order = shuffled(ys.length).slice(0, count)
    const given = Places.from(order, (place) => (Places === Int32Array ? place + base : BigInt(place + base)))
    const places = on.backend.indices(on.backend.indices(given, { base }))
    expect([...(await places.read())]).toEqual([...given].map(Number))
    const xs = ys.map(() => number(0))
    order.forEach((place, k) => {
      xs[place] = values[k]
    })
    const [x, scalars] = [await put(values), await put([a, b])]
    for (const [alpha, beta] of [
      [a, b],
      [scalars.slice(0, 1), scalars.slice(1)],
    ]) {
      const y = await put(ys)
      y.sparseAxpby(alpha, x, places, beta)
      await expectVector(y, axpby(a, xs, b, ys))
    }
    const unread = await poisoned(ys.length)
    unread.sparseAxpby(1, x, places, 0)
    expect([...(await unread.read())]).toEqual([...toValues(xs, field)])
  })

  const SHAPES = [
    [0, 3],
    [3, 0],
    [1, 1],
    [37, 5],
    [5, 1100],
    [9001, 11],
    [300, 200],
  ]
  it.each(SHAPES.flatMap((shape) => ['none', 'transpose', 'conjugate'].map((op) => [...shape, op])))(
    'multiplies by a dense %i × %i matrix, op %s',
    async (rows, cols, op) => {
      const leading = rows + 3
      const [inputs, outputs] = op === 'none' ? [cols, rows] : [rows, cols]
      const entries = Array.from({ length: 1 + leading * cols }, (_, k) =>
        k > 0 && (k - 1) % leading < rows ? random.value() : number(Number.NaN),
      )
      const entry = (i, j) => entries[op === 'none' ? 1 + i + leading * j : 1 + j + leading * i]
      const [xs, ys, [alpha, beta]] = [random.vector(2 * inputs), random.vector(3 * outputs), random.vector(2)]
      const product = Array.from({ length: outputs }, (_, i) => {
        const row = Array.from({ length: inputs }, (_, j) =>
          op === 'conjugate' ? entry(i, j) : conjugate(entry(i, j)),
        )
        return times(
          alpha,
          dot(
            row,
            xs.filter((_, j) => j % 2 === 0),
          ),
        )
      })
      const [A, x] = [(await put(entries)).slice(1), (await put(xs)).slice(0, 2 * inputs, 2)]
      const args = { op, A, rows, cols, leading, x, alpha }
      const tolerance = [16, 1 + inputs / 4]

      const y = await put(ys)
      y.slice(0, 3 * outputs, 3).gemv({ ...args, beta })
      await expectVector(
        y,
        ys.map((each, k) => (k % 3 ? each : plus(product[k / 3], times(beta, each)))),
        ...tolerance,
      )
      const unread = await poisoned(outputs)
      unread.gemv(args)
      await expectVector(unread, product, ...tolerance)
    },
  )
})
