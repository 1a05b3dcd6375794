// Block Jacobi over the ranks: each preconditions its own diagonal block, and all go by the worst outcome.

import type { Built } from '../engine/preconditioner-cache.js'
import { apart, firstOf, largest, total } from '../runtime/communicator.js'
import type { Share } from '../sparse/distributed/share.js'
import { common } from '../sparse/distributed/whole.js'
import type { MultigridSummary } from './preconditioner.js'

/** A bad pivot's row comes back as one of the whole matrix. */
export async function onEachBlock({ communicator, firstRow }: Share, build: () => Promise<Built>): Promise<Built> {
  const own = await apart(communicator, build)
  if (communicator.size === 1) return own
  const failure = firstOf(
    communicator,
    'apply' in own ? undefined : 'badRow' in own ? { ...own, badRow: firstRow + own.badRow } : own,
  )
  if (failure || !('apply' in own)) return failure ?? own
  const entries = total(communicator, own.entries ?? 0)
  return {
    ...own,
    shift: largest(communicator, own.shift ?? 0),
    ...(entries > 0 && { entries }),
    ...(own.multigrid && { multigrid: addUp(communicator.gather(own.multigrid)) }),
    // A singular block does not make A singular.
    dependentRows: undefined,
    // A solver makes other calls for these, and all ranks must make the same.
    diagonal: common(communicator, !!own.diagonal) ? own.diagonal : undefined,
    identity: common(communicator, own.identity),
  }
}

/** Each rank has a hierarchy of its own, and some may be deeper than others. */
function addUp(summaries: readonly MultigridSummary[]): MultigridSummary {
  const levels: MultigridSummary['levels'] = []
  for (const [depth, { rows, nonzeros }] of summaries.flatMap((summary) => [...summary.levels.entries()])) {
    levels[depth] ??= { rows: 0, nonzeros: 0 }
    levels[depth].rows += rows
    levels[depth].nonzeros += nonzeros
  }
  return { operatorComplexity: levels.reduce((sum, { nonzeros }) => sum + nonzeros, 0) / levels[0].nonzeros, levels }
}
