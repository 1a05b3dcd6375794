// Block Jacobi over the ranks: each preconditions its own diagonal block, and all go by the worst outcome.
import type { BadPivot, Preconditioner } from '../../preconditioners/preconditioner.js'
import { apart } from '../../runtime/communicator.js'
import type { Share } from '../../sparse/distributed/share.js'

type Outcome = Preconditioner | BadPivot

export async function onEachBlock({ communicator, firstRow }: Share, build: () => Promise<Outcome>): Promise<Outcome> {
  const own = await apart(communicator, build)
  if (communicator.size === 1) return own
  const all = communicator.gather(
    'badRow' in own
      ? { failure: { ...own, badRow: firstRow + own.badRow } }
      : { shift: own.shift ?? 0, diagonal: !!own.diagonal, identity: !!own.identity },
  )
  const failure = all.find((each) => each.failure)?.failure
  if (failure || 'badRow' in own) return failure ?? own
  return {
    ...own,
    shift: Math.max(...all.map(({ shift = 0 }) => shift)),
    // A solver makes other calls for these, and all ranks must make the same.
    diagonal: all.every(({ diagonal }) => diagonal) ? own.diagonal : undefined,
    identity: all.every(({ identity }) => identity),
  }
}
