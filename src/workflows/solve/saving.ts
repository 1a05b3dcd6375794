// Writing x, so that a solve which falls short never costs an earlier one.
import { rm } from 'node:fs/promises'
import { resolve } from 'node:path'
import { isInput, keepCopy, targetOf, writeVectorFile } from '../../formats/index.js'
import { printable } from '../../formats/messages.js'
import { type Report, type Warning, warningsOf } from '../../report/schema.js'
import type { HostVector } from '../../sparse/types.js'

export interface Answer {
  readonly x: readonly HostVector[]
  readonly converged: boolean
  readonly progressed: boolean
  /** What b was, if krylov made it up for a matrix file. */
  readonly madeUp?: string
}

export interface Destination {
  readonly output: string
  readonly x0?: string
  /** Files that are yet to be written, whose names an older x must not be given. */
  readonly reserved: readonly string[]
}

/** Resolves to the name under which an older file was kept, and to what the user should know of the new one. */
export async function saveX(
  answer: Answer,
  destination: Destination,
): Promise<{ replaced?: string; warnings: Warning[] }> {
  const { x, converged, progressed, madeUp } = answer
  const { output, x0, reserved } = destination
  const name = printable(output)
  // If the folder has gone, the write says so.
  const target = await targetOf(output).catch(() => undefined)
  const older = !converged && target?.type === 'file' && target.existing?.size ? target.existing : undefined
  if (older && !progressed) {
    return {
      warnings: [{ code: 'not-written', message: `The solve made no progress, so ${name} was left as it was.` }],
    }
  }

  const keep = older && !(x0 !== undefined && (await isInput(x0, older)))
  const isReserved = (copy: string): boolean => reserved.some((path) => resolve(path) === resolve(copy))
  const replaced = keep ? await keepCopy(output, isReserved) : undefined
  await writeVectorFile(output, x).catch(async (error: unknown) => {
    if (replaced) await rm(replaced, { force: true })
    throw error
  })
  const warnings = warningsOf({
    replaced: replaced && `${name} now holds an x that fell short. The older file is kept as ${printable(replaced)}.`,
    'no-rhs': madeUp && `No right-hand side was given, so the x written is for a made-up b = ${madeUp}.`,
  })
  return { replaced, warnings }
}

export function isWritten({ warnings }: Report): boolean {
  return !warnings.some(({ code }) => code === 'not-written')
}
