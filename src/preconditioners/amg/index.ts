// Algebraic multigrid by smoothed aggregation. Vaněk, Mandel and Brezina, Algebraic multigrid by smoothed aggregation for
// second and fourth order elliptic problems, Computing 56 (1996).

import { Workspace } from '../../backends/cpu/setup/context.js'
import { withScope } from '../../runtime/scope.js'
import { largestIn } from '../../sparse/analysis.js'
import { detectBlockSize } from '../../sparse/blocks.js'
import type { Preconditioner, PreconditionerContext, Unsuited } from '../preconditioner.js'
import { candidatesOf } from './candidates.js'
import { cycle } from './cycle.js'
import { DIRECT_ROWS, Hierarchy } from './hierarchy.js'

/** What the levels and their set-up fill, for each entry and each row of a typical matrix. */
const EXPECTED_BYTES = { entry: 8, row: 130 }

/** M⁻¹ = one V-cycle. */
export async function amg(context: PreconditionerContext): Promise<Preconditioner | Unsuited> {
  const { backend, host, scale, analysis, blocks, nearNullSpace, threads, pacer } = context
  const zeroDiagonal = analysis.zeroDiagonals.find((row) => largestIn(host, row) > 0)
  if (zeroDiagonal !== undefined && host.rows > DIRECT_ROWS) {
    return {
      unsuited: `AMG smooths with the diagonal, and that is zero in row ${(context.firstRow ?? 0) + zeroDiagonal + 1}.`,
    }
  }
  const size = nearNullSpace?.nodeSize ?? blocks?.size ?? (await detectBlockSize(host, pacer))
  const candidates = candidatesOf(host.rows, host.field, host.rows % size ? 1 : size, nearNullSpace?.vectors)
  const matrix = { host, scale, hermitian: !analysis.symmetry.asymmetry }

  backend.memory?.expect(EXPECTED_BYTES.entry * host.colIdx.length + EXPECTED_BYTES.row * host.rows)
  return withScope(async (scratch) => {
    const hierarchy = new Hierarchy(context, new Workspace(scratch, host.field, threads, pacer, backend.memory))
    const unsuited = await hierarchy.build({ matrix, candidates })
    const { levels, summary } = hierarchy
    return unsuited ?? { multigrid: summary, apply: (r, z) => cycle(backend, levels, r, z) }
  })
}
