import type { Pacer } from '../../runtime/pacer.js'
import { evenBounds } from '../../runtime/pool.js'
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
import { type Heap, spacing } from './heap.js'
import { gainsBySorting, rearrangeRows } from './layouts.js'
import type { Machine } from './machine.js'
import { PIECES, RowCopier, type Rows, rowBegins } from './rows.js'
import { type Schedule, STRAND_TURNS, scheduleSweeps } from './schedule.js'

/** The integers in a cache line. */
const LINE = 16
/**
 * Between two checkpoints, a factorization takes one strand, and this many for each further lane so that lanes seldom
 * idle.
 */
const STRANDS_PER_LANE = 4

interface Triangle extends Rows {
  /** See kernels/lanes.ts. */
  readonly plan: Int32Array
  readonly sorted: boolean
}

export interface CpuFactor extends Factor, Pick<Schedule, 'lanes' | 'cuts' | 'band'> {
  readonly blockSize: number
  readonly lower: Triangle
  readonly upper: Triangle
  readonly inversePivots: number
}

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
  const { forward, backward, ...schedule } = await scheduleSweeps(pattern, threads, pacer)
  const triangle = (layout: Rows, tasks: Int32Array): Triangle => {
    const sorted = size === 1 && gainsBySorting(heap, pattern, layout)
    return { ...layout, sorted, plan: planOf(heap, scope, schedule.lanes, tasks) }
  }
  return {
    ...{ kind, space: { length: source.staged.host.rows, type }, blockSize: size, ...schedule },
    lower: triangle(lower, forward),
    upper: triangle(upper, backward),
    inversePivots: heap.allocate(scope, VALUE_TYPES[type].bytes * size * size * rows),
  }
}

function planOf(heap: Heap, scope: Scope, lanes: number, tasks: Int32Array): Int32Array {
  const plan = heap.integers(heap.allocate(scope, 4 * LINE * (1 + lanes)), LINE * (1 + lanes))
  plan.set([lanes, 0, heap.put(scope, tasks)])
  return plan
}

/** Sets the plan so that the next call runs tasks `first`…`last` of each lane. */
function setTurns(plan: Int32Array, first: number, last: number): void {
  plan[1] = last
  for (let line = LINE; line < plan.length; line += LINE) {
    plan[line] = 2 * first
    plan[line + 1] = 0
  }
}

/**
 * Resolves to the first row with a bad pivot, if any. Without `forSweeps`, the rows stay plain CSR, for another backend
 * to read.
 */
export async function factorize(
  machine: Machine,
  source: Source,
  shift: number,
  factor: CpuFactor,
  pacer: Pacer,
  forSweeps = true,
): Promise<number | undefined> {
  const { kind, space, blockSize, lanes, cuts, lower, upper, inversePivots } = factor
  // IC0 of single entries writes U's values itself, and in one lane its columns too.
  const uppers = kind !== 'ic0' || blockSize > 1 ? [upper] : lanes > 1 ? [{ ...upper, values: 0 }] : []
  await new RowCopier(machine, source, space.type, pacer).fill([lower, ...uppers], inversePivots)
  const badRow = kind === 'given' ? undefined : await eliminate(machine, factor, shift, uppers.length === 0, pacer)
  if (badRow !== undefined || blockSize > 1 || !forSweeps) return badRow
  for (const triangle of [lower, upper]) {
    const layout = triangle.sorted ? 'leveled' : 'runs'
    await rearrangeRows(machine, triangle, { layout, bounds: cuts, type: space.type }, pacer)
  }
  return undefined
}

function eliminate(
  machine: Machine,
  { kind, space: { type }, blockSize: size, lanes, cuts, band, lower, upper, inversePivots }: CpuFactor,
  shift: number,
  writesColumns: boolean,
  pacer: Pacer,
): Promise<number | undefined> {
  const { heap, pool } = machine
  const [rows, turns] = [cuts[cuts.length - 1], (cuts.length - 1) / lanes]
  // Each thread needs room for two blocks or a dense row. Fewer threads work if together they would need more than the
  // factor.
  const room = size > 1 ? 2 * size * size : Math.min(rows, 3 * band + 1)
  const parts = Math.min(lanes, Math.floor((size * size * (rows + lower.count + upper.count)) / room) || 1)
  return withScope(async (scratch) => {
    const roomBytes = spacing(VALUE_TYPES[type].bytes * room)
    const rooms = machine.zeros(scratch, roomBytes * parts)
    const cursors = writesColumns ? heap.put(scratch, rowBegins(heap, upper, rows)) : 0
    const arrays = [lower, upper].flatMap(({ starts, columns, values }) => [starts, columns, values])
    const scratchSpace = [rooms, roomBytes, 2 * band, cursors]
    const definite = Number(kind === 'ic0')
    // The fields of `Job` in kernels/factoring.ts. The first becomes the first row with a bad pivot, if there is one.
    const numbers = Int32Array.of(-1, lower.plan.byteOffset, ...arrays, inversePivots, ...scratchSpace, size, definite)
    const job = heap.integers(heap.put(scratch, numbers), numbers.length)
    const kernel = machine.kernel(type, size > 1 ? 'blockLanes' : kind === 'ic0' ? 'ic0Lanes' : 'ilu0Lanes')
    for (let first = 0, last = 0; first < turns && job[0] < 0; first = last) {
      last = Math.min(turns, first + STRAND_TURNS * (1 + STRANDS_PER_LANE * (lanes - 1)))
      setTurns(lower.plan, first, last)
      pool.run(kernel, evenBounds(lanes, parts), [job.byteOffset, shift, pivotThreshold(type)])
      await pacer.checkpoint()
    }
    return job[0] < 0 ? undefined : job[0]
  })
}

/** The work of z = (LDU)⁻¹r, for the vectors at these addresses. */
export function solveTask(machine: Machine, factor: CpuFactor, r: number, z: number): () => void {
  const { space, blockSize, lanes, cuts, lower, upper, inversePivots } = factor
  const [bounds, turns] = [evenBounds(lanes, lanes), (cuts.length - 1) / lanes]
  const sweeps = [lower, upper].map(({ plan, sorted, starts, columns, values, codes }, backward) => {
    const kernel = machine.kernel(space.type, blockSize > 1 ? 'sweepBlocks' : sorted ? 'sweepSorted' : 'sweep')
    const layout = blockSize > 1 ? [blockSize, machine.shares] : [codes]
    const input = backward ? inversePivots : r
    return { plan, kernel, args: [1 - backward, plan.byteOffset, starts, columns, values, ...layout, input, z] }
  })
  return () => {
    for (const { plan, kernel, args } of sweeps) {
      setTurns(plan, 0, turns)
      machine.pool.run(kernel, bounds, args)
    }
  }
}
