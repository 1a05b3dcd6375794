import type { Sheet } from '../../workflows/bench/kernels.js'
import { kernelCells, kernelNotes, sheetLabel } from '../kernels.js'
import { type Content, html } from './markup.js'
import { bar, heading, section, table, writePage } from './page.js'

const COLUMNS = {
  Kernel: '',
  Bandwidth: 'track',
  Moves: 'number wide',
  Time: 'number wide',
  Spread: 'number wide',
  'GB/s': 'number',
  'Of copy': 'number',
}

export function writeKernelPage(path: string, sheets: readonly Sheet[], command: string): Promise<void> {
  const title = [...new Set(sheets.map(({ matrix }) => matrix))].join(', ')
  const body = [
    heading('bench --kernels', title, 'Each kernel beside the bandwidth of a copy in the same run'),
    kernelNotes(sheets).map((note) => html`<p class="notice c1">${note}</p>`),
    sheets.map((sheet) => section(`${sheet.matrix} on ${sheetLabel(sheet)}`, tableOf(sheet))),
  ]
  const devices = sheets.flatMap(({ device }) => device ?? [])
  return writePage(path, { title: `${title} · krylov bench --kernels`, body, command, devices })
}

function tableOf({ kernels, error }: Sheet): Content {
  if (error) return html`<p class="notice">${error.message}</p>`
  const fastest = Math.max(...kernels.map(({ gigabytesPerSecond = 0 }) => gigabytesPerSecond))
  const rows = kernels.map((timing) => {
    const [name, ...numbers] = kernelCells(timing)
    const colour = timing.kernel === 'copy' ? 'grey' : 'c0'
    return [name, timing.error?.message ?? bar([[colour, timing.gigabytesPerSecond ?? 0]], fastest), ...numbers]
  })
  return table(COLUMNS, rows)
}
