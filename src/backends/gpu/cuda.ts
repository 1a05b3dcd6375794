import { availableCores } from '../../runtime/cgroup.js'
import { addressOf, output, outputText } from '../../runtime/native.js'
import type { Scope } from '../../runtime/scope.js'
import type { Device, KernelNeeds, Survey } from '../device.js'
import type { Replay, ValueType } from '../handles.js'
import { isCacheEmpty } from './cache.js'
import { CudaContext, describe, loadCuda } from './cuda-context.js'
import { PartCompiler } from './cuda-parts.js'
import { directSource } from './direct/source.js'
import { ALIGNMENT, ARGUMENT_BYTES, type Driver, ENDLESS, encode, type Launch } from './driver.js'
import { installedNvrtcs, targetFor } from './nvrtc.js'
import { FIRST_MAJOR } from './nvrtc-files.js'
import { gpuDevice, unusableDevice } from './open.js'
import { PinnedTransfer } from './pinned-transfer.js'
import { setupSource } from './setup/source.js'
import { Slabs } from './slabs.js'
import { GROUP_SIZE, kernelSource, SLICE } from './source.js'

const ATTRIBUTE_MAJOR = 75
const ATTRIBUTE_MINOR = 76
const CAPTURE_THREAD_LOCAL = 1
const MOST_ARGUMENTS = 32
/** A `CUlaunchAttribute` that lets a kernel start before the last has ended. See STOPPED in kernels/dialect.cl. */
const OVERLAPPING = Int32Array.from({ length: 18 }, (_, word) => [6, 0, 1][word] ?? 0)
/** The compute capabilities from which launches can overlap, and from which a thread that waits holds up no other. */
const FIRST_CAPABILITY = { toOverlap: 90, toSpin: 70 }
/** A smaller array is not worth the threads of a pinned transfer. */
const LEAST_PINNED_BYTES = 8 << 20
/** With fewer, one set of kernels keeps them all busy. */
const CORES_TO_SPARE = 8

export function surveyCuda(): Survey {
  const install = "Install NVIDIA's driver, on a machine with an NVIDIA GPU."
  const api = loadCuda()
  if (!api) return { reason: 'The NVIDIA driver (libcuda) was not found.', remedy: install }
  const status = api.cuInit(0)
  if (status !== 0) return { reason: `CUDA did not start: ${describe(api, status)}.`, remedy: install }

  const driverMajor = Math.floor(Number(output((cell) => api.cuDriverGetVersion(cell))) / 1000)
  const [newest] = installedNvrtcs(driverMajor)
  if (!newest) {
    return {
      reason: `NVRTC, CUDA's compiler library, was not found in a version from ${FIRST_MAJOR} to the driver's ${driverMajor}.`,
      remedy:
        "Install the CUDA toolkit or conda-forge's cuda-nvrtc, or set KRYLOV_NVRTC to it. Or use --backend opencl.",
    }
  }

  const count = Number(output((cell) => api.cuDeviceGetCount(cell)))
  return Array.from({ length: count }, (_, ordinal): Device => {
    const device = Number(output((cell) => api.cuDeviceGet(cell, ordinal)))
    const name = outputText(256, (buffer) => api.cuDeviceGetName(buffer, 256, device))
    const memoryBytes = Number(output((cell) => api.cuDeviceTotalMem_v2(cell, device)))
    const [major, minor] = [ATTRIBUTE_MAJOR, ATTRIBUTE_MINOR].map((code) =>
      Number(output((cell) => api.cuDeviceGetAttribute(cell, code, device))),
    )
    const facts = { name, kind: 'gpu', memoryBytes } as const
    const target = targetFor(10 * major + minor, installedNvrtcs(driverMajor))
    if (target) {
      const compiler = new PartCompiler(target)
      const start = (): Driver => new CudaDriver(new CudaContext(api, device, name), compiler, memoryBytes)
      const warm = new Set<ValueType>()
      const warmUp: Device['warmUp'] = async (double, needs) => {
        if (warm.has(double)) return
        warm.add(double)
        // If the context cannot be had, `start` is the one to say so.
        const context = api.cuDevicePrimaryCtxRetain.later(new BigUint64Array(1), device)
        await Promise.all([context, compileAhead(compiler, double, needs)])
      }
      return { ...gpuDevice(facts, start), isCold: isCacheEmpty, warmUp }
    }
    return unusableDevice(facts, {
      reason: `${name} has compute capability ${major}.${minor}, which is too old for NVRTC ${newest.version}.`,
      remedy: `Install NVRTC ${FIRST_MAJOR}, which compiles for 5.0 and later, or use --backend opencl.`,
    })
  })
}

/** If the kernels that every solve needs are not in the cache, spare cores compile beside them those that this one may need. */
function compileAhead(compiler: PartCompiler, double: ValueType, needs: () => Promise<KernelNeeds>): Promise<unknown> {
  const others = async (): Promise<void> => {
    const { type, blockSize, sets } = await needs()
    const sources = sets.map((set) => (set === 'setup' ? setupSource(double) : directSource(type)))
    if (type !== double) sources.push(kernelSource(type))
    if (blockSize > 1) sources.push(kernelSource(type, blockSize))
    await Promise.all(sources.map((source) => compiler.partsOf(source)))
  }
  // What fails here fails again when it is needed.
  const meanwhile = availableCores() < CORES_TO_SPARE ? undefined : () => others().catch(() => {})
  return compiler.partsOf(kernelSource(double), meanwhile)
}

class CudaDriver implements Driver {
  readonly name = 'cuda'
  readonly patience: number
  readonly lockstep = SLICE
  readonly alignment = ALIGNMENT
  readonly largestBuffer = Number.POSITIVE_INFINITY
  readonly device: string
  private readonly slabs: Slabs
  private pinned: { opened: PinnedTransfer | undefined } | undefined
  /** A launch's parameters, which CUDA takes as pointers to each. */
  private readonly parameters = Buffer.alloc(MOST_ARGUMENTS * ARGUMENT_BYTES)
  private readonly encoded = new DataView(this.parameters.buffer, this.parameters.byteOffset)
  private readonly pointers = new BigUint64Array(MOST_ARGUMENTS).map(
    (_, at) => addressOf(this.parameters) + BigInt(at * ARGUMENT_BYTES),
  )
  /** A `CUlaunchConfig`, in words: the grid, the group, shared bytes, the stream, and the attributes and their count. */
  private readonly config = Int32Array.of(1, 1, 1, GROUP_SIZE, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0)
  private readonly overlapping = Buffer.from(OVERLAPPING.buffer)

  constructor(
    private readonly cuda: CudaContext,
    private readonly compiler: PartCompiler,
    memoryBytes: number,
  ) {
    this.device = cuda.device
    this.patience = compiler.target.capability >= FIRST_CAPABILITY.toSpin ? ENDLESS : 0
    this.slabs = new Slabs(cuda, memoryBytes)
    new BigUint64Array(this.config.buffer).set([cuda.stream, addressOf(this.overlapping)], 4)
  }

  async compile(source: string): Promise<(name: string) => bigint> {
    const { cuda } = this
    const parts = await this.compiler.partsOf(source)
    const modules: bigint[] = []
    return (name) => {
      const at = parts.findIndex(({ kernels }) => kernels.includes(name))
      // A copy, which is aligned.
      modules[at] ??= cuda.create('cuModuleLoadData', Buffer.from(parts[at].binary))
      return cuda.create('cuModuleGetFunction', modules[at], name)
    }
  }

  allocate(bytes: number): bigint | undefined {
    return this.slabs.allocate(bytes)
  }

  free(buffer: bigint): void {
    this.slabs.free(buffer)
  }

  trim(): void {
    this.slabs.trim()
  }

  window(_scope: Scope, buffer: bigint, offset: number): bigint {
    return buffer + BigInt(offset)
  }

  write(data: ArrayBufferView, buffer: bigint, offset: number): void {
    // From pageable memory, the call returns once it has taken its own copy.
    this.cuda.call('cuMemcpyHtoDAsync_v2', buffer + BigInt(offset), data, data.byteLength, this.cuda.stream)
  }

  read(buffer: bigint, offset: number, data: ArrayBufferView): void {
    this.cuda.call('cuMemcpyDtoHAsync_v2', data, buffer + BigInt(offset), data.byteLength, this.cuda.stream)
    this.cuda.call('cuStreamSynchronize', this.cuda.stream)
  }

  send(data: ArrayBufferView, buffer: bigint, offset: number): Promise<void> | undefined {
    return this.pinnedFor(data)?.send(data, buffer + BigInt(offset))
  }

  fetch(buffer: bigint, offset: number, data: ArrayBufferView): Promise<void> | undefined {
    return this.pinnedFor(data)?.fetch(buffer + BigInt(offset), data)
  }

  async finish(): Promise<void> {
    this.cuda.call('cuStreamSynchronize', this.cuda.stream)
  }

  launch({ kernel, groups, args }: Launch, recorded = false): void {
    for (let at = 0; at < args.length; at++) encode(args[at], this.encoded, at * ARGUMENT_BYTES)
    this.config[0] = groups
    this.config[12] = Number(recorded && this.compiler.target.capability >= FIRST_CAPABILITY.toOverlap)
    this.cuda.call('cuLaunchKernelEx', this.config, kernel, this.pointers, null)
  }

  bundle(scope: Scope, launches: readonly Launch[]): Replay {
    const { cuda } = this
    cuda.call('cuStreamBeginCapture_v2', cuda.stream, CAPTURE_THREAD_LOCAL)
    for (const launch of launches) this.launch(launch, true)
    const graph = output((cell) => cuda.call('cuStreamEndCapture', cuda.stream, cell))
    scope.defer(() => cuda.attempt('cuGraphDestroy', graph))
    const executable = cuda.create('cuGraphInstantiateWithFlags', graph, 0)
    scope.defer(() => cuda.attempt('cuGraphExecDestroy', executable))
    return () => cuda.call('cuGraphLaunch', executable, cuda.stream)
  }

  private pinnedFor({ byteLength }: ArrayBufferView): PinnedTransfer | undefined {
    if (byteLength < LEAST_PINNED_BYTES) return undefined
    this.pinned ??= { opened: PinnedTransfer.open(this.cuda) }
    return this.pinned.opened
  }
}
