// What a method costs, in the nanoseconds of a nominal machine. All of it follows from counts, never from the clock.
import type { PreconditionerName } from '../preconditioners/index.js'
import type { Cost } from '../preconditioners/preconditioner.js'
import { SOLVERS } from '../solvers/index.js'
import { entryBytes } from '../sparse/assembly/memory.js'
import { widthOf } from '../sparse/types.js'
import { builtAs, type Method } from './choices.js'
import type { Machine, Situation } from './situation.js'

export interface Price {
  /** What is paid once for a pattern, and what for each set of values. */
  readonly analysis: number
  readonly setup: number
  /** That of one step, with its product and its vectors. */
  readonly step: number
  /** Of the preconditioner and of GMRES's basis. */
  readonly bytes: number
}

/** The time of one unit of each kind of work on one core, the power of the threads that divides it, and its time on a GPU. */
const RATES = {
  // For each entry of A.
  product: { core: 0.75, threads: 0.85, gpu: 0.009 },
  sweeps: { core: 1.7, threads: 0.45, gpu: 0.015 },
  incomplete: { core: 70, threads: 0, gpu: 4 },
  threshold: { core: 3000, threads: 0 },
  coarsening: { core: 190, threads: 0.55, gpu: 1.2 },
  cycle: { core: 6, threads: 0.7, gpu: 0.035 },
  renumbering: { core: 150, threads: 0 },
  balancing: { core: 60, threads: 0 },
  // For each of those, and forty more for each row. For a GPU, the host always dissects.
  ordering: { core: 60, threads: 0.35, gpu: 32 },
  splitting: { core: 120, threads: 0.35, gpu: 20 },
  // For each value of a vector that is read.
  vector: { core: 0.4, threads: 0.85, gpu: 0.003 },
  // For each of a complete factor's multiplications, for each entry that it stores, and for each that a solve reads.
  dense: { core: 0.11, threads: 0.8, gpu: 0.0004 },
  fronts: { core: 25, threads: 0.6, gpu: 0.3 },
  substitution: { core: 1, threads: 0.4, gpu: 0.02 },
} satisfies Record<string, { core: number; threads: number; gpu?: number }>

/** What takes the same time at any size: a step, a level of a sweep, a cycle, a solve with a complete factor, and readying kernels. */
const LATENCIES = {
  cpu: { step: 5e3, level: 0, cycle: 2e4, substitution: 2e4, kernels: 2e7 },
  cuda: { step: 2.5e4, level: 1600, cycle: 3e5, substitution: 5e6, kernels: 3e7 },
  opencl: { step: 5e4, level: 1600, cycle: 1e6, substitution: 1e7, kernels: 3e7 },
} satisfies Record<Machine['kind'], Record<string, number>>

/** Fewer entries than this do not keep a thread busy. */
const ENTRIES_PER_THREAD = 1e5
/** A complex operation in real ones. Most are bound by memory, dense ones by arithmetic, and some never read a value. */
const COMPLEX: { usual: number } & Partial<Record<keyof typeof RATES, number>> = {
  usual: 2.5,
  dense: 4.5,
  balancing: 1,
  ordering: 1,
  splitting: 1,
}

/** That of one multiplication in a threshold factor's set-up, whose number only the values settle. */
export const THRESHOLD_MULTIPLICATION = 3

export const FAMILIES = {
  none: 'diagonal',
  jacobi: 'diagonal',
  ssor: 'incomplete',
  ic0: 'incomplete',
  ilu0: 'incomplete',
  iluk: 'incomplete',
  fsai: 'inverse',
  ilut: 'threshold',
  amg: 'multigrid',
  schur: 'schur',
  direct: 'complete',
} as const satisfies Record<PreconditionerName, string>

export type Family = (typeof FAMILIES)[PreconditionerName]

export function familyOf(method: Pick<Method, 'precond' | 'parameters'>): Family {
  return FAMILIES[builtAs(method).precond]
}

function timeOf(work: keyof typeof RATES, count: number, { machine, entries, field }: Situation): number {
  const rate: { core: number; threads: number; gpu?: number } = RATES[work]
  const threads = Math.max(1, Math.min(machine.threads, entries / machine.ranks / ENTRIES_PER_THREAD))
  const each = (machine.kind !== 'cpu' && rate.gpu) || rate.core / threads ** rate.threads
  const complex = field === 'complex' ? (COMPLEX[work] ?? COMPLEX.usual) : 1
  return (count * each * complex) / machine.ranks
}

function graphSize({ entries, rows }: Situation): number {
  return entries + 40 * rows
}

export function orderingTime(situation: Situation): number {
  return timeOf('ordering', graphSize(situation), situation)
}

/** A complete factor's counts before any ordering. On meshes, they are seldom off by more than a factor of four. */
export function guessFactor(situation: Situation): Cost {
  const { entries, field, symmetry } = situation
  const [{ width }, sides] = [situation.profile(), symmetry === 'general' ? 2 : 1]
  const triangle = 0.3 * entries * Math.sqrt(width)
  return {
    bytes: sides * 8 * widthOf(field) * triangle,
    setup: sides * 0.2 * entries * width ** 1.5,
    step: 2 * triangle,
  }
}

/** `factor` has the counts of a complete one, once those are known. */
export function priceOf(method: Method, situation: Situation, factor?: Cost): Price {
  const { rows, entries, field, machine } = situation
  const { restarts, products } = SOLVERS[method.solver]
  const basis = restarts ? method.restart : 0
  const own = preconditionerPrice(method, situation, factor)
  const product = timeOf('product', entries, situation) + LATENCIES[machine.kind].step
  const renumbering = method.reorder === 'rcm' ? timeOf('renumbering', entries, situation) : 0
  const balancing = method.scale === 'ruiz' ? timeOf('balancing', entries, situation) : 0
  return {
    ...own,
    setup: own.setup + renumbering + balancing,
    step: products * (product + own.step) + timeOf('vector', (8 * products + basis) * rows, situation),
    bytes: own.bytes + basis * rows * 8 * widthOf(field),
  }
}

/** Here a step is only what the preconditioner adds to it. */
function preconditionerPrice(method: Method, situation: Situation, factor?: Cost): Price {
  const { rows, entries, field, machine } = situation
  const latency = LATENCIES[machine.kind]
  const time = (work: keyof typeof RATES, count = entries): number => timeOf(work, count, situation)
  const copy = entryBytes(field) * entries
  const ordering = orderingTime(situation)
  const sweeps = (fill: number): number => {
    const levels = method.reorder === 'color' || !latency.level ? 1 : situation.profile().depth / 2
    return fill * (time('sweeps') + (latency.level * levels * entries) / rows)
  }
  switch (familyOf(method)) {
    case 'diagonal':
      return { analysis: 0, setup: 0, step: 0, bytes: 0 }
    case 'incomplete': {
      const matching = method.scale === 'matching' ? latency.kernels + ordering : 0
      return { analysis: 0, setup: matching + time('incomplete'), step: sweeps(1), bytes: copy }
    }
    case 'inverse':
      return { analysis: 0, setup: time('threshold') / 6, step: time('product'), bytes: copy }
    case 'threshold': {
      const fill = (method.parameters.fillFactor ?? 10) / 2
      const setup = (time('threshold') * fill ** 2) / 25
      return { analysis: 2 * latency.kernels + ordering, setup, step: sweeps(fill), bytes: fill * copy }
    }
    case 'multigrid':
      return { analysis: latency.kernels, setup: time('coarsening'), step: time('cycle') + latency.cycle, bytes: copy }
    case 'schur': {
      // It may have to order and factor a block. With convection, it makes twice as many.
      const blocks = time('splitting', graphSize(situation)) * (situation.symmetry === 'general' ? 2 : 1)
      const [analysis, setup] = [3 * latency.kernels + blocks, 1.6 * time('coarsening')]
      return { analysis, setup, step: time('cycle') + 2 * latency.cycle, bytes: 2 * copy }
    }
    case 'complete': {
      const { bytes, setup, step } = factor ?? guessFactor(situation)
      const stored = (step / 2) * (situation.symmetry === 'general' ? 2 : 1)
      return {
        analysis: 2 * latency.kernels + ordering,
        setup: time('dense', setup) + time('fronts', stored),
        step: time('substitution', step) + latency.substitution,
        bytes,
      }
    }
  }
}
