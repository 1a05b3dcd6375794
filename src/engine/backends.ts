import type { Backend } from '../backends/backend.js'
import type { Device } from '../backends/device.js'
import { type Staged, type Vector, valueTypeOf } from '../backends/handles.js'
import { acrossRanks, findDevice } from '../backends/index.js'
import type { Settings, SolvePrecision } from '../options/schema.js'
import type { Pacer } from '../runtime/pacer.js'
import { type Scope, withScope } from '../runtime/scope.js'
import { type Analysis, analyse } from '../sparse/analysis.js'
import type { Share } from '../sparse/distributed/share.js'
import type { RowMeasures } from '../sparse/inspection.js'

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

  /** Like `Backend.invert`, from a vector of the checker to one of the worker. */
  async invertToWorker(scale: number, x: Vector, forZero: number, y: Vector): Promise<void> {
    if (this.precision === 'double') return this.checker.invert(scale, x, forZero, y)
    await withScope(async (scope) => {
      const exact = this.checker.vector(scope, x.space)
      await this.checker.invert(scale, x, forZero, exact)
      await this.toWorker(exact, y)
    })
  }

  /** A matrix that is staged on the worker, within the checker's reach. */
  async stageForChecker(scope: Scope, staged: Staged, pacer: Pacer): Promise<Staged> {
    return this.checker === this.worker ? staged : this.checker.stage(scope, staged.host, pacer)
  }

  /** Analyses a matrix that is staged on the checker, where the measures of its rows stay. */
  async inspect(scope: Scope, staged: Staged, pacer: Pacer): Promise<RowMeasures<Vector> & { analysis: Analysis }> {
    const { host } = staged
    const space = { length: host.rows, type: valueTypeOf(host.field, 'double') }
    const [rowMax, diagonal] = [0, 1].map(() => this.checker.vector(scope, space))
    return {
      rowMax,
      diagonal,
      analysis: analyse(host, await this.checker.inspect(staged, { rowMax, diagonal }, pacer)),
    }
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
  to.write(await from.download(x), y)
}
