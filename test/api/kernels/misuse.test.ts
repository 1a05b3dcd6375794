import { expect, it, onTestFinished } from 'vitest'
import { openBackend, readMatrix } from '../../../src/index.js'
import { describeEachBackend } from '../../backends/targets.js'
import { expectRefusal } from './harness.js'

const IDENTITY = { rows: 4, cols: 4, rowIdx: [0, 1, 2, 3], colIdx: [0, 1, 2, 3], values: [1, 1, 1, 1] }

const MISUSES = {
  'size-mismatch': [
    ({ y, short }) => y.axpy(1, short),
    ({ y, x }) => y.axpy(x, x),
    ({ y, short }) => y.copyFrom(short),
    ({ y }) => y.write([1, 2]),
    ({ y }) => y.readInto(new Float64Array(5)),
    ({ y, x, backend }) => y.permute(backend.indices([1, 0]), x),
    ({ y, short, backend }) => y.sparseAxpby(1, short, backend.indices([0]), 0),
    ({ y, x }) => y.gemv({ A: x, rows: 4, cols: 4, x }),
    ({ y, short, A }) => A.multiply(short, y),
    async ({ y, short, A }) => (await A.factor('ilu0')).solve(short, y),
    ({ backend }) => backend.adopt('c128', [1, 2, 3]),
  ],
  'out-of-range': [
    ({ y }) => y.slice(2, 5),
    ({ y }) => y.slice(-1),
    ({ y }) => y.slice(0, 4, 0),
    ({ y, x, backend }) => y.gather(x, backend.indices([0, 1, 2, 4])),
    ({ y, short, backend }) => y.sparseAxpby(1, short, backend.indices([1, 5], { base: 1 }), 0),
    ({ backend }) => backend.indices([0], { base: 1 }),
    ({ backend }) => backend.indices(BigInt64Array.of(2n ** 32n)),
    ({ y, x }) => y.gemv({ A: x, rows: 4, cols: 1, leading: 3, x: x.slice(3) }),
    ({ backend }) => backend.vector('f64', 2 ** 31),
    ({ backend }) => backend.matrix('f64', IDENTITY, { blockSize: 17 }),
  ],
  'type-mismatch': [
    ({ y, single }) => y.axpy(1, single),
    ({ y }) => y.scale({ re: 0, im: 1 }),
    ({ y }) => y.readInto(new Float32Array(4)),
    async ({ y, backend }) => y.copyFrom(await backend.vector('c128', 4)),
    ({ y, single, A }) => A.multiply(single, y),
    ({ backend }) => backend.matrix('f64', { ...IDENTITY, values: [1, 0, 1, 0, 1, 0, 1, 0] }),
  ],
  'bad-argument': [
    ({ y }) => y.axpy(1, [1, 2, 3, 4]),
    ({ y, x }) => y.axpy('2', x),
    ({ y, foreign }) => y.axpy(1, foreign),
    ({ y }) => y.write(['1', 2, 3, 4]),
    ({ y, short, backend }) => y.sparseAxpby(1, short, backend.indices([0, 1]), undefined),
    ({ y, short, backend }) => y.scatter(short, backend.indices([1, 1])),
    ({ y, backend }) => y.permuteBack(backend.indices([0, 0, 1, 2])),
    ({ backend }) => backend.indices([0.5]),
    ({ backend }) => backend.indices([2], { base: 2 }),
    ({ backend }) => backend.indices(backend.indices([0]), { base: 2 }),
    ({ backend }) => backend.vector('f16', 1),
    ({ A }) => A.factor('lu'),
    () => openBackend('gpujs'),
  ],
  'bad-matrix': [
    ({ backend }) => backend.matrix('f64', { ...IDENTITY, colIdx: [0, 1, 2, 4] }),
    ({ backend }) =>
      backend.matrix('f64', { rows: 4, cols: 4, blockSize: 2, rowPtr: [0, 1, 1], colIdx: [2], values: [1, 2, 3, 4] }),
    async ({ A, backend }) =>
      (await A.factor('ic0')).update(await backend.matrix('f64', { ...IDENTITY, colIdx: [1, 0, 2, 3] })),
  ],
  'not-square': [async ({ backend }) => (await backend.matrix('f64', { ...IDENTITY, cols: 5 })).factor('ilu0')],
  disposed: [
    ({ y, x }) => {
      const part = x.slice(0)
      x.free()
      y.axpy(1, part)
    },
    ({ y, x, A }) => {
      A.free()
      A.multiply(x, y)
    },
    ({ y, backend }) => {
      const p = backend.indices([3, 2, 1, 0])
      p.free()
      y.permute(p)
    },
  ],
}

describeEachBackend(({ backend: name, threads }) => {
  const open = async () => {
    const backends = await Promise.all([openBackend(name, { threads }), openBackend()])
    for (const backend of backends) onTestFinished(() => backend.close())
    return backends
  }

  const misuses = Object.entries(MISUSES).flatMap(([code, calls]) => calls.map((call) => [String(call), code, call]))
  it.each(misuses)('refuses %s as %s, and writes nothing', async (_, code, call) => {
    const [backend, other] = await open()
    const [x, y, short] = await Promise.all(
      [
        [5, 6, 7, 8],
        [1, 2, 3, 4],
        [1, 2],
      ].map((values) => backend.adopt('f64', values)),
    )
    const [single, foreign] = [await backend.vector('f32', 4), await other.vector('f64', 4)]
    const A = await backend.matrix('f64', IDENTITY)
    await expectRefusal(code, () => call({ backend, x, y, short, single, foreign, A }))
    expect([...(await y.read())]).toEqual([1, 2, 3, 4])
  })

  it('takes its arrays before the call returns', async () => {
    const [backend] = await open()
    const [values, indices] = [Float64Array.of(1, 2, 3, 4), Int32Array.of(0, 1, 2, 3)]
    const made = [
      backend.adopt('f64', values),
      backend.matrix('f64', { ...IDENTITY, colIdx: indices, values }),
      backend.matrix('f64', { rows: 2, cols: 2, blockSize: 2, rowPtr: [0, 1], colIdx: [0], values }),
    ]
    values.fill(9)
    indices.fill(0)
    const [x, ...matrices] = await Promise.all(made)
    const copies = await Promise.all(matrices.map((A) => A.toCsr()))
    for (const taken of [await x.read(), ...copies.map((A) => A.values)]) expect([...taken]).toEqual([1, 2, 3, 4])
    expect([...copies[0].colIdx]).toEqual([0, 1, 2, 3])
  })

  it('may be closed while it is factoring, and then refuses every handle', async () => {
    const [backend] = await open()
    const [A, x] = [await backend.matrix('f64', await readMatrix('poisson2d:50')), await backend.vector('f64', 1)]
    const factoring = A.factor('ic0')
    backend.close()
    await expectRefusal('disposed', () => factoring)
    await expectRefusal('disposed', () => x.read())
    await expectRefusal('disposed', () => backend.vector('f64', 1))
    x.free()
  })
})
