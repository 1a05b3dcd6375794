// The one report of several right-hand sides.
import type { ColumnReport, Report, Warning } from './schema.js'

/** What a report says that is not the same for all columns. */
export type PartReport = ColumnReport & Pick<Report, 'method' | 'attempts' | 'flags' | 'columns'>

/** The worst column speaks for all, but that steps add up. One that was cut short is worse than any other. */
export function combine(reports: readonly PartReport[], progressed: boolean): PartReport {
  const failed = reports.filter(({ converged }) => !converged)
  const candidates = [failed.filter(isHalted), failed].find(({ length }) => length > 0) ?? reports
  const worst = candidates.reduce((a, b) => (b.relativeResidual > a.relativeResidual ? b : a))
  const most = (pick: (report: PartReport) => number): number => reports.map(pick).reduce((a, b) => Math.max(a, b))
  const total = (pick: (report: PartReport) => number): number => reports.reduce((sum, report) => sum + pick(report), 0)
  return {
    ...worst,
    ...(failed.length > 0 && { message: shortfall(reports, worst, progressed) }),
    iterations: total(({ iterations }) => iterations),
    relativeResidual: most(({ relativeResidual }) => relativeResidual),
    scaledResidual: most(({ scaledResidual }) => scaledResidual),
    backwardError: most(({ backwardError }) => backwardError),
    ...('errorEstimate' in worst && { errorEstimate: most(({ errorEstimate = 0 }) => errorEstimate) }),
    ...(worst.confirmation && { confirmation: confirmationOf(reports) }),
    attempts: reports.flatMap(({ attempts }, at) => attempts.map((attempt) => ({ ...attempt, column: at + 1 }))),
    // The last column has the strongest method that any needed.
    ...(worst.flags && { flags: reports.findLast(({ flags }) => flags)?.flags }),
    ...('rebuildPays' in worst && { rebuildPays: reports.at(-1)?.rebuildPays }),
    columns: reports.map(columnOf),
    warnings: firstOfEachKind(reports),
  }
}

function confirmationOf(reports: readonly PartReport[]): Report['confirmation'] {
  const iterations = reports.reduce((sum, { confirmation }) => sum + (confirmation?.iterations ?? 0), 0)
  return { confirmed: reports.every(({ confirmation }) => confirmation?.confirmed), iterations }
}

function shortfall(reports: readonly PartReport[], worst: PartReport, progressed: boolean): string {
  const unsolved = reports.filter(({ converged }) => !converged).length
  // The column that speaks may not have been begun, and then knows of no x to go on from.
  const advice = progressed && isHalted(worst) && !worst.message?.includes('--x0') ? ' Give x as --x0 to go on.' : ''
  const tally = `${unsolved} of ${reports.length} columns ${unsolved === 1 ? 'is' : 'are'} unsolved.`
  return `Column ${reports.indexOf(worst) + 1} of b: ${worst.message} ${tally}${advice}`
}

function isHalted({ reason }: PartReport): boolean {
  return reason === 'interrupted' || reason === 'time-limit'
}

function columnOf(report: PartReport): ColumnReport {
  const { method, attempts, flags, ...own } = report
  return own
}

/** A warning that is not the same for all columns says which it is about. */
function firstOfEachKind(reports: readonly PartReport[]): Warning[] {
  const found = new Map<string, Warning>()
  for (const [at, { warnings }] of reports.entries()) {
    for (const { code, message } of warnings.filter((warning) => !found.has(warning.code))) {
      const shared = reports.every((report) => report.warnings.some((warning) => warning.message === message))
      found.set(code, { code, message: shared ? message : `Column ${at + 1} of b: ${message}` })
    }
  }
  return [...found.values()]
}
