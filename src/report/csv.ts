// Reports as the rows of a spreadsheet.
import { stringify } from 'csv-stringify/sync'
import type { Given } from '../options/command-line.js'
import type { Failure } from './failure.js'
import type { Report } from './schema.js'

export type Cell = string | number | boolean | null | undefined
export type Columns<Row> = Readonly<Record<string, (row: Row) => Cell>>

const ofReport = (cell: (report: Report) => Cell) => (row: Report | Failure) => ('error' in row ? '' : cell(row))

export const REPORT_COLUMNS: Columns<Report | Failure> = {
  converged: (row) => row.converged,
  reason: (row) => ('error' in row ? row.error.code : row.reason),
  iterations: ofReport((report) => report.iterations),
  relativeResidual: ofReport((report) => report.relativeResidual),
  scaledResidual: ofReport((report) => report.scaledResidual),
  backwardError: ofReport((report) => report.backwardError),
  rows: ofReport(({ matrix }) => matrix.rows),
  nonzeros: ofReport(({ matrix }) => matrix.nonzeros),
  solver: ofReport(({ method }) => method.solver),
  precond: ofReport(({ method }) => method.precond),
  backend: ofReport(({ method }) => method.backend),
  threads: ofReport(({ method }) => method.threads),
  precision: ofReport(({ method }) => method.precision),
  readSeconds: ofReport(({ seconds }) => seconds.read),
  initSeconds: ofReport(({ seconds }) => seconds.init),
  setupSeconds: ofReport(({ seconds }) => seconds.setup),
  solveSeconds: ofReport(({ seconds }) => seconds.solve),
  totalSeconds: ofReport(({ seconds }) => seconds.total),
  warnings: ofReport(({ warnings }) => warnings.map(({ code }) => code).join(' ')),
  message: (row) => ('error' in row ? row.error.message : row.message),
}

/** Such as `precond=ic0 rtol=1e-10`. */
export function optionsCell(given: Given): string {
  return Object.entries(given)
    .map(([flag, value]) => `${flag}=${value}`)
    .join(' ')
}

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
export function* csvLines<Row>(columns: Columns<Row>, rows: Iterable<Row>): Generator<string> {
  const cast = { boolean: String, number: (value: number) => (Number.isFinite(value) ? String(value) : '') }
  const line = (cells: Cell[]): string => stringify([cells], { escape_formulas: true, quoted_match: /[\r;\t]/, cast })
  yield line(Object.keys(columns))
  for (const row of rows) yield line(Object.values(columns).map((cell) => cell(row)))
}
