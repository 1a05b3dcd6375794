// What the commands that can write a page have in common.
import { Flags } from '@oclif/core'
import { commandLine } from '../options/command-line.js'

export const reportFlag = Flags.string({ helpValue: 'FILE', summary: 'Write one HTML page that works offline.' })

/** The command as it was given, for the page to show. */
export function invocation(command: string, argv: readonly string[]): string {
  return commandLine(['krylov', command, ...argv])
}
