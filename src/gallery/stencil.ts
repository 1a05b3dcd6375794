import type { GridOperator, Offset, PerAxis } from './grid.js'

/** The values of a stencil, each as [re] or [re, im]. */
interface Weights {
  /** For the neighbours that are numbered before the node. */
  readonly lower: readonly number[]
  readonly diagonal: readonly number[]
  /** For those after it; the same as `lower` unless given. */
  readonly upper?: readonly number[]
}

/** A constant stencil, cut off at Dirichlet boundaries. A grid one node deep makes it two-dimensional. */
export function stencil(nodes: PerAxis<number>, offsets: readonly Offset[], weights: Weights): GridOperator {
  const { lower, diagonal, upper = lower } = weights
  return {
    nodes,
    unknownsPerNode: 1,
    field: diagonal.length === 2 ? 'complex' : 'real',
    offsets,
    coupling([x, y, z]) {
      const direction = z || y || x
      if (direction === 0) return diagonal
      return direction < 0 ? lower : upper
    },
  }
}
