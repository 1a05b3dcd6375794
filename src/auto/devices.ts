// The automatic choices: on what hardware to run, and in what blocks. They depend on the matrix, never on the clock.
import type { Device } from '../backends/device.js'
import { type BackendName, findDevice, survey } from '../backends/index.js'
import type { Settings } from '../options/schema.js'
import { PRECONDITIONERS } from '../preconditioners/index.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { sweepDepth } from '../sparse/analysis.js'
import { detectBlockSize } from '../sparse/blocks.js'
import type { CsrMatrix } from '../sparse/types.js'
import { isAutomatic } from './choices.js'
import { ENTRIES } from './methods.js'

/** One level of a sweep takes a GPU as long as this many entries take the CPU. OpenCL needs a launch for each level. */
const ENTRIES_PER_LEVEL: Partial<Record<BackendName, number>> = { cuda: 1000, opencl: 10_000 }

export interface BlockPlan {
  readonly size: number
  /** Whether blocks that need filling up with zeros are to be passed over. */
  readonly onlyIfFull: boolean
}

/** The blocks to store the matrix in. A named method gets unasked only those that leave its factor the same. */
export async function planBlocks(
  matrix: CsrMatrix,
  device: Device,
  settings: Settings,
  pacer: Pacer,
): Promise<BlockPlan> {
  const { blockSize } = settings
  const size = blockSize !== 'auto' ? blockSize : device.blocks ? await detectBlockSize(matrix, pacer) : 1
  if (size > 1 && !device.blocks)
    throw new KrylovError('bad-option', `${device.name} has no block kernels. Use --block-size 1.`)
  return { size, onlyIfFull: blockSize === 'auto' && !isAutomatic(settings) }
}

/** Refuses a backend that was asked for and is absent, before any time is spent on reading. */
export async function requireBackend({ backend, device }: Settings): Promise<void> {
  if (backend !== 'auto') await findDevice(backend, device)
}

/** The devices to try, in order. */
export async function planDevices(
  matrix: CsrMatrix,
  { precond, reorder, backend, device }: Settings,
  pacer: Pacer,
): Promise<Device[]> {
  if (backend !== 'auto') return [await findDevice(backend, device)]
  const entries = matrix.colIdx.length
  const gpu = device !== undefined || entries >= ENTRIES.gpu ? await firstGpu(device) : undefined
  if (!gpu) return [await findDevice('cpu', device)]
  if (device !== undefined) return [gpu.device]

  const cpu = await findDevice('cpu')
  const sweeps = reorder !== 'color' && (precond === 'auto' || PRECONDITIONERS[precond].sweeps)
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
