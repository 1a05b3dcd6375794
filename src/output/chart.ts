// `--plot`: the residual in Braille characters, each of which is two dots wide and four high.
import type { Curve } from '../report/curve.js'
import { linearAxis, logAxis, powerOfTen } from './axes.js'
import { paletteOf } from './terminal.js'
import { grouped, widthOf } from './text.js'

const ROWS = 12
const MARGIN = 7
const BLANK_BRAILLE = 0x2800
/** The bit of each dot, by its row and column in the character. */
const DOTS = [
  [0x01, 0x08],
  [0x02, 0x10],
  [0x04, 0x20],
  [0x40, 0x80],
]

export function printChart({ points, target, scaledAfter }: Curve, stream: NodeJS.WriteStream): void {
  if (points.length < 2) return
  const { cyan, dim } = paletteOf(stream)
  const columns = Math.max(20, widthOf(stream) - MARGIN - 2)
  const steps = linearAxis(points[points.length - 1][0], Math.floor(columns / 10))
  const residuals = logAxis([target, ...points.map(([, residual]) => residual)], 6)
  // Each tick lies in the middle of a row of its own, and they are evenly spaced.
  const gap = 1 - residuals.at(residuals.ticks[1])
  const height = Math.round(ROWS * gap) / gap
  const heightOf = (residual: number): number => 1.5 + 4 * height * (1 - residuals.at(residual))
  const rowOf = (residual: number): number => Math.round(heightOf(residual)) >> 2
  const across = (step: number): number => (2 * columns - 1) * steps.at(step)

  const cells = Array.from({ length: rowOf(0) + 1 }, () => new Array<number>(columns).fill(0))
  const dots = points.map(([step, residual]) => [across(step), heightOf(residual)])
  for (const [index, [x1, y1]] of dots.entries()) {
    const [x0, y0] = dots[Math.max(0, index - 1)]
    const length = Math.ceil(Math.max(1, Math.abs(x1 - x0), Math.abs(y1 - y0)))
    for (let k = 0; k <= length; k++) {
      const [x, y] = [x0 + ((x1 - x0) * k) / length, y0 + ((y1 - y0) * k) / length].map(Math.round)
      cells[y >> 2][x >> 1] |= DOTS[y & 3][x & 1]
    }
  }

  const labels = new Map(residuals.ticks.map((tick) => [rowOf(tick), powerOfTen(tick)]))
  const lines = cells.map((row, at) => {
    const empty = target > 0 && at === rowOf(target) ? dim('╌') : ' '
    const drawing = row.map((bits) => (bits ? cyan(String.fromCharCode(BLANK_BRAILLE + bits)) : empty)).join('')
    return dim(`${(labels.get(at) ?? '').padStart(MARGIN - 1)} ${labels.has(at) ? '┤' : '│'}`) + drawing.trimEnd()
  })

  const rule = new Array<string>(columns).fill('─')
  let numbers = ''
  for (const tick of steps.ticks) {
    const [column, label] = [Math.round(across(tick)) >> 1, grouped(tick)]
    rule[column] = '┬'
    numbers =
      numbers.padEnd(Math.min(MARGIN + 1 + column - (label.length >> 1), MARGIN + 1 + columns - label.length)) + label
  }
  const foot = dim(`${' '.repeat(MARGIN)}└${rule.join('')}\n${numbers}`)
  const title = `relative residual by iteration${scaledAfter === undefined ? '' : `, with rows scaled alike after ${grouped(scaledAfter)}`}`
  stream.write(`${dim(title)}\n${lines.join('\n')}\n${foot}\n\n`)
}
