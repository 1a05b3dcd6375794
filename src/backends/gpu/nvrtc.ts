// NVIDIA's run-time compiler. It needs no GPU.
import { dirname, isAbsolute, join } from 'node:path'
import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, output, outputText, preloadLibrary } from '../../runtime/native.js'
import { builtinsName, nvrtcFiles } from './nvrtc-files.js'

const SIGNATURES = {
  nvrtcVersion: 'int void* void*',
  nvrtcGetNumSupportedArchs: 'int void*',
  nvrtcGetSupportedArchs: 'int void*',
  nvrtcCreateProgram: 'int void* str str int void* void*',
  nvrtcCompileProgram: 'int uint64 int str*',
  nvrtcGetProgramLogSize: 'int uint64 void*',
  nvrtcGetProgramLog: 'int uint64 void*',
  nvrtcGetCUBINSize: 'int uint64 void*',
  nvrtcGetCUBIN: 'int uint64 void*',
  nvrtcGetPTXSize: 'int uint64 void*',
  nvrtcGetPTX: 'int uint64 void*',
  nvrtcDestroyProgram: 'int void*',
}

/** From version 13 on, both of its stages can share the kernels among all cores. */
const SPLITTING = { from: 13, options: ['--split-compile=0', '--ptxas-options=--split-compile=0'] }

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
    const program = output((cell) => api.nvrtcCreateProgram(cell, source, 'krylov.cu', 0, null, null))
    const options = [`--gpu-architecture=${architecture}`, ...(major[0] >= SPLITTING.from ? SPLITTING.options : [])]
    try {
      if ((await api.nvrtcCompileProgram.later(program, options.length, options)) !== 0) {
        const size = Number(output((cell) => api.nvrtcGetProgramLogSize(program, cell)))
        const log = outputText(size, (buffer) => api.nvrtcGetProgramLog(program, buffer))
        throw new KrylovError('backend-failed', `NVRTC ${version} could not compile for ${architecture}:\n${log}`)
      }
      const kind = architecture.startsWith('sm_') ? 'CUBIN' : 'PTX'
      const binary = Buffer.alloc(Number(output((cell) => api[`nvrtcGet${kind}Size`](program, cell))))
      api[`nvrtcGet${kind}`](program, binary)
      return binary
    } finally {
      api.nvrtcDestroyProgram(BigUint64Array.of(program))
    }
  }
  return { version, capabilities: [...capabilities], compile }
}
