import { join } from 'node:path'
import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, output, outputText } from '../../runtime/native.js'

const SIGNATURES = {
  nvrtcVersion: 'int void* void*',
  nvrtcCreateProgram: 'int void* str str int void* void*',
  nvrtcCompileProgram: 'int uint64 int str*',
  nvrtcGetProgramLogSize: 'int uint64 void*',
  nvrtcGetProgramLog: 'int uint64 void*',
  nvrtcGetCUBINSize: 'int uint64 void*',
  nvrtcGetCUBIN: 'int uint64 void*',
  nvrtcDestroyProgram: 'int void*',
}

export interface Nvrtc {
  readonly version: string
  /** Machine code for an architecture such as `sm_90`. PTX will not do: an older driver refuses a newer compiler's. */
  compile(source: string, architecture: string): Promise<Buffer>
}

/** Where NVRTC may be, newest first, but no newer than a driver of this CUDA version can run. */
function candidates(newestMajor: number): string[] {
  const { KRYLOV_NVRTC, CUDA_HOME, CUDA_PATH, CONDA_PREFIX } = process.env
  if (KRYLOV_NVRTC) return [KRYLOV_NVRTC]
  const roots = [CUDA_HOME, CUDA_PATH, CONDA_PREFIX, '/usr/local/cuda'].filter((root) => root !== undefined)
  const folders = ['', ...roots.flatMap((root) => ['lib64', 'lib', 'bin'].map((name) => join(root, name)))]
  const majors = Array.from({ length: newestMajor - 11 }, (_, older) => newestMajor - older)
  const names = majors.map((major) =>
    process.platform === 'win32' ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`,
  )
  return names.flatMap((name) => folders.map((folder) => join(folder, name)))
}

/** NVIDIA's run-time compiler, from CUDA 12 on. It needs no GPU. */
export function loadNvrtc(newestMajor: number): Nvrtc | undefined {
  const api = bindLibrary(candidates(newestMajor), SIGNATURES)
  if (!api) return undefined
  const [major, minor] = [new Int32Array(1), new Int32Array(1)]
  api.nvrtcVersion(major, minor)
  const version = `${major[0]}.${minor[0]}`

  const compile = async (source: string, architecture: string): Promise<Buffer> => {
    const program = output((cell) => api.nvrtcCreateProgram(cell, source, 'krylov.cu', 0, null, null))
    try {
      if ((await api.nvrtcCompileProgram.later(program, 1, [`--gpu-architecture=${architecture}`])) !== 0) {
        const size = Number(output((cell) => api.nvrtcGetProgramLogSize(program, cell)))
        const log = outputText(size, (buffer) => api.nvrtcGetProgramLog(program, buffer))
        throw new KrylovError('backend-failed', `NVRTC ${version} could not compile for ${architecture}:\n${log}`)
      }
      const binary = Buffer.alloc(Number(output((cell) => api.nvrtcGetCUBINSize(program, cell))))
      api.nvrtcGetCUBIN(program, binary)
      return binary
    } finally {
      api.nvrtcDestroyProgram(BigUint64Array.of(program))
    }
  }
  return { version, compile }
}
