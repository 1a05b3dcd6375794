// The times of single kernels: what the terminal and the page both say of them, and the terminal's table.
import { formatBytes } from '../runtime/units.js'
import type { Sheet, Timing } from '../workflows/bench/kernels.js'
import { spreadLabel } from './labels.js'
import { printTable, type Row } from './table.js'
import { paletteOf } from './terminal.js'
import { fineDuration, oneLine, plain, threeDigits, wrap } from './text.js'

/** A product that moves less than this may run from a cache, or be bound by a launch. */
const SMALL_BYTES = 64e6

const HEADINGS = ['kernel', 'moves', 'time', 'spread', 'GB/s', 'of copy']

/** Such as `cpu, f64, threads 2`. */
export function sheetLabel({ options: { backend, precision, ...others }, type }: Sheet): string {
  return oneLine([backend, type, ...Object.entries(others).map((pair) => pair.join(' '))].join(', '))
}

/** A cell under each heading, or only the first for a kernel that failed. */
export function kernelCells(timing: Timing): string[] {
  const { kernel, blockSize = 1, bytes, seconds, gigabytesPerSecond = 0, shareOfCopy } = timing
  const name = kernel.replace('-', ' ') + (blockSize > 1 ? `, ${blockSize}×${blockSize} blocks` : '')
  if (!seconds) return [name]
  const spread = seconds.max > seconds.min ? spreadLabel(seconds) : ''
  const share = shareOfCopy === undefined ? '' : `${Math.round(100 * shareOfCopy)}%`
  return [name, formatBytes(bytes), fineDuration(seconds.median), spread, threeDigits(gigabytesPerSecond), share]
}

export function kernelNotes(sheets: readonly Sheet[]): string[] {
  const products = sheets.flatMap(({ kernels }) => kernels.filter(({ kernel }) => kernel === 'product'))
  const scalarOnly = products.length > 0 && products.every(({ blockSize }) => blockSize === 1)
  return [
    products.some(({ bytes }) => bytes < SMALL_BYTES) &&
      'So small a matrix may stay in a cache, and its kernels then say little of the memory.',
    scalarOnly && 'No blocks were used. Give --block-size to time the block kernels too.',
  ].filter((note) => note !== false)
}

export function printKernels(sheets: readonly Sheet[], stream: NodeJS.WriteStream): void {
  const { bold, dim } = paletteOf(stream)
  for (const [index, sheet] of sheets.entries()) {
    const { matrix, device, kernels, error } = sheet
    stream.write(`${index > 0 ? '\n' : ''}${bold(oneLine(matrix))} on ${sheetLabel(sheet)}\n`)
    stream.write(`${dim(wrap(plain(error?.message ?? device ?? ''), 0, stream))}\n`)
    if (error) continue
    const rows = kernels.map((timing): Row => ({ cells: kernelCells(timing), note: timing.error?.message }))
    stream.write('\n')
    printTable({ headings: HEADINGS, textColumns: 1 }, rows, stream)
  }
  const notes = kernelNotes(sheets)
  if (notes.length > 0) stream.write(`\n${dim(wrap(notes.join(' '), 0, stream))}\n`)
}
