// Entries that only the first rank can read, sent to the others in equal runs.
import { type Communicator, firstOf } from '../../runtime/communicator.js'
import type { CsrShape } from '../../sparse/assembly/memory.js'
import { allocateEntries, entryMessages } from '../../sparse/distributed/delivery.js'
import { evenPart } from '../../sparse/distributed/partition.js'
import type { Mirror, Triplets } from '../../sparse/types.js'

/** The entries that a rank has read or received. They may lie in any rows. */
export interface LocalEntries {
  readonly batches: readonly Triplets[]
  readonly mirror?: Mirror
}

type DeclaredShape = CsrShape & Pick<LocalEntries, 'mirror'>

/** At the first rank. `next` is asked for consecutive runs. */
export async function scatterEntries(
  communicator: Communicator,
  shape: DeclaredShape,
  next: (begin: number, end: number) => Promise<Triplets>,
): Promise<LocalEntries> {
  const { size } = communicator
  firstOf(communicator, shape)
  const runOf = (rank: number): Promise<Triplets> => next(...evenPart(shape.entries, { rank, size }))
  const own = await runOf(0)
  for (let rank = 1; rank < size; rank++) communicator.transfer(entryMessages(rank, await runOf(rank)), [])()
  return { batches: [own], mirror: shape.mirror }
}

/** At the others. */
export function receiveEntries(communicator: Communicator): LocalEntries {
  const shape = firstOf<DeclaredShape>(communicator, undefined) as DeclaredShape
  const [begin, end] = evenPart(shape.entries, communicator)
  const run = allocateEntries(shape, end - begin)
  communicator.transfer([], entryMessages(0, run))()
  return { batches: [run], mirror: shape.mirror }
}
