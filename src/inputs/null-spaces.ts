// What the user tells of the vectors that the matrix annuls, or nearly: the vectors themselves, or the mesh's nodes.
import type { NullSpaceChoice } from '../engine/null-space.js'
import { columnsOf, inputPlace, type ReadOptions, readFile, readVectorsFile, toDense } from '../formats/index.js'
import { NULL_SPACES, type Settings } from '../options/schema.js'
import { type NearNullSpace, nearNullSpaceOf, rigidBodyModes } from '../preconditioners/amg/near-null-space.js'
import { firstOf } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import type { Share } from '../sparse/distributed/share.js'
import { scatter } from '../sparse/distributed/whole.js'
import { toVector, type VectorInput } from '../sparse/input.js'
import type { CsrMatrix, Field, HostVector } from '../sparse/types.js'
import { readShared } from './vectors.js'

const MOST_AXES = 3

export async function loadNullVectors(
  { nullSpace }: Settings,
  share: Share,
  options: ReadOptions,
): Promise<NullSpaceChoice> {
  const { rows, field } = share.block
  if (typeof nullSpace !== 'string') return nullSpace.map((vector, at) => toVector(`nullSpace[${at}]`, vector, rows))
  const name = NULL_SPACES.find((word) => word === nullSpace.toLowerCase())
  return name ?? readShared(nullSpace, share, { ...options, format: formatBeside(field) })
}

/** Only beside a complex matrix may two columns of text be one vector's parts. */
function formatBeside(field: Field): 'dense' | 'auto' {
  return field === 'real' ? 'dense' : 'auto'
}

export function requireOneNearNullSpace({ nearNullSpace, coordinates }: Settings): void {
  if (nearNullSpace !== undefined && coordinates !== undefined) {
    throw new KrylovError('bad-option', 'Give either a near-null space or coordinates, not both.')
  }
}

/** This rank's rows of it. */
export async function loadNearNullSpace(
  settings: Settings,
  share: Share,
  options: ReadOptions,
): Promise<NearNullSpace | undefined> {
  requireOneNearNullSpace(settings)
  const { communicator, partition, block } = share
  const whole =
    communicator.rank === 0 ? await loadWhole(settings, { ...block, rows: partition.rows }, options) : undefined
  const vectors = await scatter(share, async () => whole?.vectors ?? [])
  const nodeSize = firstOf(communicator, whole?.nodeSize)
  return vectors.length > 0 ? { nodeSize, vectors } : undefined
}

async function loadWhole(
  { nearNullSpace: vectors, coordinates }: Settings,
  { rows, field }: CsrMatrix,
  options: ReadOptions,
): Promise<NearNullSpace | undefined> {
  if (typeof coordinates === 'string') {
    return rigidBodyModes(await readAxes(coordinates, options), rows, inputPlace(coordinates).name)
  }
  if (coordinates) return rigidBodyModes(axesOf(coordinates), rows, 'coordinates')
  if (typeof vectors === 'string') {
    const columns = await readVectorsFile(vectors, rows, { ...options, format: formatBeside(field) })
    return nearNullSpaceOf(columns, inputPlace(vectors).name)
  }
  const columns = vectors?.map((vector, at) => toVector(`nearNullSpace[${at}]`, vector, rows))
  return columns && nearNullSpaceOf(columns, 'nearNullSpace')
}

/** The file has a row for each node or, as many mesh generators keep them, a column. */
async function readAxes(path: string, options: ReadOptions): Promise<HostVector[]> {
  const { main } = await readFile(path, { ...options, wants: 'vectors', format: 'dense' })
  if (Math.min(main.rows, main.cols) > MOST_AXES) {
    const cause = `is ${main.rows} × ${main.cols}, but coordinates are a row for each node, of 1 to ${MOST_AXES} numbers.`
    throw new KrylovError('bad-vector', `${inputPlace(path).name} ${cause}`)
  }
  const table = await toDense(main, inputPlace(path), new Pacer(options.signal))
  const { rows, cols, field, values } = table
  if (cols <= MOST_AXES) return columnsOf(table)
  return Array.from({ length: rows }, (_, axis) => ({ field, values: values.filter((_, at) => at % rows === axis) }))
}

function axesOf(points: readonly ArrayLike<number>[]): HostVector[] {
  const dimensions = points[0]?.length
  const odd = points.findIndex((point) => !(point?.length <= MOST_AXES) || point.length !== dimensions)
  if (odd >= 0) {
    const rule = `each node has the same 1 to ${MOST_AXES} coordinates`
    throw new KrylovError('bad-vector', `coordinates[${odd}] is not a position such as [x, y, z]: ${rule}.`)
  }
  const along = (axis: number): VectorInput => points.map((point) => point[axis])
  return Array.from({ length: dimensions }, (_, axis) => toVector('coordinates', along(axis), points.length))
}
