// A command that every rank runs, and that ends as one process would: with one message and one exit code.
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { Flags } from '@oclif/core'
import chalk from 'chalk'
import { causeOf, KrylovError } from '../runtime/errors.js'
import { joinRanks, launchOf, type World } from '../workflows/solve/ranks.js'
import { EXIT, reportFailure } from './failure.js'

/** A launcher may kill all processes as soon as one has failed, and so must not see a silent one fail first. */
const HEAD_START_MS = 1000

export const mpiFlag = Flags.string({
  options: ['auto', 'on', 'off'],
  helpGroup: 'HARDWARE',
  summary: 'Solve as one rank of many. With auto, if mpiexec started several; srun needs on. [default: auto]',
})

type Work = (signal: AbortSignal, world?: World) => Promise<number>

/** Resolves to the exit code. The flags are not yet parsed, so that a bad one too is refused only once. */
export async function onEveryRank(argv: string[], signal: AbortSignal, work: Work): Promise<number> {
  const json = argv.includes('--json')
  const launch = launchOf(parseArgs({ args: argv, options: { mpi: { type: 'string' } }, strict: false }).values.mpi)
  if (!launch) return work(signal)
  // Open MPI gives every rank a terminal, wherever the output goes from there.
  if (process.env.FORCE_COLOR === undefined) chalk.level = 0
  let world: World
  try {
    world = await joinRanks(launch)
  } catch (error) {
    return launch.localRank === 0 ? reportFailure(error, json) : setTimeout(HEAD_START_MS, EXIT.machine)
  }

  const ending = await work(AbortSignal.any([signal, world.abandoned]), world).then(
    (exit) => ({ exit, failed: false, error: undefined }),
    // Whatever is thrown after an alarm is only its echo.
    (error: unknown) => ({ exit: 0, failed: !world.abandoned.aborted, error }),
  )
  const { control } = world
  if (ending.failed) world.raiseAlarm()
  const failures = control.gather(ending.failed)
  const speaker = Math.max(0, failures.indexOf(true))
  const speaks = ending.failed && control.rank === speaker
  const exit = speaks ? reportFailure(withRank(ending.error, speaker), json) : ending.exit
  // No rank gets past this before all has been printed.
  const all = control.gather({ exit, signalExit: signal.reason as number | undefined })
  world.leave(failures.includes(true))
  return all.find(({ signalExit }) => signalExit)?.signalExit ?? all[speaker].exit
}

/** A fault of the machine may be that of one rank's only. */
function withRank(error: unknown, rank: number): unknown {
  const local = rank > 0 && error instanceof KrylovError && causeOf(error) === 'machine'
  return local ? new KrylovError(error.code, `Rank ${rank}: ${error.message}`) : error
}
