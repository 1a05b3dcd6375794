// Aggregates stay within a rank, so each rank needs enough whole nodes that lie together. A level without that is moved.
import { redistribution, zeros } from '../../../operators/exchange.js'
import { uploadMatrix } from '../../../operators/matrix.js'
import { total } from '../../../runtime/communicator.js'
import type { Scope } from '../../../runtime/scope.js'
import { fetchValues } from '../../../sparse/distributed/halo.js'
import { layeredOwners } from '../../../sparse/distributed/layers.js'
import { type Move, reassign, recut } from '../../../sparse/distributed/move.js'
import { evenPart, Partition } from '../../../sparse/distributed/partition.js'
import type { Slab } from '../../../sparse/distributed/slab.js'
import { seek } from '../../../sparse/search.js'
import { widthOf } from '../../../sparse/types.js'
import type { Relocation } from '../cycle.js'
import { DIRECT_ROWS } from '../hierarchy.js'
import { kernelsAlone, type LevelInput } from '../level-kernels.js'
import type { RankContext, SpreadLevel } from './spread.js'

/** With fewer nodes than this to a rank, the cuts spoil the aggregates and the messages outweigh the work. */
const LEAST_NODES = 200
/** With this many ghosts for each row, the numbering has probably scattered neighbours over the ranks. */
const SCATTERED = 0.5
/** With a larger share of stranded rows, as in a network that no cut suits, a level coarsens only on one rank. */
const MOST_STRANDED = 0.1

export async function relocate(
  scope: Scope,
  { setup, matrix, candidates }: LevelInput,
  context: RankContext,
): Promise<{ relocation: Relocation; next?: LevelInput } | undefined> {
  const { backend, pacer, kernels, type } = context
  const A = matrix as SpreadLevel
  const move = await moveOf(A, context)
  if (!move) return undefined
  const { slab, route } = move
  const placement = { backend, scope, pacer }
  const [b, x] = [0, 1].map(() => zeros(placement, slab.rows, type))
  const relocation = { ...redistribution(route, type, placement), b, x }
  const values = candidates.values && fetchValues(route, candidates.values, widthOf(slab.field) * candidates.width)
  const moved = { nodeSize: candidates.nodeSize, width: candidates.width, values }
  if (!move.gathered) {
    const there: SpreadLevel = { ...A, slab, columns: slab.partition, share: undefined }
    return { relocation, next: { setup, matrix: there, candidates: moved } }
  }
  if (slab.rows === 0) return { relocation }
  const stored = (scope: Scope) => uploadMatrix(slab, type, { ...placement, scope }, 1, A.mirrored)
  const alone = { setup: kernelsAlone(kernels, backend, type), matrix: kernels.take(slab, 1, A.hermitian) }
  return { relocation, next: { ...alone, candidates: moved, stored } }
}

async function moveOf(
  A: SpreadLevel,
  { ranks, pacer }: RankContext,
): Promise<(Move & { gathered?: true }) | undefined> {
  const { slab, rows, nodeSize, share } = A
  const { bounds } = slab.partition
  const { size } = ranks
  const cutAt = (bound: (rank: number) => number): Move =>
    recut(slab, new Partition(bounds.map((_, rank) => bound(rank))), ranks)
  const gather = () => ({ ...cutAt((rank) => (rank === 0 ? 0 : rows)), gathered: true as const })
  if (rows <= DIRECT_ROWS || rows < LEAST_NODES * nodeSize * size) return gather()

  if (share && total(ranks, share.ghosts.length) > SCATTERED * rows) {
    const owners = await layeredOwners(share, nodeSize, pacer)
    if (owners) return reassign(slab, owners, ranks, pacer)
  }
  const whole = bounds.map((bound) => bound - (bound % nodeSize))
  if (new Set(whole).size < whole.length) {
    return cutAt((rank) => (rank === size ? rows : nodeSize * evenPart(rows / nodeSize, { rank, size })[0]))
  }
  if (bounds.some((bound) => bound % nodeSize > 0)) return cutAt((rank) => whole[rank])
  return total(ranks, strandedRows(slab, nodeSize)) > MOST_STRANDED * rows ? gather() : undefined
}

/** Counts the rows whose neighbours are all at other ranks. Each would be an aggregate of its own. */
function strandedRows(slab: Slab, nodeSize: number): number {
  const { rows, rowPtr, colIdx, firstRow } = slab
  let stranded = 0
  for (let row = 0; row < rows; row++) {
    const last = rowPtr[row + 1] - 1
    if (last < rowPtr[row] || (colIdx[rowPtr[row]] >= firstRow && colIdx[last] < firstRow + rows)) continue
    if (seek(slab, row, firstRow + rows) - seek(slab, row, firstRow) <= nodeSize) stranded++
  }
  return stranded
}
