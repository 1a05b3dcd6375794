import type { Backend } from '../backends/backend.js'
import type { Device } from '../backends/device.js'
import { findDevice } from '../backends/index.js'
import { BackendPair } from '../backends/pair.js'
import { acrossRanks } from '../backends/ranks.js'
import type { Settings, SolvePrecision } from '../options/schema.js'
import type { Communicator } from '../runtime/communicator.js'

/** Where a system is solved. Under MPI, the sums of both span the ranks. */
export class Backends extends BackendPair {
  /** The same without the other ranks, for a preconditioner. */
  readonly local: BackendPair

  private constructor(
    readonly device: Device,
    readonly precision: SolvePrecision,
    local: Backend,
    host: Backend | undefined,
    ranks: Communicator,
  ) {
    const main = acrossRanks(local, ranks)
    super(main, host ?? main)
    this.local = new BackendPair(local, host ?? local)
  }

  static async open(device: Device, { precision, threads }: Settings, ranks: Communicator): Promise<Backends> {
    const local = device.open(threads)
    const host = device.doubles ? undefined : (await findDevice('cpu')).open(threads)
    return new Backends(device, precision ?? (device.doubles ? 'double' : 'mixed'), local, host, ranks)
  }

  close(): void {
    for (const backend of new Set([this.main, this.checker])) backend.close()
  }
}
