import { Errors, run, settings } from '@oclif/core'
import { KrylovError } from '../runtime/errors.js'
import { reportFailure } from './failure.js'

export async function main(args: string[]): Promise<void> {
  // Otherwise oclif looks for TypeScript sources to compile at every start.
  settings.enableAutoTranspile = false
  guardOutput()
  const argv = args[0] === 'help' ? [...args.slice(1), '--help'] : args
  await run(argv, import.meta.url).catch((error: unknown) => {
    // A command reports its own failures, so an error of oclif's here means that it found none to run.
    const unknown = `There is no command ${JSON.stringify(argv[0])}. \`krylov --help\` lists those there are.`
    const failure = error instanceof Errors.CLIError ? new KrylovError('bad-option', unknown) : error
    process.exitCode = reportFailure(failure, argv.includes('--json'))
  })
}

/** A reader may stop early, as `head` does, and the exit code still tells of the solve. A full disk is a failure. */
function guardOutput(): void {
  process.stderr.on('error', () => {})
  // oclif's own listener throws.
  process.stdout.removeAllListeners('error')
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE') return
    process.once('beforeExit', () => {
      const alreadyFailed = Number(process.exitCode) > 1
      if (alreadyFailed) return
      process.exitCode = reportFailure(new KrylovError('write-failed', `standard output: ${message}.`), false)
    })
  })
}
