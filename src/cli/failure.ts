import { stripVTControlCharacters } from 'node:util'
import { Errors } from '@oclif/core'
import { printError, printJson } from '../output/summary.js'
import { causeOf, KrylovError } from '../runtime/errors.js'

const EXIT = { input: 2, machine: 3, bug: 70 }

/** Prints what went wrong, as JSON too if that was asked for, and gives the exit code. */
export function reportFailure(error: unknown, json: boolean): number {
  const { code, message, exit } = classify(error)
  if (json) printJson({ error: { code, message } })
  printError(message)
  return exit
}

function classify(error: unknown): { code: string; message: string; exit: number } {
  if (error instanceof KrylovError) {
    return { code: error.code, message: error.message, exit: causeOf(error) === 'input' ? EXIT.input : EXIT.machine }
  }
  if (error instanceof Errors.CLIError) {
    return { code: 'bad-option', message: stripVTControlCharacters(error.message), exit: EXIT.input }
  }
  if (error instanceof RangeError && /allocation failed/i.test(error.message)) {
    return { code: 'out-of-memory', message: 'This machine has too little memory for this system.', exit: EXIT.machine }
  }
  const detail = error instanceof Error ? error.stack : String(error)
  return { code: 'internal', message: `This is a bug in krylov. Please report it.\n${detail}`, exit: EXIT.bug }
}
