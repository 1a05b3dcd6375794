// Matrices that are hard for multigrid in one way each.
import { Pacer } from '../../../src/runtime/pacer.js'
import { assemble } from '../../../src/sparse/assembly/assemble.js'
import { expandRows } from '../../../src/sparse/transforms.js'
import { randomSource } from '../../samples.js'

/** `fill` gets a function that adds to an entry. */
export function matrixOf(rows, fill) {
  const [rowIdx, colIdx, values] = [[], [], []]
  fill((row, column, value) => {
    rowIdx.push(row)
    colIdx.push(column)
    values.push(value)
  })
  const arrays = { rowIdx: Int32Array.from(rowIdx), colIdx: Int32Array.from(colIdx), values: Float64Array.from(values) }
  return assemble({ rows, cols: rows, field: 'real', ...arrays }, new Pacer())
}

/** A graph's Laplacian. `fill` gets a function that links two nodes, or one with the ground. */
export function laplacianOf(nodes, fill) {
  return matrixOf(nodes, (add) =>
    fill((from, to, weight = 1) => {
      add(from, from, weight)
      if (to === undefined) return
      add(to, to, weight)
      add(from, to, -weight)
      add(to, from, -weight)
    }),
  )
}

/** −∇·k∇u by finite volumes on `sizes` cells, with `k(cell, axis)`. It is held at zero on one face unless `floating`. */
export function diffusion(sizes, k, floating = false) {
  const strides = sizes.map((_, axis) => sizes.slice(0, axis).reduce((product, size) => product * size, 1))
  const cells = strides.at(-1) * sizes.at(-1)
  const placeOf = (cell) => sizes.map((size, axis) => Math.floor(cell / strides[axis]) % size)
  return laplacianOf(cells, (link) => {
    for (let cell = 0; cell < cells; cell++) {
      const place = placeOf(cell)
      if (place[0] === 0 && !floating) link(cell, undefined, k(place, 0))
      strides.forEach((stride, axis) => {
        if (place[axis] + 1 === sizes[axis]) return
        const [own, next] = [k(place, axis), k(placeOf(cell + stride), axis)]
        if (own * next > 0) link(cell, cell + stride, (2 * own * next) / (own + next))
      })
    }
  })
}

/** The same matrix with its unknowns in a random order. */
export function shuffled(A) {
  const random = randomSource(5, 'real')
  const order = Array.from({ length: A.rows }, (_, row) => [random.value().re, row]).sort(([a], [b]) => a - b)
  const moved = (indices) => indices.map((index) => order[index][1])
  return assemble({ ...A, rowIdx: moved(expandRows(A.rowPtr)), colIdx: moved(A.colIdx) }, new Pacer())
}

/** UᴴAU for a real A, with U = diag(e^iθ), and the vector that U turns the constant into. */
export function withPhases(A) {
  const angle = (row) => 0.7 * row
  const rowIdx = expandRows(A.rowPtr)
  const turned = (length, size, turn) =>
    new Float64Array(2 * length).map((_, at) => size(at >> 1) * (at % 2 ? Math.sin : Math.cos)(turn(at >> 1)))
  const values = turned(
    A.values.length,
    (k) => A.values[k],
    (k) => angle(A.colIdx[k]) - angle(rowIdx[k]),
  )
  return {
    A: { ...A, field: 'complex', values },
    smooth: turned(
      A.rows,
      () => 1,
      (row) => -angle(row),
    ),
  }
}

export function noise(length) {
  const random = randomSource(9, 'real')
  return Float64Array.from({ length }, () => random.value().re)
}
