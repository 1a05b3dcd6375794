import { KrylovError } from '../runtime/errors.js'
import type { Device, Survey } from './device.js'
import type { Launch } from './mpi/launcher.js'
import type { World } from './mpi/world.js'

export { detectLaunch, type Launch } from './mpi/launcher.js'
export type { World } from './mpi/world.js'

/** Every backend. None is imported until it is asked for. */
const BACKENDS = {
  cpu: async () => (await import('./cpu/survey.js')).surveyCpu(),
  cuda: async () => (await import('./gpu/cuda.js')).surveyCuda(),
  opencl: async () => (await import('./gpu/opencl.js')).surveyOpenCl(),
  gpujs: async () => (await import('./gpujs/survey.js')).surveyGpuJs(),
} satisfies Record<string, () => Promise<Survey>>

export type BackendName = keyof typeof BACKENDS
export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[]

const surveys = new Map<BackendName, Promise<Survey>>()

export function survey(name: BackendName): Promise<Survey> {
  let found = surveys.get(name)
  if (!found) {
    found = BACKENDS[name]().catch((error: Error) => ({
      reason: `It could not be loaded: ${error.message}`,
      remedy: 'Reinstall krylov with its optional dependencies.',
    }))
    surveys.set(name, found)
  }
  return found
}

/** The device with this index or, without one, the backend's first usable GPU, or else its first device. */
export async function findDevice(name: BackendName, index?: number): Promise<Device> {
  const unavailable = (...sentences: string[]): KrylovError =>
    new KrylovError('backend-unavailable', [`The ${name} backend is not available.`, ...sentences].join(' '))
  const devices = await survey(name)
  if ('reason' in devices) throw unavailable(devices.reason, devices.remedy)

  const usable = devices.filter(({ obstacle }) => !obstacle)
  const device =
    index === undefined ? (usable.find(({ kind }) => kind === 'gpu') ?? usable[0] ?? devices[0]) : devices[index]
  if (!device) {
    const message = `The ${name} backend has no device ${index ?? 0}. \`krylov devices\` lists those it has.`
    throw new KrylovError('backend-unavailable', message)
  }
  if (device.obstacle) throw unavailable(device.obstacle.reason, device.obstacle.remedy)
  return device
}

/** Loads and starts MPI. */
export async function joinRanks(launch: Launch): Promise<World> {
  return (await import('./mpi/world.js')).World.join(launch)
}
