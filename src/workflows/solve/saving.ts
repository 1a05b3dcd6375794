// Writing x, so that a solve which falls short never costs an earlier one.
import { rm } from 'node:fs/promises'
import { resolve } from 'node:path'
import { isInput, keepCopy, targetOf, writeVectorFile } from '../../formats/index.js'
import { printable } from '../../formats/messages.js'
import type { Answers } from '../../report/combine.js'
import type { Report } from '../../report/schema.js'

export interface Destination {
  readonly output: string
  readonly x0?: string
  /** Files that are yet to be written, whose names an older x must not be given. */
  readonly reserved: readonly string[]
}

/** Resolves to the report, with what became of an older file. */
export async function saveX(
  { x, report, progressed }: Answers,
  { output, x0, reserved }: Destination,
): Promise<Report> {
  // If the folder has gone, the write says so.
  const target = await targetOf(output).catch(() => undefined)
  const older = !report.converged && target?.type === 'file' && target.existing?.size ? target.existing : undefined
  if (older && !progressed) {
    return warned(report, 'not-written', `The solve made no progress, so ${printable(output)} was left as it was.`)
  }
  if (!older || (x0 !== undefined && (await isInput(x0, older)))) {
    await writeVectorFile(output, x)
    return report
  }

  const replaced = await keepCopy(output, (name) => reserved.some((path) => resolve(path) === resolve(name)))
  await writeVectorFile(output, x).catch(async (error: unknown) => {
    await rm(replaced, { force: true })
    throw error
  })
  const message = `${printable(output)} now holds an x that fell short. The older file is kept as ${printable(replaced)}.`
  return warned({ ...report, replaced }, 'replaced', message)
}

/** Whether the output, if one was asked for, holds the x of this report. */
export function isWritten({ warnings }: Report): boolean {
  return !warnings.some(({ code }) => code === 'not-written')
}

export function warned(report: Report, code: string, message: string): Report {
  return { ...report, warnings: [...report.warnings, { code, message }] }
}
