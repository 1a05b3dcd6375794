import chalk from 'chalk'
import type { Info } from '../workflows/info.js'
import { describeChoices } from './labels.js'
import { LABEL_WIDTH, printRow } from './terminal.js'
import { count, duration, grouped, scientific } from './text.js'

const FALLBACKS_SHOWN = 2
const SHADES = '░▒▓█'
const VECTOR_NOUNS = { rhs: ['right-hand side'], solution: ['solution'], guess: ['starting guess', 'starting guesses'] }

export function printInfo(info: Info): void {
  const { matrix, rowLength, magnitude, bandwidth, diagonal, blockSize, pattern, doubtfulHalf } = info
  const row = (label: string, ...parts: (string | false | undefined)[]): void => {
    if (parts.some(Boolean)) printRow(process.stdout, label, parts.filter(Boolean).join(', '))
  }
  const some = (number: number, noun: string, plural?: string) => number > 0 && count(number, noun, plural)
  const between = (min: string, max: string) => (min === max ? min : `${min} to ${max}`)

  row('matrix', `${matrix.source}: ${info.format}`, info.variable)
  row(
    'size',
    `${grouped(matrix.rows)} × ${grouped(matrix.cols)}`,
    count(matrix.nonzeros, 'entry', 'entries'),
    `${between(grouped(rowLength.min), grouped(rowLength.max))} a row`,
  )
  row('empty', some(info.emptyRows, 'row'), some(info.emptyColumns, 'column'))
  row(
    'values',
    matrix.field,
    `magnitude ${between(scientific(magnitude.min), scientific(magnitude.max))}`,
    some(info.storedZeros, 'stored zero'),
  )
  row(
    'symmetry',
    diagonal && matrix.symmetry,
    doubtfulHalf
      ? `${doubtfulHalf.side}${doubtfulHalf.blockSize > 1 ? ' block' : ''} triangular; solve needs --symmetry symmetric if it is half a matrix, and --symmetry general if not`
      : info.triangle && `${info.triangle} triangular; if it is half a matrix, give --symmetry`,
  )
  if (diagonal) {
    const sign = diagonal.sign === 'mixed' ? 'not of one sign' : diagonal.sign
    const { zero, missing, dominant } = diagonal
    const zeros = zero > 0 && `zero in ${count(zero, 'row')} (${grouped(missing)} not stored)`
    row('diagonal', sign, zeros, `dominant in ${dominant === matrix.rows ? 'all rows' : count(dominant, 'row')}`)
    row('blocks', blockSize > 1 ? `${blockSize} × ${blockSize}` : 'none')
  }
  row('bandwidth', `${grouped(bandwidth.lower)} below the diagonal`, `${grouped(bandwidth.upper)} above`)
  row(
    'vectors',
    ...Object.entries(VECTOR_NOUNS).map(([role, [noun, plural]]) =>
      some(info.vectors[role as keyof Info['vectors']], noun, plural),
    ),
  )
  const likeliest = info.plan.findIndex((each) => !each.trial)
  for (const [turn, method] of info.plan.slice(0, likeliest + 1 + FALLBACKS_SHOWN).entries()) {
    const { trial, why, estimate } = method
    const name = describeChoices({ shift: 0, ...method })
    const role = trial ? `a trial of ${name}` : turn === likeliest ? `${name}, as ${why}` : `failing that, ${name}`
    const expected = `about ${count(estimate.steps, 'step')} and ${duration(estimate.seconds)}`
    row(turn === 0 ? 'solve' : '', trial ? role : `${role}: ${expected}`)
  }
  if (!diagonal) row('solve', 'takes square matrices only')
  if (matrix.nonzeros === 0) return
  row(
    'pattern',
    pattern.span === 1
      ? 'a cell for each position'
      : `a cell for ${grouped(pattern.span)} × ${grouped(pattern.span)} positions, stronger where fuller`,
  )
  process.stdout.write(picture(pattern.counts))
}

/** A cell is two characters wide, which is about square. */
function picture(counts: readonly (readonly number[])[]): string {
  const fullest = Math.max(...counts.flat())
  const cell = (entries: number) =>
    (entries === 0 ? ' ' : SHADES[Math.ceil((SHADES.length * entries) / fullest) - 1]).repeat(2)
  const rule = '─'.repeat(2 * counts[0].length)
  const side = chalk.dim('│')
  const lines = [
    chalk.dim(`┌${rule}┐`),
    ...counts.map((cells) => side + cells.map(cell).join('') + side),
    chalk.dim(`└${rule}┘`),
  ]
  return lines.map((line) => `${' '.repeat(LABEL_WIDTH)}${line}\n`).join('')
}
