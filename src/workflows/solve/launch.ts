import { detectLaunch, type Launch } from '../../backends/index.js'

export { joinRanks, type World } from '../../backends/index.js'

/** How this process was started, if under this value of `--mpi` it is to be a rank. */
export function launchOf(mode: unknown): Launch | undefined {
  const launch = detectLaunch(process.env)
  return mode === 'on' || (mode !== 'off' && launch.byMpiexec && launch.size > 1) ? launch : undefined
}
