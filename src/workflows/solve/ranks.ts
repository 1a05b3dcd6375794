// The work of `solve`, at one rank of many.
import { survey, type World } from '../../backends/index.js'
import type { ReadOptions } from '../../formats/index.js'
import { type LoadedShare, loadShare } from '../../inputs/ranks.js'
import type { Settings } from '../../options/schema.js'
import type { Answers, ColumnsRequest } from '../../report/combine.js'
import type { Report } from '../../report/schema.js'
import type { Communicator } from '../../runtime/communicator.js'
import { KrylovError } from '../../runtime/errors.js'
import type { Pacer } from '../../runtime/pacer.js'
import { collect } from '../../sparse/distributed/whole.js'
import { Workspace } from './cache.js'
import { type Listeners, type SolveFiles, solveFilesIn } from './run.js'

/** Ends the work of a rank that has no rows. */
class Idle extends Error {}

class RankWorkspace extends Workspace {
  constructor(
    private readonly everyone: Communicator,
    private readonly files: SolveFiles,
  ) {
    super()
  }

  override async load(source: string, settings: Settings, options: ReadOptions): Promise<LoadedShare> {
    const loaded = await loadShare(source, settings, options, this.everyone, this.files.report !== undefined)
    if (!loaded) throw new Idle()
    return loaded
  }

  /** The first rank gets all of x, if it is to be written. */
  override async solve(loaded: LoadedShare, request: ColumnsRequest, setupPacer: Pacer): Promise<Answers> {
    const { share, warnings } = loaded
    const pacer = share.communicator.pace(request.pacer)
    const { x, report, progressed } = await super.solve(loaded, { ...request, pacer }, setupPacer)
    const method = { ...report.method, ranks: this.everyone.size }
    return {
      x: this.files.output === undefined ? x : x.map((column) => collect(share, column)),
      progressed,
      report: { ...report, method, warnings: [...warnings, ...report.warnings] },
    }
  }
}

/** Only the first rank writes files, and only it gets the report. */
export async function solveOnRanks(
  world: World,
  files: SolveFiles,
  settings: Settings,
  listeners: Listeners,
): Promise<Report | undefined> {
  const workspace = new RankWorkspace(world.communicator, files)
  const first = world.communicator.rank === 0
  const own = first ? files : { ...files, output: undefined, history: undefined, report: undefined }
  try {
    const report = await solveFilesIn(workspace, own, await placeRank(settings, world), listeners)
    return first ? report : undefined
  } catch (error) {
    if (error instanceof Idle) return undefined
    throw error
  } finally {
    workspace.clear()
  }
}

/** The ranks of a machine take its GPUs in turn. A GPU must be asked for, since ranks may outnumber them by far. */
async function placeRank(settings: Settings, { localRank }: World): Promise<Settings> {
  const { backend, device } = settings
  if (backend === 'gpujs') {
    throw new KrylovError('bad-option', '--backend gpujs does not run under MPI. Use cpu, cuda or opencl.')
  }
  if (device !== undefined) return settings
  if (backend === 'auto') return { ...settings, backend: 'cpu' }
  const found = await survey(backend)
  const gpus = ('reason' in found ? [] : found).flatMap(({ kind, obstacle }, index) =>
    kind === 'gpu' && !obstacle ? index : [],
  )
  return { ...settings, device: gpus[localRank % gpus.length] }
}
