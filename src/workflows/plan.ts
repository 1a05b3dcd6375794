// The automatic choices: which methods to try, and on what hardware. They depend on the matrix, never on the clock.
import type { Device } from '../backends/device.js'
import { type BackendName, findDevice, survey } from '../backends/index.js'
import { PRECONDITIONERS, type PreconditionerName } from '../preconditioners/index.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import type { SolverName } from '../solvers/index.js'
import { type Analysis, sweepDepth } from '../sparse/analysis.js'
import { type BlockPattern, blockPattern, detectBlockSize, isFull } from '../sparse/blocks.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { Settings } from './options.js'
import type { Reason } from './report.js'

/** Below this many entries the CPU has finished before a GPU has started. */
const GPU_ENTRIES = 1.5e6
/** One level of a sweep takes a GPU as long as this many entries take the CPU. OpenCL needs a launch for each level. */
const ENTRIES_PER_LEVEL: Partial<Record<BackendName, number>> = { cuda: 1000, opencl: 10_000 }

/** Endings that show the method to be unfit, where others only show the system to be hard. */
const UNFIT: readonly Reason[] = ['zero-pivot', 'indefinite', 'breakdown', 'divergence', 'non-finite']

export interface Method {
  readonly solver: SolverName
  readonly precond: PreconditionerName
  readonly why: string
}

export function isAutomatic({ solver, precond }: Settings): boolean {
  return solver === 'auto' || precond === 'auto'
}

/** The methods to try, in order. What the user named is in all of them. */
export function planMethods({ symmetry, diagonalSign }: Analysis, { solver, precond }: Settings): Method[] {
  const looksDefinite = !symmetry.asymmetry && diagonalSign !== 0
  const why = looksDefinite
    ? 'the matrix looks definite'
    : `the matrix is not ${symmetry.asymmetry ? 'symmetric or Hermitian' : 'definite: its diagonal is not of one sign'}`
  const solvers: SolverName[] = solver !== 'auto' ? [solver] : looksDefinite ? ['cg', 'gmres'] : ['gmres']

  return solvers.flatMap((name, rank) => {
    const first = name === 'cg' ? 'ic0' : 'ilu0'
    const preconds: PreconditionerName[] =
      precond !== 'auto' ? [precond] : rank + 1 < solvers.length ? [first] : [first, 'jacobi']
    return preconds.map((each, turn) => ({
      solver: name,
      precond: each,
      why: rank + turn > 0 ? 'the method before it failed' : solver === 'auto' ? why : `it suits ${name}`,
    }))
  })
}

/** Whether another method might get further than one that ended so. */
export function deservesRetry(reason: Reason): boolean {
  return UNFIT.includes(reason)
}

/** The blocks to store the matrix in, if any. A named method gets unasked only those that leave its factor the same. */
export async function planBlocks(
  matrix: CsrMatrix,
  device: Device,
  settings: Settings,
  pacer: Pacer,
): Promise<BlockPattern | undefined> {
  const { blockSize } = settings
  const size = blockSize !== 'auto' ? blockSize : device.blocks ? await detectBlockSize(matrix, pacer) : 1
  if (size === 1) return undefined
  if (!device.blocks) throw new KrylovError('bad-option', `${device.name} has no block kernels. Use --block-size 1.`)
  const blocks = await blockPattern(matrix, size, pacer)
  return blockSize !== 'auto' || isAutomatic(settings) || isFull(blocks, matrix) ? blocks : undefined
}

/** The blocks that a preconditioner works in. Block Jacobi is another method than Jacobi, so it must be asked for. */
export function preconditionerBlocks(
  precond: PreconditionerName,
  blocks: BlockPattern | undefined,
  { blockSize }: Settings,
): BlockPattern | undefined {
  return precond === 'jacobi' && blockSize === 'auto' ? undefined : blocks
}

/** Refuses a backend that was asked for and is absent, before any time is spent on reading. */
export async function requireBackend({ backend, device }: Settings): Promise<void> {
  if (backend !== 'auto') await findDevice(backend, device)
}

/** The devices to try, in order. */
export async function planDevices(
  matrix: CsrMatrix,
  { precond, backend, device }: Settings,
  pacer: Pacer,
): Promise<Device[]> {
  if (backend !== 'auto') return [await findDevice(backend, device)]
  const entries = matrix.colIdx.length
  const gpu = device !== undefined || entries >= GPU_ENTRIES ? await firstGpu(device) : undefined
  if (!gpu) return [await findDevice('cpu', device)]
  if (device !== undefined) return [gpu.device]

  const cpu = await findDevice('cpu')
  const sweeps = precond === 'auto' || PRECONDITIONERS[precond].sweeps
  const tooDeep = sweeps && entries < gpu.entriesPerLevel * (await sweepDepth(matrix, pacer))
  return tooDeep ? [cpu] : [gpu.device, cpu]
}

async function firstGpu(index: number | undefined): Promise<{ device: Device; entriesPerLevel: number } | undefined> {
  for (const [name, entriesPerLevel] of Object.entries(ENTRIES_PER_LEVEL)) {
    const devices = await survey(name as BackendName)
    if ('reason' in devices) continue
    const device = devices.find(({ kind, obstacle }, at) => kind === 'gpu' && !obstacle && at === (index ?? at))
    if (device) return { device, entriesPerLevel }
  }
  return undefined
}
