import { KrylovError } from '../../runtime/errors.js'
import { addressOf, bindLibrary, type NativeFunction, output, outputText, textAt } from '../../runtime/native.js'
import type { Scope } from '../../runtime/scope.js'
import type { Device, Survey } from '../device.js'
import type { Replay } from '../handles.js'
import { cachedBinary } from './cache.js'
import { ARGUMENT_BYTES, type Driver, encode, type Launch } from './driver.js'
import { loadNvrtc, type Nvrtc } from './nvrtc.js'
import { gpuDevice } from './open.js'
import { GROUP_SIZE } from './source.js'

const SIGNATURES = {
  cuInit: 'int uint',
  cuGetErrorString: 'int int void*',
  cuDriverGetVersion: 'int void*',
  cuDeviceGetCount: 'int void*',
  cuDeviceGet: 'int void* int',
  cuDeviceGetName: 'int void* int int',
  cuDeviceTotalMem_v2: 'int void* int',
  cuDeviceGetAttribute: 'int void* int int',
  cuDevicePrimaryCtxRetain: 'int void* int',
  cuCtxSetCurrent: 'int uint64',
  cuStreamCreate: 'int void* uint',
  cuStreamSynchronize: 'int uint64',
  cuModuleLoadData: 'int void* void*',
  cuModuleGetFunction: 'int void* uint64 str',
  cuMemAlloc_v2: 'int void* size_t',
  cuMemFree_v2: 'int uint64',
  cuMemcpyHtoDAsync_v2: 'int uint64 void* size_t uint64',
  cuMemcpyDtoHAsync_v2: 'int void* uint64 size_t uint64',
  cuLaunchKernel: 'int uint64 uint uint uint uint uint uint uint uint64 void* void*',
  cuStreamBeginCapture_v2: 'int uint64 int',
  cuStreamEndCapture: 'int uint64 void*',
  cuGraphInstantiateWithFlags: 'int void* uint64 uint64',
  cuGraphLaunch: 'int uint64 uint64',
  cuGraphExecDestroy: 'int uint64',
  cuGraphDestroy: 'int uint64',
}

type Api = Record<keyof typeof SIGNATURES, NativeFunction>

const OUT_OF_MEMORY = 2
const ATTRIBUTE_MAJOR = 75
const ATTRIBUTE_MINOR = 76
const STREAM_NON_BLOCKING = 1
const CAPTURE_THREAD_LOCAL = 1

function describe(api: Api, status: number | bigint): string {
  const text = output((cell) => api.cuGetErrorString(status, cell))
  return text ? textAt(text) : `error ${status}`
}

export function surveyCuda(): Survey {
  const install = "Install NVIDIA's driver, on a machine with an NVIDIA GPU."
  const api = bindLibrary(['libcuda.so.1', 'nvcuda.dll'], SIGNATURES)
  if (!api) return { reason: 'The NVIDIA driver (libcuda) was not found.', remedy: install }
  const status = api.cuInit(0)
  if (status !== 0) return { reason: `CUDA did not start: ${describe(api, status)}.`, remedy: install }

  const driverMajor = Math.floor(Number(output((cell) => api.cuDriverGetVersion(cell))) / 1000)
  const nvrtc = loadNvrtc(driverMajor)
  if (!nvrtc) {
    return {
      reason: `NVRTC, CUDA's compiler library, was not found in a version from 12 to the driver's ${driverMajor}.`,
      remedy:
        "Install the CUDA toolkit or conda-forge's cuda-nvrtc, or set KRYLOV_NVRTC to it. Or use --backend opencl.",
    }
  }

  const count = Number(output((cell) => api.cuDeviceGetCount(cell)))
  return Array.from({ length: count }, (_, ordinal): Device => {
    const device = Number(output((cell) => api.cuDeviceGet(cell, ordinal)))
    const name = outputText(256, (buffer) => api.cuDeviceGetName(buffer, 256, device))
    const memoryBytes = Number(output((cell) => api.cuDeviceTotalMem_v2(cell, device)))
    return gpuDevice({ name, kind: 'gpu', memoryBytes }, () => new CudaDriver(api, nvrtc, device, name))
  })
}

class CudaDriver implements Driver {
  readonly name = 'cuda'
  readonly canSpin = true
  private readonly context: bigint
  private readonly stream: bigint
  /** A launch's parameters, which CUDA takes as pointers to each. */
  private readonly parameters = Buffer.alloc(ARGUMENT_BYTES)
  private readonly parametersAddress = addressOf(this.parameters)

  constructor(
    private readonly api: Api,
    private readonly nvrtc: Nvrtc,
    private readonly handle: number,
    readonly device: string,
  ) {
    this.context = output((cell) => this.check('open the device', api.cuDevicePrimaryCtxRetain(cell, handle)))
    this.stream = output((cell) => this.call('cuStreamCreate', cell, STREAM_NON_BLOCKING))
  }

  async compile(source: string): Promise<(name: string) => bigint> {
    const attribute = (code: number): bigint =>
      output((cell) => this.call('cuDeviceGetAttribute', cell, code, this.handle))
    const architecture = `sm_${attribute(ATTRIBUTE_MAJOR)}${attribute(ATTRIBUTE_MINOR)}`
    const binary = await cachedBinary(['cuda', this.nvrtc.version, architecture, source], () =>
      this.nvrtc.compile(source, architecture),
    )
    const module = output((cell) => this.call('cuModuleLoadData', cell, Buffer.from(binary)))
    return (name) => output((cell) => this.call('cuModuleGetFunction', cell, module, name))
  }

  allocate(bytes: number): bigint | undefined {
    const cell = new BigUint64Array(1)
    this.api.cuCtxSetCurrent(this.context)
    const status = this.api.cuMemAlloc_v2(cell, bytes)
    if (status === OUT_OF_MEMORY) return undefined
    this.check('allocate', status)
    return cell[0]
  }

  free(buffer: bigint): void {
    // Unchecked: after a fault these fail too, and the first error is the one to report.
    this.api.cuCtxSetCurrent(this.context)
    this.api.cuStreamSynchronize(this.stream)
    this.api.cuMemFree_v2(buffer)
  }

  window(_scope: Scope, buffer: bigint, offset: number): bigint {
    return buffer + BigInt(offset)
  }

  write(data: ArrayBufferView, buffer: bigint, offset: number): void {
    // From pageable memory, the call returns once it has taken its own copy.
    this.call('cuMemcpyHtoDAsync_v2', buffer + BigInt(offset), data, data.byteLength, this.stream)
  }

  async finish(): Promise<void> {
    this.call('cuStreamSynchronize', this.stream)
  }

  read(buffer: bigint, offset: number, data: ArrayBufferView): void {
    this.call('cuMemcpyDtoHAsync_v2', data, buffer + BigInt(offset), data.byteLength, this.stream)
    this.call('cuStreamSynchronize', this.stream)
  }

  launch({ kernel, groups, args }: Launch): void {
    const pointers = new BigUint64Array(args.length)
    let offset = 0
    args.forEach((argument, index) => {
      pointers[index] = this.parametersAddress + BigInt(offset)
      offset += 8 * Math.ceil(encode(argument, this.parameters, offset) / 8)
    })
    this.call('cuLaunchKernel', kernel, groups, 1, 1, GROUP_SIZE, 1, 1, 0, this.stream, pointers, null)
  }

  bundle(scope: Scope, launches: readonly Launch[]): Replay {
    this.call('cuStreamBeginCapture_v2', this.stream, CAPTURE_THREAD_LOCAL)
    for (const launch of launches) this.launch(launch)
    const graph = output((cell) => this.call('cuStreamEndCapture', this.stream, cell))
    scope.defer(() => this.api.cuGraphDestroy(graph))
    const executable = output((cell) => this.call('cuGraphInstantiateWithFlags', cell, graph, 0))
    scope.defer(() => this.api.cuGraphExecDestroy(executable))
    return () => this.call('cuGraphLaunch', executable, this.stream)
  }

  /** Every call names its context, because another device's driver may have run since the last. */
  private call(name: keyof Api, ...args: Parameters<NativeFunction>): void {
    this.api.cuCtxSetCurrent(this.context)
    this.check(name, this.api[name](...args))
  }

  private check(action: string, status: number | bigint): void {
    if (status === 0) return
    const code = status === OUT_OF_MEMORY ? 'out-of-memory' : 'backend-failed'
    throw new KrylovError(code, `CUDA failed on ${this.device} (${action}): ${describe(this.api, status)}.`)
  }
}
