// The commands' results for people.
import chalk, { type ChalkInstance, chalkStderr } from 'chalk'
import { formatBytes } from '../runtime/units.js'
import type { DeviceList } from '../workflows/devices.js'
import type { Generated } from '../workflows/generate.js'
import type { Report } from '../workflows/report.js'
import { count, duration, plain, scientific, wrap } from './text.js'

export const LABEL_WIDTH = 10

export function paletteOf(stream: NodeJS.WriteStream): ChalkInstance {
  return stream === process.stderr ? chalkStderr : chalk
}

export function printRow(stream: NodeJS.WriteStream, label: string, text: string, paint = paletteOf(stream).dim): void {
  stream.write(`${paint(label.padEnd(LABEL_WIDTH))}${wrap(plain(text), LABEL_WIDTH, stream)}\n`)
}

export function describeMatrix({ rows, nonzeros, field, symmetry }: Report['matrix']): string {
  return `${count(rows, 'row')}, ${count(nonzeros, 'entry', 'entries')}, ${field} ${symmetry}`
}

export function describeMethod({ solver, precond, restart, shift, precision, transpose }: Report['method']): string {
  return [
    `${solver}${restart ? `(${restart})` : ''} + ${precond}`,
    shift > 0 && `shift ${shift}`,
    `${precision} precision`,
    transpose !== 'none' && (transpose === 'plain' ? 'transposed' : 'conjugate transposed'),
  ]
    .filter(Boolean)
    .join(', ')
}

function describeLevels({ levels, operatorComplexity }: NonNullable<Report['multigrid']>): string {
  return `${levels.map(({ rows }) => rows).join(' > ')} rows, operator complexity ${operatorComplexity.toFixed(2)}`
}

export function printReport(report: Report, output: string | undefined, stream: NodeJS.WriteStream): void {
  const { converged, reason, iterations, matrix, rhs, method, seconds, solutionError, attempts } = report
  const { green, red } = paletteOf(stream).bold
  const row = (label: string, text: string): void => printRow(stream, label, text)

  row('matrix', `${matrix.source}: ${describeMatrix(matrix)}`)
  row('b', solutionError === undefined ? rhs.source : `${rhs.source}, as none was given`)
  for (const tried of attempts.slice(0, -1)) {
    row('tried', `${tried.solver} + ${tried.precond}: ${tried.reason} after ${count(tried.iterations, 'iteration')}`)
  }
  row('method', describeMethod(method))
  if (report.multigrid) row('levels', describeLevels(report.multigrid))
  row(
    'backend',
    `${method.backend}${method.backend === 'cpu' ? `, ${count(method.threads, 'thread')}` : ''}: ${method.device}`,
  )
  const phases = (['read', 'init', 'setup', 'solve'] as const).map((phase) => `${phase} ${duration(seconds[phase])}`)
  row('time', `${duration(seconds.total)}: ${phases.join(', ')}`)
  const others = `scaled ${scientific(report.scaledResidual)}, backward error ${scientific(report.backwardError)}`
  row('residual', `${scientific(report.relativeResidual)} of |b| (${others})`)
  if (solutionError !== undefined) row('error', `${scientific(solutionError)} against the known solution`)
  if (output !== undefined && output !== '-') row('x', output)

  const steps = count(iterations, 'iteration')
  stream.write(
    `\n${converged ? `${green('Converged')} in ${steps}.` : `${red('Not converged')} after ${steps} (${reason}).`}\n`,
  )
  if (report.message) stream.write(`${wrap(plain(report.message), 0, stream)}\n`)
}

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, undefined, 2)}\n`)
}

/** Leaves out what the report of a solve that fell short says already. */
export function printWarnings(report: Pick<Report, 'warnings'> & Partial<Pick<Report, 'converged' | 'message'>>): void {
  const { warnings, converged, message: verdict } = report
  for (const { code, message } of warnings) {
    const repeated = message === verdict || (code === 'badly-scaled' && !converged)
    if (!repeated) printRow(process.stderr, 'warning:', message, chalkStderr.yellow)
  }
}

export function printError(message: string): void {
  const label = 'error: '
  process.stderr.write(`${chalkStderr.red(label)}${wrap(plain(message), label.length, process.stderr)}\n`)
}

export function printGenerated({ matrix, output, coordinates }: Generated): void {
  const stream = output === '-' || coordinates === '-' ? process.stderr : process.stdout
  stream.write(`Wrote ${plain(output === '-' ? matrix.source : output)}: ${describeMatrix(matrix)}\n`)
  if (coordinates && coordinates !== '-') stream.write(`Wrote ${plain(coordinates)}: the positions of its nodes\n`)
}

export function printDevices({ devices }: DeviceList): void {
  for (const { backend, index, usable, name, kind, memoryBytes, reason, remedy } of devices) {
    const facts = memoryBytes ? `${kind}, ${formatBytes(memoryBytes)}` : kind
    const text = usable ? `${name} (${facts})` : `Not usable. ${reason} ${remedy}`
    printRow(process.stdout, `${backend} ${index ?? ''}`, text, usable ? chalk.green : chalk.dim)
  }
}
