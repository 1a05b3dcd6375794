// The part of gpu.js that is used, from the copy that scripts/build-gpujs.js makes.
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { builtFile } from '../../runtime/built.js'

export type Mode = 'webgpu' | 'cpu' | 'webasm'

/** A kernel's output in `webgpu` mode. In the others it is a plain array. */
export interface DeviceBuffer {
  toArray(): Promise<Float32Array>
  delete(): void
}

export type Output = DeviceBuffer | Float32Array

export interface CompiledKernel {
  (...args: (Output | number)[]): Float32Array | Promise<DeviceBuffer>
  readonly argumentNames: readonly string[]
  /** What runs it. gpu.js swaps this for a slower kind, unasked, when a mode cannot take a kernel. */
  readonly kernel: { readonly constructor: { readonly mode: string } }
  setOutput(lengths: [number]): void
}

export interface Instance {
  createKernel(source: string, settings: object): CompiledKernel
  destroy(): Promise<void>
}

interface Library {
  readonly GPU: new (settings: { mode: Mode }) => Instance
  /** The one WebGPU device, which all instances share. */
  readonly WebGPUContext: { acquire(): Promise<{ device: GPUDevice }> }
  readonly navigator: { gpu?: Pick<GPU, 'requestAdapter'> }
}

export function gpuJs(): Library {
  return createRequire(import.meta.url)(fileURLToPath(builtFile('gpujs/gpu.cjs')))
}
