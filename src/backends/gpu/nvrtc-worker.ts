// One compilation, on a thread of its own: Node has only four for calls to C. It posts the binary, or else the compiler's log.
import { parentPort, workerData } from 'node:worker_threads'
import { bindLibrary, type NativeFunction, output, outputText } from '../../runtime/native.js'

export interface Compilation {
  readonly file: string
  readonly source: string
  readonly options: readonly string[]
  readonly kind: 'CUBIN' | 'PTX'
}

const SIGNATURES = {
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

const { file, source, options, kind } = workerData as Compilation
const api = bindLibrary([file], SIGNATURES) as Record<keyof typeof SIGNATURES, NativeFunction>
const program = output((cell) => api.nvrtcCreateProgram(cell, source, 'krylov.cu', 0, null, null))

if (api.nvrtcCompileProgram(program, options.length, options) === 0) {
  const binary = Buffer.alloc(Number(output((cell) => api[`nvrtcGet${kind}Size`](program, cell))))
  api[`nvrtcGet${kind}`](program, binary)
  parentPort?.postMessage(binary)
} else {
  const size = Number(output((cell) => api.nvrtcGetProgramLogSize(program, cell)))
  parentPort?.postMessage(outputText(size, (buffer) => api.nvrtcGetProgramLog(program, buffer)))
}
api.nvrtcDestroyProgram(BigUint64Array.of(program))
