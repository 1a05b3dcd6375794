import { costOf } from '../../workflows/bench/race.js'
import type { Race } from '../../workflows/bench/run.js'
import {
  describeMatrix,
  distinguishingKeys,
  entryLabel,
  failureLabel,
  INTERRUPTED_RACE,
  ratioLabel,
  spreadLabel,
} from '../labels.js'
import { count, fineDuration, grouped, scientific } from '../text.js'
import { convergence } from './charts.js'
import { type Content, html, type Markup } from './markup.js'
import { bar, colourOf, figures, heading, key, legend, section, table, verdict, writePage } from './page.js'

/** Curves that go nowhere are drawn only this much further than the longest that converged. */
const OVERRUN = 1.5
/** A bar fades out at this many times the best, or one slow entry would leave the rest too short to compare. */
const LONGEST_BAR = 6

const COLUMNS = {
  Method: '',
  Backend: '',
  'Set-up, solve': 'track wide',
  Total: 'number',
  Spread: 'number wide',
  'vs best': 'number',
  Iterations: 'number wide',
  Residual: 'number wide',
}

export function writeBenchPage(path: string, races: readonly Race[], command: string): Promise<void> {
  const devices = races.flatMap(({ standings }) =>
    standings.flatMap(({ result }) => ('error' in result ? [] : result.method.device)),
  )
  const title = `${races.map(({ source }) => source).join(', ')} · krylov bench`
  return writePage(path, { title, body: races.map(article), command, devices })
}

function article({ source, standings, picture }: Race): Markup {
  const results = standings.map(({ result }) => result)
  if (!picture)
    return html`<article>${heading('bench', source, '')}<p class="notice">${failureLabel(results[0])}</p></article>`
  const keys = distinguishingKeys(results.map(({ bench }) => bench.options))
  const labels = results.map((result) => entryLabel(result, keys))
  // A method converges alike on every backend, so it has one colour and one curve.
  const methods = [...new Set(labels)]
  const series = methods.map((label, index) => ({
    label,
    colour: colourOf(index),
    points: standings[labels.indexOf(label)].curve.points,
  }))
  const finished = results.flatMap((result) => (result.converged ? result : []))
  const costs = finished.map(costOf)
  const fullBar = Math.min(Math.max(...costs), LONGEST_BAR * costs[0])
  const lastStep = finished.length > 0 ? OVERRUN * Math.max(...finished.map(({ iterations }) => iterations)) : undefined
  const matrix = results.find((result) => 'matrix' in result)?.matrix
  const { seconds: best, options, command, interrupted } = results[0].bench

  const rows = results.map((result, index): Content[] => {
    const colour = colourOf(methods.indexOf(labels[index]))
    const names = [[key(colour), labels[index]], String(result.bench.options.backend)]
    const { seconds } = result.bench
    if (!result.converged || !seconds || !best) return [...names, failureLabel(result)]
    return [
      ...names,
      bar(
        [
          [`${colour} pale`, result.seconds.setup],
          [colour, result.seconds.solve],
        ],
        fullBar,
        costOf(result) > fullBar ? 'over' : '',
      ),
      fineDuration(seconds.median),
      seconds.runs.length > 1 && spreadLabel(seconds),
      !interrupted && ratioLabel(seconds.median / best.median),
      grouped(result.iterations),
      scientific(result.relativeResidual),
    ]
  })
  const drawn = series.filter(({ points }) => points.length > 1)
  const headline = figures({
    Fastest: verdict(best !== undefined, best ? `${labels[0]} on ${options.backend}` : 'No entry converged'),
    'Set-up and solve': best && fineDuration(best.median),
    Converged: `${finished.length} of ${count(results.length, 'entry', 'entries')}`,
    'Timed runs': best && `${best.runs.length} each`,
  })
  return html`<article>
    ${heading('bench', source, matrix && describeMatrix(matrix))}
    ${interrupted ? html`<p class="notice">Interrupted. ${INTERRUPTED_RACE}</p>` : headline}
    ${convergence(series, standings[0].curve.target, picture, legend(drawn.map(({ colour, label }) => [colour, label])), lastStep)}
    ${section(interrupted ? 'The runs so far' : 'Ranking, by the median time to the true residual', table(COLUMNS, rows))}
    ${best && !interrupted && section('To run the fastest', html`<pre>${command}</pre>`)}
    </article>`
}
