// What the user knows of the vectors that a matrix nearly annuls: the vectors themselves, or a mesh's coordinates.
import { KrylovError } from '../../runtime/errors.js'
import { MAX_BLOCK_SIZE } from '../../sparse/blocks.js'
import { type HostVector, lengthOf } from '../../sparse/types.js'

/** Coarse levels grow with the square of this. */
const MAX_CANDIDATES = MAX_BLOCK_SIZE + 3

/** What is known of a matrix's near-null space. */
export interface NearNullSpace {
  /** The unknowns of a mesh node, if that is known. They are consecutive, and stay in one aggregate. */
  readonly nodeSize?: number
  readonly vectors: readonly HostVector[]
}

/** Checks the vectors that the user gave. `source` names them in messages. */
export function nearNullSpaceOf(vectors: readonly HostVector[], source: string): NearNullSpace {
  if (vectors.length < 1 || vectors.length > MAX_CANDIDATES) {
    throw new KrylovError('bad-vector', `${source} has ${vectors.length} vectors; AMG takes 1 to ${MAX_CANDIDATES}.`)
  }
  const zero = vectors.findIndex(({ values }) => values.every((part) => part === 0))
  if (zero >= 0) throw new KrylovError('bad-vector', `Vector ${zero + 1} of ${source} is zero.`)
  return { vectors }
}

/**
 * A constant for each unknown of a node, and the rotations of the first two or three, which are its displacements.
 * Six unknowns in space are displacements and then angles, as in shells and beams. `axes` has the nodes' positions.
 */
export function rigidBodyModes(axes: readonly HostVector[], rows: number, source: string): NearNullSpace {
  const nodeSize = unknownsPerNode(axes, rows, source)
  const dimensions = Math.min(axes.length, nodeSize)
  const hasAngles = dimensions === 3 && nodeSize === 6
  const modes = Array.from({ length: nodeSize }, (_, unknown) =>
    new Float64Array(rows).map((_, row) => Number(row % nodeSize === unknown)),
  )
  // Rotate about the centre: far from the origin, a rotation would be nearly the same vector as a translation.
  const centred = axes.map(({ values }) => {
    const centre = values.reduce((sum, position) => sum + position / values.length, 0)
    return values.map((position) => position - centre)
  })
  for (const axis of dimensions === 3 ? [0, 1, 2] : dimensions === 2 ? [2] : []) {
    const [first, second] = [(axis + 1) % 3, (axis + 2) % 3]
    const rotation = hasAngles ? modes[3 + axis] : new Float64Array(rows)
    for (let node = 0; node < rows / nodeSize; node++) {
      rotation[nodeSize * node + first] = -centred[second][node]
      rotation[nodeSize * node + second] = centred[first][node]
    }
    if (!hasAngles) modes.push(rotation)
  }
  return { nodeSize, vectors: modes.map((values) => ({ field: 'real', values })) }
}

function unknownsPerNode(axes: readonly HostVector[], rows: number, source: string): number {
  if (axes.length < 1 || axes.length > 3 || axes.some(({ field }) => field !== 'real')) {
    throw new KrylovError('bad-vector', `${source} must have a row for each node, of 1 to 3 real coordinates.`)
  }
  const nodes = lengthOf(axes[0])
  if (rows % nodes === 0 && rows / nodes <= MAX_BLOCK_SIZE) return rows / nodes
  throw new KrylovError(
    'size-mismatch',
    `${source} has ${nodes} nodes, and the matrix's ${rows} rows are not 1 to ${MAX_BLOCK_SIZE} for each. ` +
      'Leave out the nodes whose unknowns were eliminated.',
  )
}
