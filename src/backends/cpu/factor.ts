import type { Pacer } from '../../runtime/pacer.js'
import { type Scope, withScope } from '../../runtime/scope.js'
import {
  type Factor,
  type FactorKind,
  patternOf,
  pivotThreshold,
  type Source,
  VALUE_TYPES,
  type ValueType,
} from '../handles.js'
import { formRuns } from './bundles.js'
import type { Heap } from './heap.js'
import type { Machine } from './machine.js'
import { PIECES, RowCopier, type Rows, rowBegins } from './rows.js'
import { type Schedule, scheduleSweeps } from './schedule.js'

interface Triangle extends Rows {
  readonly tasks: number
  readonly taskCount: number
  /** One empty part for each thread that should join the sweep: the threads find their own rows. */
  readonly bounds: readonly number[]
}

export interface CpuFactor extends Factor {
  readonly blockSize: number
  readonly lower: Triangle
  readonly upper: Triangle
  readonly inversePivots: number
  /** Two for each sweep. */
  readonly counters: number
}

const COUNTER_BYTES = 8

export async function analyseFactor(
  machine: Machine,
  scope: Scope,
  source: Source,
  kind: FactorKind,
  type: ValueType,
  pacer: Pacer,
): Promise<CpuFactor> {
  const pattern = patternOf(source)
  const { heap, threads } = machine
  const { rows, size } = pattern
  const selections = [{ pieces: PIECES.lower }, { pieces: PIECES.upper, reversed: true }]
  const [lower, upper] = await new RowCopier(machine, source, type, pacer).layOut(scope, selections)
  const { forward, backward } = await scheduleSweeps(pattern, threads, pacer)
  const triangle = (schedule: Schedule, layout: Rows): Triangle => {
    const tasks = heap.put(scope, schedule.tasks)
    const bounds = new Array<number>(schedule.threads + 1).fill(0)
    return { ...layout, tasks, taskCount: schedule.tasks.length / 3, bounds }
  }
  return {
    kind,
    space: { length: source.staged.host.rows, type },
    blockSize: size,
    lower: triangle(forward, lower),
    upper: triangle(backward, upper),
    inversePivots: heap.allocate(scope, VALUE_TYPES[type].bytes * size * size * rows),
    counters: heap.allocate(scope, 2 * COUNTER_BYTES),
  }
}

export function factorize(
  machine: Machine,
  source: Source,
  shift: number,
  { kind, space, lower, upper, inversePivots }: CpuFactor,
  pacer: Pacer,
  layout: 'runs' | 'csr' = 'runs',
): Promise<number | undefined> {
  const { heap } = machine
  const { type } = space
  const { rows, size } = patternOf(source)
  const name = size > 1 ? 'factorBlocks' : kind === 'ic0' ? 'factorIc0' : 'factorIlu0'
  return withScope(async (scratch) => {
    const copied = name === 'factorIc0' ? [lower] : [lower, upper]
    await new RowCopier(machine, source, type, pacer).fill(copied, inversePivots)
    const upperStarts = name === 'factorIc0' ? heap.put(scratch, rowBegins(heap, upper, rows)) : upper.starts
    // One dense row, or two blocks.
    const room = heap.zeros(scratch, VALUE_TYPES[type].bytes * (size > 1 ? 2 * size * size : rows))

    const triangles = [lower.starts, lower.columns, lower.values, upperStarts, upper.columns, upper.values]
    const args = [...triangles, inversePivots, room, shift, pivotThreshold(type), size, Number(kind === 'ic0')]
    let badRow = -1
    await pacer.inSlices(kind === 'given' ? 0 : rows, (begin, end) => {
      badRow = machine.runHere(type, name, begin, end, args)
      return badRow < 0
    })
    if (badRow >= 0) return badRow
    if (size > 1 || layout === 'csr') return undefined
    for (const triangle of [lower, upper]) await formRuns(machine, triangle, cutsOf(heap, triangle), type, pacer)
    return undefined
  })
}

/** The rows at which the tasks begin, and then the row count. */
function cutsOf(heap: Heap, { tasks, taskCount }: Triangle): number[] {
  const numbers = heap.integers(tasks, 3 * taskCount)
  return [0, ...Array.from({ length: taskCount }, (_, task) => numbers[3 * task + 1]).sort((a, b) => a - b)]
}

/** The work of z = (LDU)⁻¹r, for the vectors at these addresses. */
export function solveTask(machine: Machine, factor: CpuFactor, r: number, z: number): () => void {
  const { lower, upper, counters } = factor
  const kernel = machine.kernel(factor.space.type, factor.blockSize > 1 ? 'sweepBlocks' : 'sweep')
  const argsOf = (triangle: Triangle, own: number, input: number): number[] => {
    const { tasks, taskCount, starts, columns, values, codes } = triangle
    const layout = factor.blockSize > 1 ? [factor.blockSize, machine.shares] : [codes]
    return [Number(triangle === lower), tasks, taskCount, own, starts, columns, values, ...layout, input, z]
  }
  const forward = argsOf(lower, counters, r)
  const backward = argsOf(upper, counters + COUNTER_BYTES, factor.inversePivots)
  const counts = machine.heap.integers(counters, 4)
  return () => {
    counts.fill(0)
    machine.pool.run(kernel, lower.bounds, forward)
    machine.pool.run(kernel, upper.bounds, backward)
  }
}
