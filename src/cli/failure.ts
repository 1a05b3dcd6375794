import { stripVTControlCharacters } from 'node:util'
import { Errors } from '@oclif/core'
import { printError, printJson } from '../output/terminal.js'
import { explained, failureOf } from '../report/failure.js'
import { causeOf, KrylovError } from '../runtime/errors.js'

export const EXIT = { input: 2, machine: 3, bug: 70 }

/** Prints what went wrong, as JSON too if that was asked for, and gives the exit code. */
export function reportFailure(thrown: unknown, json: boolean): number {
  const known =
    thrown instanceof Errors.CLIError
      ? new KrylovError('bad-option', stripVTControlCharacters(thrown.message))
      : explained(thrown)
  const { error } = failureOf(known ?? thrown)
  if (json) printJson({ error })
  printError(error.message)
  if (!known) return EXIT.bug
  return causeOf(known) === 'input' ? EXIT.input : EXIT.machine
}
