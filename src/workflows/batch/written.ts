// Whether the files that a job wrote are still whole.
import { statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { gunzipSync } from 'node:zlib'
import { readVectorsFile } from '../../formats/index.js'
import type { Report } from '../../report/schema.js'
import type { SolveFiles } from '../solve/run.js'
import { isWritten } from '../solve/saving.js'
import { OUTPUT_KEYS, type OutputKey } from './entry.js'
import { orNothing } from './or-nothing.js'

/** How long each output was when its job ended. */
export type Sizes = Partial<Record<OutputKey, number>>

const TEXT = /\.(mtx|txt|csv)$/i
const NEWLINE = 10

export function sizesOf(files: SolveFiles, report: Report): Sizes {
  const written = OUTPUT_KEYS.filter((key) => key !== 'output' || isWritten(report))
  return Object.fromEntries(written.map((key) => [key, sizeOf(files[key])]))
}

export async function areWhole(files: SolveFiles, result: Report & { bytes?: Sizes }): Promise<boolean> {
  for (const key of OUTPUT_KEYS) {
    const path = files[key]
    if (path === undefined) continue
    const whole = result.bytes
      ? (sizeOf(path) ?? 0) >= (result.bytes[key] ?? 1)
      : await readsWhole(key, path, result).catch(() => false)
    if (!whole) return false
  }
  return true
}

function sizeOf(path: string | undefined): number | undefined {
  return path === undefined ? undefined : orNothing(() => statSync(path).size)
}

/** For the results of version 0.1.0, which have no sizes. Text that is cut within its last number would still read. */
async function readsWhole(key: OutputKey, path: string, { matrix, iterations }: Report): Promise<boolean> {
  if (key === 'output') {
    await readVectorsFile(path, matrix.rows, { role: 'guess' })
    return !TEXT.test(path) || (await readFile(path)).at(-1) === NEWLINE
  }
  const bytes = await readFile(path)
  const lines = String(/\.gz$/i.test(path) ? gunzipSync(bytes) : bytes).split('\n')
  // After the titles, the start has a line as each step has.
  return lines.pop() === '' && lines.length > iterations + Math.sign(iterations)
}
