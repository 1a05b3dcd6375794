import type { Candidates } from '../../../backends/setup.js'
import { distributedMatrix } from '../../../operators/distributed.js'
import { matrixOperator } from '../../../operators/matrix.js'
import { anywhere, type Communicator } from '../../../runtime/communicator.js'
import type { Scope } from '../../../runtime/scope.js'
import { keepsHermitian, rearrangeShare } from '../../../sparse/distributed/rearranged.js'
import { slabOf } from '../../../sparse/distributed/share.js'
import { inField } from '../../../sparse/values.js'
import type { BuildContext } from '../../preconditioner.js'
import type { SetupMatrix, Whole } from '../../setup-matrix.js'
import type { LevelInput } from '../level-kernels.js'
import { kernelsAcrossRanks } from './kernels.js'
import { type SpreadLevel, spreadOf } from './spread.js'

/** The finest level of a hierarchy over all ranks. A is this rank's diagonal block. */
export async function finestAcrossRanks(
  scratch: Scope,
  A: SetupMatrix,
  { share: given, symmetry, arrangement }: Whole,
  candidates: Candidates,
  { backend, threads, pacer, ranks }: BuildContext & { ranks: Communicator },
): Promise<LevelInput> {
  const { field } = A.host
  const own = { ...given, communicator: ranks, block: A.host, coupling: inField(given.coupling, field) }
  const share = arrangement ? await rearrangeShare(own, arrangement, pacer) : own
  const { asymmetry, exact } = symmetry()
  const hermitian = !asymmetry && !(arrangement && anywhere(ranks, !keepsHermitian(arrangement)))
  const spread = spreadOf(await slabOf(share, A.scale, pacer), [share.partition, share.partition], ranks)
  const matrix: SpreadLevel = {
    ...spread,
    hermitian,
    mirrored: hermitian && exact,
    nodeSize: candidates.nodeSize,
    share,
  }
  const kernels = await backend.hostSetup(scratch, { field, threads, pacer })
  return {
    setup: kernelsAcrossRanks({ backend, pacer, ranks, kernels, type: A.space.type }),
    matrix,
    candidates,
    async stored(scope) {
      const block = matrixOperator(backend, await A.stored(scope, pacer))
      return distributedMatrix(block, share, A.scale, { backend, scope, pacer })
    },
  }
}
