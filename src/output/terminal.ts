// What every command prints in the same way.
import chalk, { type ChalkInstance, chalkStderr } from 'chalk'
import type { Report } from '../report/schema.js'
import { plain, wrap } from './text.js'

export const LABEL_WIDTH = 10

export function paletteOf(stream: NodeJS.WriteStream): ChalkInstance {
  return stream === process.stderr ? chalkStderr : chalk
}

export function printRow(stream: NodeJS.WriteStream, label: string, text: string, paint = paletteOf(stream).dim): void {
  stream.write(`${paint(label.padEnd(LABEL_WIDTH))}${wrap(plain(text), LABEL_WIDTH, stream)}\n`)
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
