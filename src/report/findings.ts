// What the messages about a solve go by, and the words that they share.
import { isComplete, type Method } from '../auto/choices.js'
import { deservesRetry } from '../auto/policy.js'
import type { Attempt } from '../engine/attempts.js'
import type { SolveFacts } from '../engine/prepared-system.js'
import type { SolvePrecision } from '../options/schema.js'
import type { Analysis } from '../sparse/analysis.js'
import type { Part } from '../sparse/distributed/floating-parts.js'
import type { Share } from '../sparse/distributed/share.js'

export interface Findings extends SolveFacts {
  readonly converged: boolean
  readonly share: Share
  readonly analysis: Analysis
  readonly precision: SolvePrecision
  /** The one that the report is about, if any was made, and its method. */
  readonly attempt: Attempt | undefined
  readonly method: Method
}

export function findingsOf(facts: SolveFacts): Findings {
  const { share, analysis, backends } = facts.matrix
  const attempt = reportedAttempt(facts)
  const method = attempt?.method ?? facts.first
  const converged = facts.success !== undefined
  return { ...facts, converged, share, analysis, precision: backends.precision, attempt, method }
}

/** The one that x came from or, after a failure, the one that says most. */
function reportedAttempt({ tried, success, settings }: SolveFacts): Attempt | undefined {
  const last = tried.at(-1)
  const gainer = tried.findLast(({ gained }) => gained)
  if (success) return gainer ?? last
  if (!last || !deservesRetry(last.ending, settings)) return last
  const complete = tried.findLast(({ method, facts }) => facts && isComplete(method))
  return complete ?? gainer ?? tried.findLast(({ refusal }) => !refusal)
}

/** The rows that a complete factor has shown to be combinations of the others, empty ones aside. */
export function dependentRows({ method, attempt, analysis }: Findings): number[] {
  const empty = new Set(analysis.emptyRows)
  const found = (isComplete(method) && attempt?.facts?.dependentRows) || []
  return found.filter((row) => !empty.has(row)).sort((a, b) => a - b)
}

export function brief(value: number): string {
  return value.toExponential(1)
}

/** Such as `rows 17, 41, 67 and 2 more`. */
export function nameRows(rows: readonly number[]): string {
  const shown = rows.slice(0, 3).map((row) => row + 1)
  const more = rows.length > shown.length ? ` and ${rows.length - shown.length} more` : ''
  return `${rows.length === 1 ? 'row' : 'rows'} ${shown.join(', ')}${more}`
}

/** Such as `the parts that start at rows 1, 121, 193`, or `the part of 12 rows that starts at row 169`. */
export function nameParts(parts: readonly Part[]): string {
  const rows = nameRows(parts.map(({ firstRow }) => firstRow))
  return parts.length === 1
    ? `the part of ${parts[0].rows} rows that starts at ${rows}`
    : `the parts that start at ${rows}`
}

/** Whether the matrix is one floating part, empty rows aside. */
export function floatsWhole({ floating, analysis }: Findings): boolean {
  return floating?.parts.length === 1 && floating.parts[0].rows + analysis.emptyRows.length >= analysis.rows
}
