// The work of `solve`, at one rank of many.
import { survey, type World } from '../../backends/index.js'
import { Pacer } from '../../runtime/pacer.js'
import { collect } from '../../sparse/distributed/whole.js'
import { writeVectorFile } from '../../formats/index.js'
import { checkFiles, type Listeners, type SolveFiles } from '../files.js'
import { deadlineOf, type Settings } from '../options.js'
import { requireBackend } from '../plan.js'
import type { Report } from '../report.js'
import { Stopwatch } from '../stopwatch.js'
import { System } from '../system.js'
import { loadShare, loadSharedVectors } from './inputs.js'

/** Only the first rank writes files, and only it gets the report. */
export async function solveOnRanks(world: World, files: SolveFiles, given: Settings, listeners: Listeners): Promise<Report | undefined> {
  const { signal } = listeners
  const started = performance.now()
  const stopwatch = new Stopwatch()
  const first = world.communicator.rank === 0
  if (first) await checkFiles(files)
  const settings = await placeRank(given, world)
  await requireBackend(settings)
  stopwatch.enter('read')
  const loaded = await loadShare(files.matrix, settings, { signal }, world.communicator)
  if (!loaded) return undefined
  const { rhs, x0 } = await loadSharedVectors(files, loaded, settings, signal)
  const system = await System.open(loaded, settings, stopwatch, new Pacer(signal))
  const pacer = loaded.share.communicator.pace(new Pacer(signal, deadlineOf(settings, started)))
  const { x, report } = await system.solve({ rhs, x0, settings, pacer }).finally(() => system.dispose())
  if (files.output) {
    const whole = collect(loaded.share, x)
    if (first) await writeVectorFile(files.output, whole)
  }
  return first ? { ...report, method: { ...report.method, ranks: world.communicator.size }, warnings: [...loaded.warnings, ...report.warnings] } : undefined
}

/** The ranks of a machine take its GPUs in turn. A GPU must be asked for, since ranks may outnumber them by far. */
async function placeRank(settings: Settings, { localRank }: World): Promise<Settings> {
  const { backend, device } = settings
  if (device !== undefined) return settings
  if (backend === 'auto') return { ...settings, backend: 'cpu' }
  const found = await survey(backend)
  const gpus = ('reason' in found ? [] : found).flatMap(({ kind, obstacle }, index) => (kind === 'gpu' && !obstacle ? index : []))
  return { ...settings, device: gpus[localRank % gpus.length] }
}
