// Several right-hand sides on one set-up, and the one report of them all.
import type { HostVector } from '../sparse/types.js'
import type { ColumnReport, Report, Warning } from './report.js'
import type { Request, System } from './system.js'

export type Column = Pick<Request, 'rhs' | 'x0'>

export interface ColumnsRequest extends Omit<Request, keyof Column> {
  readonly columns: readonly Column[]
}

export interface Answers {
  readonly x: readonly HostVector[]
  readonly report: Report
}

/** In turn. After an interruption, each that is left gets its x0 back. */
export async function solveColumns(system: System, { columns, ...rest }: ColumnsRequest): Promise<Answers> {
  const [x, reports]: [HostVector[], Report[]] = [[], []]
  for (const column of columns) {
    const answer = await system.solve({ ...rest, ...column })
    x.push(answer.x)
    reports.push(answer.report)
  }
  return { x, report: reports.length === 1 ? reports[0] : combine(reports) }
}

/** The worst column speaks for all, but that steps and times add up. */
function combine(reports: readonly Report[]): Report {
  const failed = reports.filter(({ converged }) => !converged)
  const worst = (failed.length > 0 ? failed : reports).reduce((a, b) =>
    b.relativeResidual > a.relativeResidual ? b : a,
  )
  const most = (pick: (report: Report) => number): number => Math.max(...reports.map(pick))
  const total = (pick: (report: Report) => number): number => reports.reduce((sum, report) => sum + pick(report), 0)
  const phases = Object.keys(worst.seconds) as (keyof Report['seconds'])[]
  return {
    ...worst,
    ...(worst.message && { message: `Column ${reports.indexOf(worst) + 1} of b: ${worst.message}` }),
    iterations: total(({ iterations }) => iterations),
    relativeResidual: most(({ relativeResidual }) => relativeResidual),
    scaledResidual: most(({ scaledResidual }) => scaledResidual),
    backwardError: most(({ backwardError }) => backwardError),
    ...('errorEstimate' in worst && { errorEstimate: most(({ errorEstimate = 0 }) => errorEstimate) }),
    seconds: Object.fromEntries(
      phases.map((phase) => [phase, total(({ seconds }) => seconds[phase])]),
    ) as Report['seconds'],
    attempts: reports.flatMap(({ attempts }, at) => attempts.map((attempt) => ({ ...attempt, column: at + 1 }))),
    // The last column has the strongest method that any needed.
    ...(worst.flags && { flags: reports.findLast(({ flags }) => flags)?.flags }),
    columns: reports.map(columnOf),
    warnings: firstOfEachKind(reports),
  }
}

function columnOf(report: Report): ColumnReport {
  const { schemaVersion, version, matrix, method, seconds, attempts, flags, ...own } = report
  return own
}

/** A warning that is not the same for all columns says which it is about. */
function firstOfEachKind(reports: readonly Report[]): Warning[] {
  const found = new Map<string, Warning>()
  for (const [at, { warnings }] of reports.entries()) {
    for (const { code, message } of warnings.filter((warning) => !found.has(warning.code))) {
      const shared = reports.every((report) => report.warnings.some((warning) => warning.message === message))
      found.set(code, { code, message: shared ? message : `Column ${at + 1} of b: ${message}` })
    }
  }
  return [...found.values()]
}
