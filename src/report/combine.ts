// Several right-hand sides on one set-up, and the one report of them all.

import type { Answer, Request, System } from '../engine/prepared-system.js'
import type { HostVector } from '../sparse/types.js'
import type { ColumnReport, Report, Warning } from './schema.js'

export type Column = Pick<Request, 'rhs' | 'x0'>

export interface ColumnsRequest extends Omit<Request, keyof Column> {
  readonly columns: readonly Column[]
}

export interface Answers {
  readonly x: readonly HostVector[]
  readonly report: Report
  /** Whether any column of x is better than what it started as. */
  readonly progressed: boolean
}

/** In turn. After an interruption, each that is left gets its x0 back. */
export async function solveColumns(system: System, { columns, ...rest }: ColumnsRequest): Promise<Answers> {
  const answers: Answer[] = []
  for (const column of columns) answers.push(await system.solve({ ...rest, ...column }))
  const reports = answers.map(({ report }) => report)
  const progressed = answers.some((answer) => answer.progressed)
  const report = reports.length === 1 ? reports[0] : combine(reports, progressed)
  return { x: answers.map(({ x }) => x), report, progressed }
}

/** The worst column speaks for all, but that steps and times add up. One that was cut short is worse than any other. */
function combine(reports: readonly Report[], progressed: boolean): Report {
  const failed = reports.filter(({ converged }) => !converged)
  const candidates = [failed.filter(isHalted), failed].find(({ length }) => length > 0) ?? reports
  const worst = candidates.reduce((a, b) => (b.relativeResidual > a.relativeResidual ? b : a))
  const most = (pick: (report: Report) => number): number => Math.max(...reports.map(pick))
  const total = (pick: (report: Report) => number): number => reports.reduce((sum, report) => sum + pick(report), 0)
  const phases = Object.keys(worst.seconds) as (keyof Report['seconds'])[]
  return {
    ...worst,
    ...(failed.length > 0 && { message: shortfall(reports, worst, progressed) }),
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

function shortfall(reports: readonly Report[], worst: Report, progressed: boolean): string {
  const unsolved = reports.filter(({ converged }) => !converged).length
  // The column that speaks may not have been begun, and then knows of no x to go on from.
  const advice = progressed && isHalted(worst) && !worst.message?.includes('--x0') ? ' Give x as --x0 to go on.' : ''
  const tally = `${unsolved} of ${reports.length} columns ${unsolved === 1 ? 'is' : 'are'} unsolved.`
  return `Column ${reports.indexOf(worst) + 1} of b: ${worst.message} ${tally}${advice}`
}

function isHalted({ reason }: Report): boolean {
  return reason === 'interrupted' || reason === 'time-limit'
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
