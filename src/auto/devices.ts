// The automatic choices: on what hardware to run, and in what blocks. They depend on the matrix, never on the clock.
import type { Device, KernelNeeds } from '../backends/device.js'
import { valueTypeOf } from '../backends/handles.js'
import { type BackendName, findDevice, survey } from '../backends/index.js'
import type { Settings } from '../options/schema.js'
import { PRECONDITIONERS } from '../preconditioners/index.js'
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { detectBlockSize } from '../sparse/blocks.js'
import type { CsrMatrix } from '../sparse/types.js'
import { isAutomatic } from './choices.js'
import { leastCost } from './plan.js'
import { machineOf, situationOf, usualStructure } from './situation.js'

/** The nanoseconds that a GPU takes to start and that one core takes to compile its first kernels, and the entries below which it cannot be kept busy. */
const START = { device: 3e8, compiling: 4e9, entries: 2e5 }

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

/** The kernels of the preconditioner that was named, or else of any. */
export async function planKernels(
  matrix: CsrMatrix,
  device: Device,
  settings: Settings,
  pacer: Pacer,
): Promise<KernelNeeds> {
  const builders = settings.precond === 'auto' ? Object.values(PRECONDITIONERS) : [PRECONDITIONERS[settings.precond]]
  const { size } = await planBlocks(matrix, device, settings, pacer)
  const type = valueTypeOf(matrix.field, (settings.precision ?? 'double') === 'double' ? 'double' : 'single')
  return { type, blockSize: size, sets: [...new Set(builders.flatMap(({ usesKernels = [] }) => usesKernels))] }
}

/** Refuses a backend that was asked for and is absent, before any time is spent on reading. */
export async function requireBackend({ backend, device }: Settings): Promise<void> {
  if (backend !== 'auto') await findDevice(backend, device)
}

/** The devices to try, in order. A GPU goes first if it is expected to repay its start on this many solves. */
export async function planDevices(matrix: CsrMatrix, settings: Settings, solves = 1): Promise<Device[]> {
  const { backend, device: index } = settings
  if (backend !== 'auto') return [await findDevice(backend, index)]
  if (index !== undefined) return [(await firstGpu(index))?.device ?? (await findDevice('cpu', index))]

  const costOn = (name: BackendName, device: Device): number =>
    leastCost(situationOf(matrix, usualStructure(matrix), machineOf(name, device, settings)), settings, solves)
  const cpu = await findDevice('cpu')
  // Even looking for a GPU takes time.
  const onCpu = matrix.colIdx.length < START.entries ? 0 : costOn('cpu', cpu)
  const gpu = onCpu > START.device ? await firstGpu() : undefined
  if (!gpu) return [cpu]
  const compiling = (await gpu.device.isCold?.()) ? START.compiling / Math.sqrt(settings.threads) : 0
  return START.device + compiling + costOn(gpu.name, gpu.device) < onCpu ? [gpu.device, cpu] : [cpu]
}

async function firstGpu(index?: number): Promise<{ name: BackendName; device: Device } | undefined> {
  for (const name of ['cuda', 'opencl'] as const) {
    const devices = await survey(name)
    if ('reason' in devices) continue
    const device = devices.find(({ kind, obstacle }, at) => kind === 'gpu' && !obstacle && at === (index ?? at))
    if (device) return { name, device }
  }
  return undefined
}
