import { constants } from 'node:os'
import { stripVTControlCharacters } from 'node:util'
import { Command, Errors, Flags } from '@oclif/core'
import { printError } from '../output/summary.js'
import { causeOf, KrylovError } from '../runtime/errors.js'

const EXIT = { input: 2, machine: 3, bug: 70 }

export const jsonFlag = Flags.boolean({ summary: 'Print one JSON document instead of text.' })

/** What all commands share: signals, errors and exit codes. oclif's own handling of these is not used. */
export abstract class KrylovCommand extends Command {
  private readonly interruption = new AbortController()
  private signalExit: number | undefined

  /** Does the work, and resolves to the exit code. */
  protected abstract execute(signal: AbortSignal): Promise<number>

  async run(): Promise<void> {
    for (const name of ['SIGINT', 'SIGTERM'] as const) {
      // Once only, so that a second Ctrl-C ends the process at once.
      process.once(name, () => {
        this.signalExit = 128 + constants.signals[name]
        this.interruption.abort()
      })
    }
    const exit = await this.execute(this.interruption.signal).catch((error: unknown) => this.fail(error))
    process.exitCode = this.signalExit ?? exit
  }

  protected printJson(document: unknown): void {
    process.stdout.write(`${JSON.stringify(document, undefined, 2)}\n`)
  }

  private fail(error: unknown): number {
    const { code, message, exit } = classify(error)
    // The flags may be what could not be parsed.
    if (this.argv.includes('--json')) this.printJson({ error: { code, message } })
    printError(message)
    return exit
  }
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
