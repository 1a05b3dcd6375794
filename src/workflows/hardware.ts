import type { Backend } from '../backends/backend.js'
import type { Device } from '../backends/device.js'
import { VALUE_TYPES, type Vector } from '../backends/handles.js'
import { acrossRanks, findDevice } from '../backends/index.js'
import type { Share } from '../sparse/distributed/share.js'
import { widthOf } from '../sparse/types.js'
import type { Settings, SolvePrecision } from './options.js'

/** Where a system is solved. */
export class Hardware {
  private constructor(
    readonly device: Device,
    readonly precision: SolvePrecision,
    /** Runs the iteration. */
    readonly worker: Backend,
    /** Checks residuals in double precision: the worker if it can, and otherwise the host. */
    readonly checker: Backend,
    /** The worker without the other ranks, for the preconditioner. */
    readonly local: Backend,
    /** What makes the worker one rank of many, if it is. */
    readonly share: Share | undefined,
  ) {}

  static async open(device: Device, { precision, threads }: Settings, share?: Share): Promise<Hardware> {
    const local = device.open(threads)
    const worker = share ? await acrossRanks(local, share) : local
    const checker = device.doubles ? worker : (await findDevice('cpu')).open(threads)
    return new Hardware(device, precision ?? (device.doubles ? 'double' : 'mixed'), worker, checker, local, share)
  }

  /** Copies a vector of the checker to one of the worker. */
  toWorker(x: Vector, y: Vector): Promise<void> {
    return transfer(this.checker, x, this.worker, y)
  }

  toChecker(x: Vector, y: Vector): Promise<void> {
    return transfer(this.worker, x, this.checker, y)
  }

  close(): void {
    for (const backend of new Set([this.worker, this.checker])) backend.close()
  }
}

async function transfer(from: Backend, x: Vector, to: Backend, y: Vector): Promise<void> {
  if (from === to) return to.copy(x, y)
  const values = new Float64Array(widthOf(VALUE_TYPES[x.space.type].field) * x.space.length)
  await from.read(x, values)
  to.write(values, y)
}
