// Pictures as SVG. Lines stretch with the page and their labels do not, so that those stay legible at any width.
import type { Point } from '../../report/curve.js'
import type { PatternGrid } from '../../sparse/pattern.js'
import { type Axis, linearAxis, logAxis, powerOfTen } from '../axes.js'
import { grouped } from '../text.js'
import { type Content, html, type Markup, percent } from './markup.js'
import { section } from './page.js'

const SIZE = 10_000
const SHADES = [0.35, 0.55, 0.78, 1]

export interface Series {
  readonly label: string
  readonly colour: string
  readonly points: readonly Point[]
}

type Labelled = Axis & { label(tick: number): string }

/** The first series is drawn on top. `goal` is a dashed level. */
export function plot(series: readonly Series[], x: Labelled, y: Labelled, caption: string, goal = 0): Markup {
  const height = (value: number): string => percent(1 - y.at(value))
  const level = (value: number, style = ''): Markup =>
    html`<line class="${style}" x2="100%" y1="${height(value)}" y2="${height(value)}"/>`
  const path = ({ label, colour, points }: Series): Markup => {
    const corners = points.map(([a, b]) => `${Math.round(SIZE * x.at(a))} ${Math.round(SIZE * (1 - y.at(b)))}`)
    return html`<path class="${colour}" d="M${corners.join(' ')}h0"><title>${label}</title></path>`
  }
  return html`<figure><div class="plot"><svg role="img" aria-label="${caption}">
    ${y.ticks.map((tick) => html`${level(tick)}<text x="-10" y="${height(tick)}" dy="4" text-anchor="end">${y.label(tick)}</text>`)}
    ${x.ticks.map((tick) => html`<text x="${percent(x.at(tick))}" y="100%" dy="20" text-anchor="middle">${x.label(tick)}</text>`)}
    ${goal > 0 && level(goal, 'goal')}
    <svg viewBox="0 0 ${SIZE} ${SIZE}" preserveAspectRatio="none">${series
      .filter(({ points }) => points.length > 0)
      .reverse()
      .map(path)}</svg>
    </svg></div><figcaption>${caption}</figcaption></figure>`
}

/** The residuals beside the matrix. With `lastStep`, longer curves are cut there. */
export function convergence(
  all: readonly Series[],
  target: number,
  grid: PatternGrid | undefined,
  below?: Content,
  lastStep = Number.POSITIVE_INFINITY,
): Markup {
  const series = all.map((each) => ({ ...each, points: each.points.filter(([step]) => step <= lastStep) }))
  const steps = linearAxis(Math.max(...series.map(({ points }) => points.at(-1)?.[0] ?? 0)), 6)
  const residuals = logAxis([target, ...series.flatMap(({ points }) => points.map(([, residual]) => residual))], 6)
  const caption = `The method's estimate of ‖b − Ax‖/‖b‖ by iteration.${target > 0 ? ' The dashed line is the tolerance.' : ''}`
  const chart = plot(series, { ...steps, label: grouped }, { ...residuals, label: powerOfTen }, caption, target)
  return html`<div class="pair">${section('Convergence', chart, below)}${grid && section('Pattern', pattern(grid))}</div>`
}

function pattern({ rows, cols, span, counts }: PatternGrid): Markup {
  const most = counts.reduce((a, b) => Math.max(a, b), 1)
  const shadeOf = (entries: number): number => Math.ceil((SHADES.length * Math.log1p(entries)) / Math.log1p(most)) - 1
  const paths = SHADES.map(() => '')
  for (let row = 0; row < rows; row++) {
    for (let start = 0, end = 1; start < cols; start = end++) {
      const shade = shadeOf(counts[row * cols + start])
      while (end < cols && shadeOf(counts[row * cols + end]) === shade) end++
      if (shade >= 0) paths[shade] += `M${start} ${row}h${end - start}v1H${start}z`
    }
  }
  const caption =
    span === 1 ? 'Each square is one entry.' : `A square is ${grouped(span)} × ${grouped(span)}. Bolder is fuller.`
  return html`<figure><svg class="pattern c0" viewBox="0 0 ${cols} ${rows}" shape-rendering="crispEdges" role="img" aria-label="Sparsity pattern">
    ${paths.map((d, shade) => d !== '' && html`<path opacity="${SHADES[shade]}" d="${d}"/>`)}
    </svg><figcaption>${caption}</figcaption></figure>`
}
