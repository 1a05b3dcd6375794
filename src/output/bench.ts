// A race in the terminal.
import type { Race } from '../workflows/bench/run.js'
import type { BenchResult } from '../workflows/bench/standings.js'
import {
  describeMatrix,
  distinguishingKeys,
  entryLabel,
  failureLabel,
  INTERRUPTED_RACE,
  ratioLabel,
  spreadLabel,
} from './labels.js'
import { printTable, type Row } from './table.js'
import { paletteOf, printError } from './terminal.js'
import { fineDuration, grouped, oneLine, plain, wrap } from './text.js'

const LAYOUT = {
  headings: ['method', 'backend', 'steps', 'set-up', 'solve', 'total', 'spread', 'vs best'],
  textColumns: 2,
  expendable: ['vs best', 'solve', 'set-up', 'steps'],
}

export function printRaces(races: readonly Race[], stream: NodeJS.WriteStream): void {
  for (const [index, { source, standings, picture }] of races.entries()) {
    const results = standings.map(({ result }) => result)
    if (index > 0) stream.write('\n')
    if (picture) printRace(source, results, stream)
    else printError(failureLabel(results[0]))
  }
}

function printRace(source: string, results: readonly BenchResult[], stream: NodeJS.WriteStream): void {
  const { bold, dim, green, red } = paletteOf(stream)
  const matrix = results.find((result) => 'matrix' in result)?.matrix
  stream.write(`${bold(oneLine(source))}${matrix ? `: ${describeMatrix(matrix)}` : ''}\n\n`)

  const keys = distinguishingKeys(results.map(({ bench }) => bench.options))
  const [first] = results
  const { seconds: best, interrupted } = first.bench
  const rows = results.map((result): Row => {
    const { options, seconds, rank } = result.bench
    const names = [entryLabel(result, keys), String(options.backend)]
    if (!result.converged || !seconds || !best) return { cells: names, note: failureLabel(result), paint: dim }
    const times = [result.seconds.setup, result.seconds.solve, seconds.median].map(fineDuration)
    const spread = seconds.runs.length > 1 ? spreadLabel(seconds) : ''
    const ratio = rank ? ratioLabel(seconds.median / best.median) : ''
    const cells = [...names, grouped(result.iterations), ...times, spread, ratio]
    return { cells, paint: rank === 1 ? green : undefined }
  })
  printTable(LAYOUT, rows, stream)

  if (interrupted) {
    stream.write(`\n${wrap(`${red.bold('Interrupted.')} ${INTERRUPTED_RACE}`, 0, stream)}\n`)
  } else if (best) {
    const warnings = 'warnings' in first ? first.warnings : []
    for (const { message } of warnings) stream.write(`\n${wrap(plain(message), 0, stream)}\n`)
    const basis = best.runs.length > 1 ? `by the median of ${best.runs.length} runs` : 'in one run'
    stream.write(`\n${green.bold('Fastest')} ${basis}:\n${first.bench.command}\n`)
  } else {
    const advice = 'message' in first ? ` The closest: ${first.message}` : ''
    stream.write(`\n${wrap(`${red.bold('No entry converged.')}${plain(advice)}`, 0, stream)}\n`)
  }
}
