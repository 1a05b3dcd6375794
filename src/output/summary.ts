// The report of a solve in the terminal.
import type { AttemptReport, Report } from '../report/schema.js'
import { describeBackend, describeChoices, describeMatrix, describeMethod } from './labels.js'
import { paletteOf, printRow } from './terminal.js'
import { count, duration, plain, scientific, wrap } from './text.js'

function describeColumns({ columns }: Report): string {
  if (!columns) return ''
  const solved = columns.filter(({ converged }) => converged).length
  return `: ${count(columns.length, 'column')}, ${solved} solved; the residual below is the worst`
}

function describeAttempt(attempt: AttemptReport): string {
  const { reason, iterations, relativeResidual } = attempt
  const ending = ['rtol', 'atol', 'rounding'].includes(reason) ? 'converged' : reason.replaceAll('-', ' ')
  const progress = iterations > 0 ? `, ${scientific(relativeResidual)} after ${count(iterations, 'iteration')}` : ''
  return `${describeChoices(attempt)}: ${ending}${progress}${attempt.column ? ` (column ${attempt.column})` : ''}`
}

function describeLevels({ levels, operatorComplexity }: NonNullable<Report['multigrid']>): string {
  return `${levels.map(({ rows }) => rows).join(' > ')} rows, operator complexity ${operatorComplexity.toFixed(2)}`
}

function describeBlocks(inverted: NonNullable<Report['schur']>): string {
  const [first, ...second] = inverted.map(({ precond, steps }) => (steps > 1 ? `${steps} × ${precond}` : precond))
  return `${count(inverted[0].rows, 'row')} by ${first}, and ${count(inverted[1].rows, 'row')} by ${second.join(' + ')}`
}

export function printReport(report: Report, output: string | undefined, stream: NodeJS.WriteStream): void {
  const { converged, reason, iterations, matrix, rhs, method, seconds, solutionError, errorEstimate, attempts } = report
  const { green, red } = paletteOf(stream).bold
  const row = (label: string, text: string): void => printRow(stream, label, text)

  row('matrix', `${matrix.source}: ${describeMatrix(matrix)}`)
  row('b', rhs.source + (solutionError === undefined ? describeColumns(report) : ', as none was given'))
  if (rhs.field !== matrix.field)
    row('', `taken as ${rhs.field}, so x is ${rhs.field} although the matrix is ${matrix.field}`)
  // Of several columns, those that needed one attempt only are left out.
  const retried = attempts.filter(({ column }, at) =>
    [at - 1, at + 1].some((next) => attempts[next] && attempts[next].column === column),
  )
  for (const attempt of retried) row('tried', describeAttempt(attempt))
  row('method', describeMethod(method))
  const { flags = [] } = report
  const another = flags.includes('--precond') && !flags.includes(method.precond)
  if ((retried.length > 0 || another) && flags.length > 0) row('next time', flags.join(' '))
  if (report.multigrid) row('levels', describeLevels(report.multigrid))
  if (report.schur) row('blocks', describeBlocks(report.schur))
  row('backend', `${describeBackend(method)}: ${method.device}`)
  const phases = (['read', 'init', 'setup', 'solve'] as const).map((phase) => `${phase} ${duration(seconds[phase])}`)
  row('time', `${duration(seconds.total)}: ${phases.join(', ')}`)
  const others = `scaled ${scientific(report.scaledResidual)}, backward error ${scientific(report.backwardError)}`
  row('residual', `${scientific(report.relativeResidual)} of |b| (${others})`)
  if (solutionError !== undefined) row('error', `${scientific(solutionError)} against the known solution`)
  if (errorEstimate !== undefined) {
    row(
      'estimate',
      Number.isFinite(errorEstimate) ? `an error of ${scientific(errorEstimate)} of |x|` : 'none: its solve fell short',
    )
  }
  if (output !== undefined && output !== '-') row('x', output)

  const steps = count(iterations, 'iteration') + (reason === 'rounding' ? ', as far as rounding allows' : '')
  stream.write(
    `\n${converged ? `${green('Converged')} in ${steps}.` : `${red('Not converged')} after ${steps} (${reason}).`}\n`,
  )
  if (report.message) stream.write(`${wrap(plain(report.message), 0, stream)}\n`)
}
