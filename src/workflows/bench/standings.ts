// The result of a race, best first.
import type { VectorNames } from '../../inputs/vectors.js'
import { commandLine, flagWords, type Given } from '../../options/command-line.js'
import { type Columns, optionsCell, REPORT_COLUMNS } from '../../report/csv.js'
import type { Curve } from '../../report/curve.js'
import type { Failure } from '../../report/failure.js'
import type { Report } from '../../report/schema.js'
import { CUT_OFF, costOf, type RaceRuns } from './race.js'
import { type Spread, spreadOf } from './statistics.js'

export interface Placing {
  readonly matrix: string
  readonly options: Given
  /** The `solve` command that runs this entry. */
  readonly command: string
  /** From 1, among the entries that converged on this matrix. */
  readonly rank?: number
  /** Of set-up plus solve, over the timed runs. */
  readonly seconds?: Spread & { readonly runs: readonly number[] }
  readonly cutOff: boolean
  /** Whether the race on this matrix was cut short. No entry then has a rank. */
  readonly interrupted: boolean
}

/** The report of an entry's median run, or of the run that failed. */
export type BenchResult = (Report | Failure) & { readonly bench: Placing }

export interface Standing {
  readonly result: BenchResult
  readonly curve: Curve
}

export function solveCommand(matrix: string, { rhs, rhsExpr, x0 }: VectorNames, options: Given): string {
  const files = [matrix, rhs].flatMap((name) => (name && /^-./s.test(name) ? `./${name}` : (name ?? [])))
  return commandLine(['krylov', 'solve', ...files, ...flagWords({ 'rhs-expr': rhsExpr, x0, ...options })])
}

/** Those that converged by their time, then those that did not by their residual, then those that could not run. */
export function standingsOf(
  { entrants, interrupted }: RaceRuns,
  matrix: string,
  names: VectorNames,
  read: number,
): Standing[] {
  const standings = entrants.map(({ options, curve, outcome, cutOff, timed }): Standing => {
    const bench = { matrix, options, command: solveCommand(matrix, names, options), cutOff, interrupted }
    if ('error' in outcome) return { curve, result: { ...outcome, bench } }
    if (!outcome.converged) {
      const message = cutOff
        ? `Cut off at over ${CUT_OFF.factor} times the best time. Give --time-limit to wait longer.`
        : outcome.message
      return { curve, result: { ...withStart(outcome, outcome, read), message, bench } }
    }
    // After an interruption the warm-up may be all there is.
    const reports = timed.length > 0 ? timed : [outcome]
    const runs = reports.map(costOf)
    const middle = reports.toSorted((a, b) => costOf(a) - costOf(b))[(reports.length - 1) >> 1]
    return {
      curve,
      result: { ...withStart(middle, outcome, read), bench: { ...bench, seconds: { ...spreadOf(runs), runs } } },
    }
  })
  const keyOf = ({ result }: Standing): [number, number] => {
    if (result.bench.seconds) return [0, result.bench.seconds.median]
    return 'error' in result || Number.isNaN(result.relativeResidual) ? [2, 0] : [1, result.relativeResidual]
  }
  return standings
    .sort((a, b) => keyOf(a)[0] - keyOf(b)[0] || keyOf(a)[1] - keyOf(b)[1])
    .map(({ curve, result }, index) => ({
      curve,
      result: result.converged && !interrupted ? { ...result, bench: { ...result.bench, rank: index + 1 } } : result,
    }))
}

/** The matrix is read once, and a backend starts in a warm-up. */
function withStart(report: Report, warmUp: Report, read: number): Report {
  const { init } = warmUp.seconds
  return { ...report, seconds: { ...report.seconds, read, init, total: read + init + costOf(report) } }
}

export const BENCH_COLUMNS: Columns<BenchResult> = {
  matrix: ({ bench }) => bench.matrix,
  rank: ({ bench }) => bench.rank,
  options: ({ bench }) => optionsCell(bench.options),
  medianSeconds: ({ bench }) => bench.seconds?.median,
  minSeconds: ({ bench }) => bench.seconds?.min,
  maxSeconds: ({ bench }) => bench.seconds?.max,
  runs: ({ bench }) => bench.seconds?.runs.length,
  ...REPORT_COLUMNS,
  command: ({ bench }) => bench.command,
  interrupted: ({ bench }) => bench.interrupted,
}
