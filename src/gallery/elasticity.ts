import { BOX, type GridOperator, type Offset, type PerAxis, type Sides } from './grid.js'

const YOUNG = 1
const POISSON = 0.3
const LAMBDA = (YOUNG * POISSON) / ((1 + POISSON) * (1 - 2 * POISSON))
const MU = YOUNG / (2 * (1 + POISSON))

/**
 * Linear elasticity on the unit cube of n³ trilinear cells, clamped at z = 0. With Gᵢⱼ = ∫ ∂ᵢφ ∂ⱼψ for the shape
 * functions φ of a node and ψ of its neighbour, their block is λG + μGᵀ + μ·trace(G)·I.
 *
 * 2×2×2 Gauss quadrature is exact for G, so the closed form stands in for it. That is a whole multiple of h/72,
 * and working on the whole numbers makes the matrix symmetric to the bit and its zeros exact.
 */
export function elasticity(n: number): GridOperator {
  return {
    nodes: [n + 1, n + 1, n],
    unknownsPerNode: 3,
    field: 'real',
    placement: { first: [0, 0, 1], cells: n },
    offsets: BOX,
    coupling(offset, [x, y, z], i, j) {
      // The clamped nodes are gone, but the cells above them are not.
      const cells: PerAxis<Sides> = [x, y, { ...z, below: true }]
      const G = (row: number, column: number) => gradientProduct(offset, cells, row, column)
      const trace = i === j ? G(0, 0) + G(1, 1) + G(2, 2) : 0
      return [(LAMBDA * G(i, j) + MU * (G(j, i) + trace)) / (72 * n)]
    },
  }
}

/** Gᵢⱼ in units of h/72. Shape functions are products of hat functions, so it has one factor for each axis. */
function gradientProduct(offset: Offset, cells: PerAxis<Sides>, i: number, j: number): number {
  let product = i === j ? 2 : 3
  for (const [axis, step] of offset.entries()) {
    const below = Number(cells[axis].below)
    const above = Number(cells[axis].above)
    if (axis === i && axis === j)
      product *= step === 0 ? below + above : -1 // ∫ φ′ψ′ in units of 1/h
    else if (axis === i)
      product *= step === 0 ? below - above : -step // ∫ φ′ψ in halves
    else if (axis === j)
      product *= step === 0 ? below - above : step // ∫ φψ′ in halves
    else product *= step === 0 ? 2 * (below + above) : 1 // ∫ φψ in units of h/6
  }
  return product
}
