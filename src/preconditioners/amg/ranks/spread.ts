// A level's matrices across ranks. Each rank has its own rows on the host, with the columns of the whole.
import type { ValueType } from '../../../backends/handles.js'
import type { HostSetupKernels } from '../../../backends/host-setup.js'
import type { Csr } from '../../../backends/setup.js'
import { distributedMatrix } from '../../../operators/distributed.js'
import { type MatrixOperator, type Placement, uploadMatrix } from '../../../operators/matrix.js'
import { type Communicator, total } from '../../../runtime/communicator.js'
import type { Scope } from '../../../runtime/scope.js'
import type { Partition } from '../../../sparse/distributed/partition.js'
import { type Share, shareOf } from '../../../sparse/distributed/share.js'
import type { Slab } from '../../../sparse/distributed/slab.js'
import type { CsrMatrix } from '../../../sparse/types.js'

/** What set-up across ranks works with. */
export interface RankContext extends Omit<Placement, 'scope'> {
  readonly ranks: Communicator
  readonly kernels: HostSetupKernels
  readonly type: ValueType
}

export interface Spread extends Csr {
  readonly slab: Slab
  /** Who has which columns. */
  readonly columns: Partition
  /** Whether one triangle may stand for the other. */
  readonly mirrored?: boolean
}

/** A level's own matrix. */
export interface SpreadLevel extends Spread {
  readonly nodeSize: number
  /** The same rows as a `Share`, if the user's numbering decided which rank has them. */
  readonly share?: Share
}

export function spreadOf(
  own: CsrMatrix,
  [partition, columns]: readonly [Partition, Partition],
  ranks: Communicator,
): Spread {
  const slab = { ...own, partition, firstRow: partition.bounds[ranks.rank] }
  return { rows: partition.rows, entries: total(ranks, own.colIdx.length), hermitian: false, slab, columns }
}

/** X as an operator that exchanges its own halo. This overwrites the slab's arrays. */
export async function spreadOperator(scope: Scope, X: Spread, context: RankContext): Promise<MatrixOperator> {
  const { backend, pacer, ranks, type } = context
  const placement = { backend, scope, pacer }
  const share = await shareOf(X.slab, ranks, pacer, X.columns)
  const { block } = share
  // A rank without coarse rows has one that nothing is joined to, since no vector may be empty.
  const padded = { ...block, cols: block.cols || 1, ...(block.rows === 0 && { rows: 1, rowPtr: new Int32Array(2) }) }
  return distributedMatrix(await uploadMatrix(padded, type, placement, 1, X.mirrored), share, 1, placement)
}
