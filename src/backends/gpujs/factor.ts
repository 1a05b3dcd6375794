// ILU0 and IC0: factored on the host by the cpu backend's kernels, and applied on the device.
import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import { analyseFactor, factorize } from '../cpu/factor.js'
import { Machine } from '../cpu/machine.js'
import { type Rows, rowBegins, rowEnds } from '../cpu/rows.js'
import type { Factor, FactorKind, Source, Space } from '../handles.js'
import * as kernels from './kernels.js'
import type { Cell, Queue } from './queue.js'
import { findLevels, type Levels, Sweep, type Triangle } from './sweep.js'

export class GpuJsFactor implements Factor {
  readonly space: Space
  private readonly lower: Sweep
  private readonly upper: Sweep
  /** Where each entry comes from, going from the user's order to L's, from L's to U's, and from U's to the user's. */
  private readonly gathers: readonly Cell[]
  /** In U's order. */
  private readonly inversePivots: Cell
  private readonly rhs: Cell

  private constructor(
    private readonly queue: Queue,
    scope: Scope,
    readonly kind: FactorKind,
    forward: Levels,
    private readonly backward: Levels,
  ) {
    const { length } = forward.order
    this.space = { length, type: 'f32' }
    this.lower = new Sweep(queue, scope, forward)
    this.upper = new Sweep(queue, scope, backward)
    const between = backward.order.map((row) => forward.positions[row])
    this.gathers = [forward.order, between, backward.positions].map((places) =>
      queue.upload(scope, new Float32Array(places)),
    )
    this.inversePivots = queue.cell(scope, length)
    this.rhs = queue.zeros(scope, length)
  }

  static async analyse(
    queue: Queue,
    scope: Scope,
    { staged: { host } }: Source,
    kind: FactorKind,
    pacer: Pacer,
  ): Promise<GpuJsFactor> {
    const forward = await findLevels(host, 'forward', pacer)
    return new GpuJsFactor(queue, scope, kind, forward, await findLevels(host, 'backward', pacer))
  }

  factorize(source: Source, shift: number, pacer: Pacer): Promise<number | undefined> {
    const { length, type } = this.space
    return withScope(async (scope) => {
      const machine = Machine.acquire(1)
      scope.defer(() => machine.release())
      const factor = await analyseFactor(machine, scope, source, this.kind, type, pacer)
      const badRow = await factorize(machine, source, shift, factor, pacer, false)
      if (badRow !== undefined) return badRow

      const { heap } = machine
      const triangle = (rows: Rows): Triangle => ({
        begins: rowBegins(heap, rows, length),
        ends: rowEnds(heap, rows, length),
        columns: heap.integers(rows.columns, rows.count),
        values: heap.reals(rows.values, rows.count, type),
      })
      await this.lower.write(triangle(factor.lower), pacer)
      await this.upper.write(triangle(factor.upper), pacer)
      const inversePivots = heap.reals(factor.inversePivots, length, type)
      this.queue.write(
        Float32Array.from(this.backward.order, (row) => inversePivots[row]),
        this.inversePivots,
      )
      return undefined
    })
  }

  /** z = (LDU)⁻¹r */
  solve(r: Cell, z: Cell): void {
    const { queue, lower, upper, rhs } = this
    const [toLower, toUpper, toUser] = this.gathers
    queue.update(kernels.gather, rhs, r, toLower)
    lower.solve(rhs)
    queue.update(kernels.gather, rhs, lower.solution, toUpper)
    queue.update(kernels.pointwise, rhs, this.inversePivots, rhs)
    upper.solve(rhs)
    queue.update(kernels.gather, z, upper.solution, toUser)
  }
}
