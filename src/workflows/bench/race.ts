// One matrix, solved by every entry.
import { PreparedSystem } from '../../engine/prepared-system.js'
import type { LoadedMatrix } from '../../inputs/matrix.js'
import type { RightHandSide } from '../../inputs/rhs.js'
import { loadSystem } from '../../inputs/system.js'
import { type Given, settingsOf } from '../../options/command-line.js'
import { deadlineOf } from '../../options/schema.js'
import { buildReport } from '../../report/build.js'
import { Curve } from '../../report/curve.js'
import { type Failure, failure, failureOf } from '../../report/failure.js'
import type { Report } from '../../report/schema.js'
import { Pacer } from '../../runtime/pacer.js'
import { Stopwatch } from '../../runtime/stopwatch.js'

/** Without a time limit of the user's, an entry is cut off at this many times the best so far, but no sooner than this. */
export const CUT_OFF = { factor: 10, seconds: 1 }

export interface RaceInputs {
  readonly loaded: LoadedMatrix
  readonly vectors: readonly RightHandSide[]
  readonly repeat: number
  readonly signal: AbortSignal
  /** `round` is 0 for the warm-up, and `share` is how much of the race is done. */
  onRun?(options: Given, round: number, share: number): void
}

export interface EntryRuns {
  readonly options: Given
  readonly curve: Curve
  /** How its warm-up ended, or the timed run that failed. */
  outcome: Report | Failure
  /** Whether it was stopped for being hopeless. */
  cutOff: boolean
  readonly timed: Report[]
}

export interface RaceRuns {
  readonly entrants: readonly EntryRuns[]
  /** Whether a signal came before every entry had had all its runs. */
  readonly interrupted: boolean
}

/** What entries are ranked by. Starting a backend and compiling its kernels is paid once, whatever is solved after. */
export function costOf({ seconds }: Report): number {
  return seconds.setup + seconds.solve
}

/** A warm-up finds who converges. Those then take turns, so that a slow spell of the machine falls on all alike. */
export async function race(entries: readonly Given[], inputs: RaceInputs): Promise<RaceRuns> {
  const { repeat, signal, onRun } = inputs
  const entrants: EntryRuns[] = []
  let best = Number.POSITIVE_INFINITY
  for (const [index, options] of entries.entries()) {
    onRun?.(options, 0, index / entries.length / (repeat + 1))
    const cutOffSeconds = 'time-limit' in options ? undefined : Math.max(CUT_OFF.seconds, CUT_OFF.factor * best)
    let entrant = await warmUp(options, inputs, cutOffSeconds)
    // A driver may compile a kernel at its first launch, and that is no fault of the method.
    if (entrant.cutOff && options.backend !== 'cpu') entrant = await warmUp(options, inputs, cutOffSeconds)
    if (signal.aborted) {
      const unrun = entries.slice(index).map((left) => notRun(left, failure('interrupted', 'interrupted')))
      return { entrants: [...entrants, ...unrun], interrupted: true }
    }
    entrants.push(entrant)
    if (entrant.outcome.converged) best = Math.min(best, costOf(entrant.outcome))
  }

  for (let round = 1; round <= repeat; round++) {
    const converged = entrants.filter(({ outcome }) => outcome.converged)
    for (const [index, entrant] of converged.entries()) {
      onRun?.(entrant.options, round, (round + index / converged.length) / (repeat + 1))
      const outcome = await runOnce(entrant.options, inputs)
      if (signal.aborted) return { entrants, interrupted: true }
      if (outcome.converged) entrant.timed.push(outcome)
      else entrant.outcome = outcome
    }
  }
  return { entrants, interrupted: false }
}

export function notRun(options: Given, outcome: Failure): EntryRuns {
  return { options, curve: new Curve(), outcome, cutOff: false, timed: [] }
}

async function warmUp(options: Given, inputs: RaceInputs, cutOffSeconds: number | undefined): Promise<EntryRuns> {
  const curve = new Curve()
  const outcome = await runOnce(options, inputs, cutOffSeconds, curve)
  const cutOff = cutOffSeconds !== undefined && 'reason' in outcome && outcome.reason === 'time-limit'
  return { options, curve, outcome, cutOff, timed: [] }
}

/** From nothing but the host's matrix to a checked x. `cutOffSeconds` count from when the backend has started. */
async function runOnce(
  options: Given,
  inputs: RaceInputs,
  cutOffSeconds?: number,
  curve?: Curve,
): Promise<Report | Failure> {
  const { loaded, vectors, signal } = inputs
  const settings = settingsOf(options)
  try {
    const [stopwatch, data] = [new Stopwatch(), await loadSystem(loaded.share, settings, signal)]
    const system = await PreparedSystem.open(data, settings, stopwatch, new Pacer(signal))
    const timeLimit = settings.timeLimit ?? cutOffSeconds
    const pacer = new Pacer(signal, deadlineOf({ ...settings, timeLimit }, performance.now()))
    try {
      const facts = await system.solve(vectors, { settings, pacer, onProgress: curve?.add })
      return buildReport(facts, { source: loaded.source, columns: vectors, seconds: stopwatch.collect() })
    } finally {
      system.dispose()
    }
  } catch (error) {
    return failureOf(error)
  }
}
