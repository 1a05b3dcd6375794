import type { Given } from '../../options/command-line.js'
import type { Point } from '../../report/curve.js'
import { optionsOf, type Result, reasonOf } from '../../workflows/batch/result.js'
import { spreadOf } from '../../workflows/bench/statistics.js'
import { linearAxis, logAxis } from '../axes.js'
import { distinguishingKeys, methodLabel } from '../labels.js'
import { count, duration, fineDuration, grouped, scientific } from '../text.js'
import { plot } from './charts.js'
import { type Content, html, type Markup } from './markup.js'
import { bar, colourOf, figures, heading, key, section, table, verdict, writePage } from './page.js'

/** A browser grows slow on a longer table. */
const MOST_ROWS = 2000
const MOST_METHODS = 24
const MOST_STAIRS = 400

interface Line {
  readonly id: string
  readonly options: Given
  readonly converged: boolean
  readonly reason: string
  readonly message?: string
  readonly warnings?: string
  /** Absent for a job that could not run. `seconds` is set-up plus solve. */
  readonly ran?: { method: string; rows: number; iterations: number; residual: number; setup: number; seconds: number }
}

/** Takes the results one at a time, and keeps only what the page shows of each. */
export class BatchPage {
  private readonly lines: Line[] = []
  private readonly devices = new Set<string>()

  readonly add = (result: Result): void => {
    const line = { id: result.id, options: optionsOf(result), converged: result.converged, reason: reasonOf(result) }
    if ('error' in result) {
      this.lines.push({ ...line, message: result.error.message })
      return
    }
    const { method, matrix, iterations, relativeResidual, message } = result
    const { setup, solve } = result.seconds
    this.devices.add(method.device)
    const ran = {
      method: `${method.solver} + ${method.precond}`,
      rows: matrix.rows,
      iterations,
      residual: relativeResidual ?? Number.NaN,
      setup,
      seconds: setup + solve,
    }
    this.lines.push({ ...line, message, ran, warnings: result.warnings.map((warning) => warning.message).join(' ') })
  }

  /** `jobs` counts those without a result too. */
  write(path: string, sources: readonly string[], jobs: number, command: string): Promise<void> {
    const { lines, devices } = this
    const title = sources.length > 2 ? count(sources.length, 'file') : sources.join(', ')
    const converged = lines.filter((line) => line.converged)
    const errors = lines.filter(({ ran }) => !ran).length
    const short = lines.length - converged.length - errors
    const body = [
      heading('batch', title, count(jobs, 'job')),
      figures({
        Converged: verdict(converged.length === jobs, `${grouped(converged.length)} of ${grouped(jobs)}`),
        'Fell short': short > 0 && grouped(short),
        'Could not run': errors > 0 && grouped(errors),
        'Not yet run': jobs > lines.length && grouped(jobs - lines.length),
        'Set-up and solve': duration(lines.reduce((sum, { ran }) => sum + (ran?.seconds ?? 0), 0)),
      }),
      converged.length > 0 && comparison(lines),
      listing(
        'Jobs that did not converge',
        { Job: 'words', Reason: '', Message: 'words soft' },
        [...lines.filter(({ ran }) => !ran), ...lines.filter((line) => line.ran && !line.converged)],
        ({ id, reason, message }) => [id, verdict(false, reason), message],
      ),
      listing(
        'Warnings',
        { Job: 'words', Warning: 'words soft' },
        lines.filter(({ warnings }) => warnings),
        ({ id, warnings }) => [id, warnings],
      ),
      convergedJobs(converged),
    ]
    return writePage(path, { title: `${title} · krylov batch`, body, command, devices })
  }
}

/** For each set of options that was asked for: how many jobs it solves within any given time. */
function comparison(lines: readonly Line[]): Markup {
  const all = lines.map(({ options }) => options)
  const keys = [...distinguishingKeys(all), ...(new Set(all.map(({ backend }) => backend)).size > 1 ? ['backend'] : [])]
  const finest = groupBy(lines, keys)
  const groups = [...(finest.size > MOST_METHODS ? groupBy(lines, []) : finest)]
    .map(([label, own]) => {
      const solved = own.flatMap(({ converged, ran }) => (converged && ran ? ran : []))
      return { label, jobs: own.length, solved, times: solved.map(({ seconds }) => seconds).sort((a, b) => a - b) }
    })
    .sort((a, b) => b.solved.length - a.solved.length)

  const x = logAxis(
    groups.flatMap(({ times }) => times),
    6,
  )
  const y = linearAxis(groups[0].solved.length, 5)
  const series = groups.map(({ label, times }, index) => ({ label, colour: colourOf(index), points: stairs(times) }))
  const timeLabel = (tick: number): string => fineDuration(tick).replace(/\.0+ /, ' ')
  const median = (values: number[], show: (value: number) => string): Content =>
    values.length > 0 && show(spreadOf(values).median)
  const rows = groups.map(({ label, jobs, solved, times }, index) => [
    [key(colourOf(index)), label],
    `${grouped(solved.length)} of ${grouped(jobs)}`,
    median(
      solved.map(({ iterations }) => iterations),
      (value) => grouped(Math.round(value)),
    ),
    median(times, fineDuration),
  ])
  return html`${section('Jobs solved within a time', plot(series, { ...x, label: timeLabel }, { ...y, label: grouped }, 'How many jobs converged within each time for set-up and solve. Higher and further left is better.'))}
    <section>${table({ 'Method asked for': 'words', Converged: 'number', 'Median iterations': 'number wide', 'Median time': 'number' }, rows)}</section>`
}

function groupBy(lines: readonly Line[], keys: readonly string[]): Map<string, Line[]> {
  const groups = new Map<string, Line[]>()
  for (const line of lines) {
    const label = methodLabel(line.options, keys)
    if (!groups.get(label)?.push(line)) groups.set(label, [line])
  }
  return groups
}

/** Up by one at each of the times, which ascend, and then level to the end of the axis. */
function stairs(times: readonly number[]): Point[] {
  if (times.length === 0) return []
  const stride = Math.ceil(times.length / MOST_STAIRS)
  const points: Point[] = []
  for (let below = 0; below < times.length; below += stride) {
    const above = Math.min(below + stride, times.length)
    points.push([times[above - 1], below], [times[above - 1], above])
  }
  return [...points, [Number.POSITIVE_INFINITY, times.length]]
}

function convergedJobs(lines: readonly Line[]): Content {
  const slowest = lines.reduce((most, { ran }) => Math.max(most, ran?.seconds ?? 0), 0)
  const columns = {
    Job: 'words',
    Method: '',
    Rows: 'number wide',
    Iterations: 'number wide',
    Residual: 'number wide',
    'Set-up, solve': 'track wide',
    Time: 'number',
  }
  return listing('Jobs that converged', columns, lines, ({ id, ran }) => {
    if (!ran) return []
    const { method, rows, iterations, residual, setup, seconds } = ran
    const time = bar(
      [
        ['c0 pale', setup],
        ['c0', seconds - setup],
      ],
      slowest,
    )
    return [id, method, grouped(rows), grouped(iterations), scientific(residual), time, fineDuration(seconds)]
  })
}

function listing(
  title: string,
  columns: Record<string, string>,
  lines: readonly Line[],
  cells: (line: Line) => Content[],
): Content {
  const more =
    lines.length > MOST_ROWS &&
    html`<p><small>And ${grouped(lines.length - MOST_ROWS)} more, in results.csv.</small></p>`
  return lines.length > 0 && section(title, table(columns, lines.slice(0, MOST_ROWS).map(cells)), more)
}
