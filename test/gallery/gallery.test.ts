import { describe, expect, it, vi } from 'vitest'
import { generate, isSpec, SPEC_NAMES } from '../../src/gallery/index.js'
import { Pacer } from '../../src/runtime/pacer.js'

vi.mock('node:os', async (original) => ({ ...(await original()), totalmem: () => 2 ** 30 }))

const matrixOf = (spec) => generate(spec, new Pacer())
const range = (count) => [...Array(count).keys()]
const pointOf = (index, side) => [index % side, Math.floor(index / side) % side, Math.floor(index / side ** 2)]

function entriesOf({ rows, field, rowPtr, colIdx, values }) {
  const width = field === 'complex' ? 2 : 1
  expect([colIdx.length, values.length]).toEqual([rowPtr[rows], width * rowPtr[rows]])
  return range(rows).flatMap((row) =>
    range(rowPtr[row + 1] - rowPtr[row]).map((place) => {
      const at = rowPtr[row] + place
      return [row, colIdx[at], ...values.subarray(at * width, (at + 1) * width)]
    }),
  )
}

describe('stencils', () => {
  const alongAnAxis = (distances) => distances[0] + distances[1] + distances[2] === 1
  const touching = (distances) => Math.max(...distances) === 1
  const DEFINITIONS = [
    ['poisson2d', 2, alongAnAxis, [-1], [4], [-1]],
    ['poisson3d', 3, alongAnAxis, [-1], [6], [-1]],
    ['poisson27', 3, touching, [-1], [26], [-1]],
    ['convdiff3d', 3, alongAnAxis, [-2], [9], [-1]],
    ['helmholtz2d', 2, alongAnAxis, [-1, 0], [3.75, 0.125], [-1, 0]],
  ]

  it.each(DEFINITIONS)('%s follows its definition', async (name, dimensions, adjacent, lower, diagonal, upper) => {
    for (const n of [1, 2, 3, 5]) {
      const unknowns = range(n ** dimensions)
      const expected = unknowns.flatMap((row) =>
        unknowns.flatMap((column) => {
          if (row === column) return [[row, column, ...diagonal]]
          const distances = pointOf(row, n).map((coordinate, axis) => Math.abs(coordinate - pointOf(column, n)[axis]))
          return adjacent(distances) ? [[row, column, ...(column < row ? lower : upper)]] : []
        }),
      )
      expect(entriesOf(await matrixOf(`${name}:${n}`))).toEqual(expected)
    }
  })
})

describe('elasticity3d', () => {
  /** The textbook way: BᵀDB at each Gauss point of each cell, keyed by "row,column". */
  function assembleByQuadrature(n) {
    const [lambda, mu] = [0.3 / (1.3 * 0.4), 1 / 2.6]
    const corners = range(8).map((corner) => pointOf(corner, 2))
    const entries = new Map()
    for (const cell of range(n ** 3).map((index) => pointOf(index, n))) {
      for (const point of corners.map((corner) => corner.map((side) => 0.5 + (side - 0.5) / Math.sqrt(3)))) {
        const strains = corners.flatMap((corner) => {
          const [x, y, z] = corner.map((side, axis) => cell[axis] + side)
          if (z === 0) return []
          const hat = corner.map((side, axis) => (side ? point[axis] : 1 - point[axis]))
          const [dx, dy, dz] = corner.map((side, axis) => (side ? n : -n) * hat[(axis + 1) % 3] * hat[(axis + 2) % 3])
          const first = 3 * (x + (n + 1) * (y + (n + 1) * (z - 1)))
          return [
            [first, [dx, 0, 0, dy, dz, 0]],
            [first + 1, [0, dy, 0, dx, 0, dz]],
            [first + 2, [0, 0, dz, 0, dx, dy]],
          ]
        })
        for (const [row, u] of strains) {
          for (const [column, v] of strains) {
            let energy = lambda * (u[0] + u[1] + u[2]) * (v[0] + v[1] + v[2])
            for (const part of range(6)) energy += (part < 3 ? 2 : 1) * mu * u[part] * v[part]
            entries.set(`${row},${column}`, (entries.get(`${row},${column}`) ?? 0) + energy / (8 * n ** 3))
          }
        }
      }
    }
    return entries
  }

  it.each([1, 2, 3])('equals Gauss quadrature on %i³ cells, with every block full', async (n) => {
    const matrix = await matrixOf(`elasticity3d:${n}`)
    const expected = assembleByQuadrature(n)
    expect([matrix.rows, matrix.colIdx.length]).toEqual([3 * n * (n + 1) ** 2, expected.size])
    for (const [row, column, value] of entriesOf(matrix))
      expect(value).toBeCloseTo(expected.get(`${row},${column}`), 14)
  })

  it('is its own transpose to the bit, in canonical order', async () => {
    const entries = entriesOf(await matrixOf('elasticity3d:5'))
    const transposed = entries.map(([row, column, value]) => [column, row, value])
    expect(transposed.sort((left, right) => left[0] - right[0] || left[1] - right[1])).toEqual(entries)
  })

  it('takes no force for a rigid motion, away from the clamped face', async () => {
    const n = 4
    const matrix = await matrixOf(`elasticity3d:${n}`)
    const motion = ([x, y, z]) => [1 + 2 * y - 3 * z, 2 - 2 * x + 5 * z, 3 + 3 * x - 5 * y]
    const forces = new Float64Array(matrix.rows)
    for (const [row, column, value] of entriesOf(matrix)) {
      forces[row] += value * motion(pointOf(Math.floor(column / 3), n + 1))[column % 3]
    }
    const lowestLayer = 3 * (n + 1) ** 2
    expect(Math.max(...forces.subarray(lowestLayer).map(Math.abs))).toBeLessThan(1e-13)
    expect(Math.max(...forces.subarray(0, lowestLayer).map(Math.abs))).toBeGreaterThan(0.1)
  })
})

describe('specs', () => {
  it('are told from file names by a known name and a colon', () => {
    expect(SPEC_NAMES.every((name) => isSpec(`${name}:whatever`))).toBe(true)
    expect(['poisson3d', 'poisson3d.mtx', 'C:\\a.mtx', './poisson3d:4', 'constructor:3'].filter(isSpec)).toEqual([])
  })

  it.each([
    ...['', '0', '-3', '2.5', '1e2', ' 4', '4:4'].map((size) => [`poisson2d:${size}`, 'bad-option']),
    ['poisson3d', 'bad-option'],
    ['laplace:4', 'bad-option'],
    ['poisson27:500', 'too-large'],
    [`poisson2d:${'9'.repeat(400)}`, 'too-large'],
    ['poisson3d:256', 'out-of-memory'],
  ])('refuses %s on a machine with 1 GiB as %s', async (spec, code) => {
    await expect(matrixOf(spec)).rejects.toMatchObject({ code })
  })

  it('stops when the signal has fired', async () => {
    await expect(generate('poisson2d:8', new Pacer(AbortSignal.abort()))).rejects.toMatchObject({ code: 'interrupted' })
  })
})
