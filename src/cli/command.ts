import { constants } from 'node:os'
import { Command, Flags } from '@oclif/core'
import { reportFailure } from './failure.js'

const SIGNALS = ['SIGINT', 'SIGTERM'] as const
/** `npx` and `timeout` deliver one Ctrl-C twice. A signal that comes later than this ends the process at once. */
const ECHO_MS = 1000

export const jsonFlag = Flags.boolean({ summary: 'Print one JSON document instead of text.' })

/** What all commands share: signals, errors and exit codes. oclif's own handling of these is not used. */
export abstract class KrylovCommand extends Command {
  /** Does the work, and resolves to the exit code. The signal's reason is the code that an interruption calls for. */
  protected abstract execute(signal: AbortSignal): Promise<number>

  async run(): Promise<void> {
    const interruption = new AbortController()
    let signalExit: number | undefined
    for (const name of SIGNALS) {
      const interrupt = (): void => {
        signalExit ??= 128 + constants.signals[name]
        interruption.abort(signalExit)
        setTimeout(() => process.off(name, interrupt), ECHO_MS).unref()
      }
      process.on(name, interrupt)
    }
    // Or, under NODE_ENV=test, oclif adds a warning meant for developers to the refusal of a flag.
    this.parsed = true
    // The flags may be what could not be parsed.
    const json = this.argv.includes('--json')
    const exit = await this.execute(interruption.signal).catch((error: unknown) => reportFailure(error, json))
    process.exitCode = signalExit ?? exit
  }
}
