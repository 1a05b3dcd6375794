// NVIDIA's run-time compiler. It needs no GPU.
import { once } from 'node:events'
import { dirname, isAbsolute, join } from 'node:path'
import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, output, preloadLibrary } from '../../runtime/native.js'
import { startThread } from '../../runtime/threads.js'
import { builtinsName, nvrtcFiles } from './nvrtc-files.js'
import type { Compilation } from './nvrtc-worker.js'

const SIGNATURES = {
  nvrtcVersion: 'int void* void*',
  nvrtcGetNumSupportedArchs: 'int void*',
  nvrtcGetSupportedArchs: 'int void*',
}

/** From version 12.9 on, NVRTC keeps a cache of its own, which would only repeat ours. */
const FIRST_WITH_CACHE = 1209

/** Those that have compiled, which so stay loaded. */
const compilers = new Set<unknown>()

export interface Nvrtc {
  readonly version: string
  /** The compute capabilities that it knows, such as 86 for 8.6. */
  readonly capabilities: readonly number[]
  /** Machine code for an architecture such as `sm_90`, or PTX for one such as `compute_90`. */
  compile(source: string, architecture: string): Promise<Buffer>
}

/** How to compile for one card. */
export interface Target {
  readonly nvrtc: Nvrtc
  readonly architecture: string
  /** That of the architecture, which may be less than the card's. */
  readonly capability: number
}

/** Every NVRTC that a driver of this CUDA version can work with, the newest first. Each is loaded when it is reached. */
export function* installedNvrtcs(newestMajor: number): Generator<Nvrtc> {
  for (const file of nvrtcFiles(newestMajor)) {
    const nvrtc = loadNvrtc(file)
    if (nvrtc) yield nvrtc
  }
}

/**
 * Machine code is best, as an older driver refuses a newer compiler's PTX. But a card that is newer than every compiler has
 * a driver that is newer too, and that translates PTX for it. Undefined if the card is older than any compiler allows.
 */
export function targetFor(capability: number, compilers: Iterable<Nvrtc>): Target | undefined {
  let best: Target | undefined
  for (const nvrtc of compilers) {
    if (nvrtc.capabilities.includes(capability)) return { nvrtc, architecture: `sm_${capability}`, capability }
    const nearest = Math.max(...nvrtc.capabilities.filter((known) => known < capability))
    if (nearest > (best?.capability ?? 0)) best = { nvrtc, architecture: `compute_${nearest}`, capability: nearest }
  }
  return best
}

function loadNvrtc(file: string): Nvrtc | undefined {
  const api = bindLibrary([file], SIGNATURES)
  if (!api) return undefined
  const [major, minor] = [new Int32Array(1), new Int32Array(1)]
  api.nvrtcVersion(major, minor)
  const version = `${major[0]}.${minor[0]}`
  const capabilities = new Int32Array(Number(output(api.nvrtcGetNumSupportedArchs)))
  api.nvrtcGetSupportedArchs(capabilities)

  const compile = async (source: string, architecture: string): Promise<Buffer> => {
    // The system would not look for it beside NVRTC.
    if (isAbsolute(file)) preloadLibrary(join(dirname(file), builtinsName(major[0], minor[0])))
    compilers.add(api)
    const options = [`--gpu-architecture=${architecture}`]
    if (100 * major[0] + minor[0] >= FIRST_WITH_CACHE) options.push('--no-cache')
    const workerData: Compilation = { file, source, options, kind: architecture.startsWith('sm_') ? 'CUBIN' : 'PTX' }
    const worker = startThread('backends/gpu/nvrtc-worker', workerData)
    const [[result]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')])
    if (typeof result !== 'string') return Buffer.from(result)
    throw new KrylovError('backend-failed', `NVRTC ${version} could not compile for ${architecture}:\n${result}`)
  }
  return { version, capabilities: [...capabilities], compile }
}
