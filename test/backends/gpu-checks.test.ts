// What a device takes over from the host's checks of a matrix and of a residual.
import { expect, it } from 'vitest'
import { readMatrix } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'
import { exactResidual } from '../../src/sparse/distributed/exact-residual.js'
import { wholeShare } from '../../src/sparse/distributed/share.js'
import { inField } from '../../src/sparse/values.js'
import { diffusion, laplacianOf, noise, shuffled, withPhases } from '../preconditioners/amg/problems.js'
import { describeConformance } from './harness.js'
import { distance, product } from './products.js'

describeConformance(
  ({ backend, scope, type, field }) => {
    const pacer = new Pacer()

    const chain = (nodes, ground, weightAt = () => 1) =>
      laplacianOf(nodes, (link) => {
        for (const node of ground) link(node)
        for (let node = 1; node < nodes; node++) link(node - 1, node, weightAt(node))
      })
    const star = (nodes, ground = []) =>
      laplacianOf(nodes, (link) => {
        for (const node of ground) link(node)
        for (let node = 0; node < nodes - 1; node++) link(node, nodes - 1, 1 + (node % 7) / 3)
      })
    const hubs = (nodes, count) =>
      laplacianOf(nodes, (link) => {
        for (let node = count; node < nodes; node++) link(node, node % count, 1 + (node % 7) / 3)
      })
    if (backend.name === 'cpu') {
      return it.each([
        ['a chain that is held at its start', true, () => chain(900, [0])],
        [
          'two parts that are both held at their starts',
          true,
          () => chain(900, [0, 500], (node) => Number(node !== 500)),
        ],
        ['a floating mesh', false, () => diffusion([9, 9, 9], () => 1, true)],
        ['a part that hangs by a stored zero', false, () => chain(900, [0], (node) => Number(node !== 500))],
      ])('sees in passing whether each row leads back to the ground in %s', async (_, expected, make) => {
        const staged = await backend.stage(scope, inField(await make(), field), pacer)
        const [rowMax, diagonal] = [0, 1].map(() => backend.vector(scope, { length: staged.host.rows, type }))
        await backend.inspect(staged, { rowMax, diagonal }, pacer)
        expect(await backend.allReachGround(staged, 1e-4)).toBe(expected)
      })
    }
    it.each([
      ['a chain that is held at its far end', true, () => chain(20_000, [19_999])],
      ['a chain in a random order', true, async () => shuffled(await chain(20_000, [7]))],
      ['a mesh in a random order', true, async () => shuffled(await diffusion([20, 20, 20], () => 1))],
      ['a floating mesh', false, () => diffusion([20, 20, 20], () => 1, true)],
      ['a part that hangs by a stored zero', false, () => chain(900, [0], (node) => Number(node !== 500))],
      ['two parts that are both held', true, () => chain(900, [0, 700], (node) => Number(node !== 500))],
      ['a floating star', false, () => star(5000)],
      ['a star that is held at one tip', true, () => star(5000, [4321])],
    ])('tells whether all rows reach the ground in %s', async (_, expected, make) => {
      const staged = await backend.stage(scope, inField(await make(), field), pacer)
      expect(await backend.allReachGround(staged, 1e-4)).toBe(expected)
    })

    it.each([
      ['aligned slices', 1, () => readMatrix('poisson3d:11')],
      ['scattered entries', 1, async () => shuffled(await readMatrix('poisson3d:11'))],
      ['blocks', 3, () => readMatrix('elasticity3d:4')],
      ['a long row', 1, () => star(5000)],
      ['a long row of blocks that overhangs the matrix', 3, () => star(7001)],
      ['many long rows, whose work-groups run side by side', 1, () => hubs(150_000, 1000)],
    ])('finds a residual that is all rounding error, on %s', async (_, size, make) => {
      const real = await make()
      const A = field === 'real' ? real : withPhases(real).A
      const x = noise((field === 'real' ? 1 : 2) * A.rows).map((value) => value / 3)
      const b = product(A, x).map((value) => value / 4)
      const expected = await exactResidual(wholeShare(A), 0.25, { field, values: b }, { field, values: x })

      await backend.load(type, size)
      const staged = await backend.stage(scope, A, pacer)
      const blocks = size > 1 ? await backend.findBlocks(staged, size, pacer) : undefined
      const matrix = await backend.matrix(
        scope,
        { staged, scale: 0.25, hermitian: field === 'real', blocks },
        type,
        pacer,
      )
      const vectors = [0, 1, 2, 3].map(() => backend.vector(scope, { length: A.rows, type }))
      backend.write(b, vectors[0])
      backend.write(x, vectors[1])
      expect(backend.exactResidual(matrix, ...vectors)).toBe(true)
      expect(distance(await backend.download(vectors[2]), expected.r.values)).toBeLessThan(1e-12)
      expect(distance(await backend.download(vectors[3]), expected.terms.values)).toBeLessThan(1e-14)
    })
  },
  ['f64', 'c128'],
)
