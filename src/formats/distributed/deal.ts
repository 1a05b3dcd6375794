// Entries that only the first rank can read, dealt out in equal runs.
import { type Communicator, firstOf } from '../../runtime/communicator.js'
import type { CsrShape } from '../../sparse/assembly/memory.js'
import { evenPart } from '../../sparse/distributed/partition.js'
import { allocateEntries, entryMessages } from '../../sparse/distributed/slab.js'
import type { Mirror, Triplets } from '../../sparse/types.js'

/** The entries that a rank has read or been dealt. They may lie in any rows. */
export interface Hand {
  readonly batches: readonly Triplets[]
  readonly mirror?: Mirror
}

type Pack = CsrShape & Pick<Hand, 'mirror'>

/** At the first rank. `next` is asked for consecutive runs. */
export async function deal(
  communicator: Communicator,
  pack: Pack,
  next: (begin: number, end: number) => Promise<Triplets>,
): Promise<Hand> {
  const { size } = communicator
  firstOf(communicator, pack)
  const runOf = (rank: number): Promise<Triplets> => next(...evenPart(pack.entries, { rank, size }))
  const own = await runOf(0)
  for (let rank = 1; rank < size; rank++) communicator.transfer(entryMessages(rank, await runOf(rank)), [])()
  return { batches: [own], mirror: pack.mirror }
}

/** At the others. */
export function takeHand(communicator: Communicator): Hand {
  const pack = firstOf<Pack>(communicator, undefined) as Pack
  const [begin, end] = evenPart(pack.entries, communicator)
  const run = allocateEntries(pack, end - begin)
  communicator.transfer([], entryMessages(0, run))()
  return { batches: [run], mirror: pack.mirror }
}
