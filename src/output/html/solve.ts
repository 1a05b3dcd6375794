import type { LoadedMatrix } from '../../inputs/matrix.js'
import type { Curve } from '../../report/curve.js'
import type { AttemptReport, Report } from '../../report/schema.js'
import { describeBackend, describeChoices, describeMatrix, describeMethod } from '../labels.js'
import { fineDuration, grouped, scientific } from '../text.js'
import { convergence, type Series } from './charts.js'
import { html, type Markup } from './markup.js'
import { bar, colourOf, facts, figures, heading, key, legend, section, table, verdict, writePage } from './page.js'

const PHASES = [
  ['read', 'grey pale', 'reading'],
  ['init', 'grey', 'starting the backend'],
  ['setup', 'c0 pale', 'set-up'],
  ['solve', 'c0', 'solving'],
] as const

export interface Solved {
  readonly report: Report
  readonly curve: Curve
  readonly loaded: LoadedMatrix
}

export async function writeSolvePage(path: string, { report, curve, loaded }: Solved, command: string): Promise<void> {
  const { converged, reason, matrix, method, seconds, attempts, solutionError } = report
  const series = seriesOf(report, curve)
  const warnings = report.warnings.filter(({ message }) => message !== report.message)
  const scaled =
    curve.scaledAfter !== undefined &&
    html`<p><small>After iteration ${grouped(curve.scaledAfter)}, it is that of the rows scaled alike.</small></p>`
  const body = [
    heading('solve', matrix.source, describeMatrix(matrix)),
    figures({
      Result: verdict(converged, converged ? 'Converged' : `Not converged (${reason})`),
      Method: `${method.solver} + ${method.precond}`,
      Iterations: grouped(report.iterations),
      'True residual': scientific(report.relativeResidual),
      Time: fineDuration(seconds.total),
    }),
    report.message && html`<p class="notice">${report.message}</p>`,
    warnings.map(({ message }) => html`<p class="notice c1">${message}</p>`),
    convergence(series, curve.target, loaded.picture, scaled),
    whereTimeWent(seconds),
    attempts.length > 0 && section('Attempts', attemptsTable(attempts)),
    section(
      'Details',
      facts({
        Method: describeMethod(method),
        Backend: describeBackend(method),
        b: `${report.rhs.source}, of norm ${scientific(report.rhs.norm)}`,
        Residual: `${scientific(report.residualNorm)}, against a tolerance of ${scientific(report.tolerance)}`,
        'Scaled residual': scientific(report.scaledResidual),
        'Backward error': scientific(report.backwardError),
        Error: solutionError !== undefined && `${scientific(solutionError)} against the known solution`,
      }),
    ),
  ]
  await writePage(path, { title: `${matrix.source} · krylov solve`, body, command, devices: [method.device] })
}

/** The last attempt has the first colour, as a lone one has. */
function colourOfAttempt(index: number, attempts: readonly unknown[]): string {
  return colourOf(attempts.length - 1 - index)
}

function seriesOf({ attempts, method, iterations }: Report, { points }: Curve): Series[] {
  const stages = attempts.length > 0 ? attempts : [{ ...method, iterations }]
  let end = 0
  return stages.map(({ solver, precond, iterations }, index) => {
    const start = end
    end = index === stages.length - 1 ? Number.POSITIVE_INFINITY : end + iterations
    const own = points.filter(
      ([step]) => step <= end && (step > start || (start === 0 && iterations > 0) || points.length === 1),
    )
    return { label: `${solver} + ${precond}`, colour: colourOfAttempt(index, stages), points: own }
  })
}

function whereTimeWent(seconds: Report['seconds']): Markup {
  const accounted = PHASES.reduce((sum, [phase]) => sum + seconds[phase], 0)
  return section(
    'Where the time went',
    bar(
      PHASES.map(([phase, colour]) => [colour, seconds[phase]]),
      accounted,
      'tall',
    ),
    legend(
      PHASES.map(([phase, colour, name]) => [
        colour,
        html`${name} <span class="soft">${fineDuration(seconds[phase])}</span>`,
      ]),
    ),
  )
}

function attemptsTable(attempts: readonly AttemptReport[]): Markup {
  return table(
    { Method: '', 'Tried because': 'words wide', 'Ended by': '', Iterations: 'number', Residual: 'number' },
    attempts.map(({ why, reason, iterations, relativeResidual }, index) => [
      [key(colourOfAttempt(index, attempts)), describeChoices(attempts[index])],
      why,
      reason,
      grouped(iterations),
      scientific(relativeResidual),
    ]),
  )
}
