import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, type NativeFunction, output, outputText } from '../../runtime/native.js'
import type { Scope } from '../../runtime/scope.js'
import type { Device, Survey } from '../device.js'
import type { Replay } from '../handles.js'
import { ALIGNMENT, ARGUMENT_BYTES, type Driver, encode, type Launch } from './driver.js'
import { gpuDevice, unusableDevice } from './open.js'
import { GROUP_SIZE } from './source.js'

const LIBRARIES = ['libOpenCL.so.1', 'OpenCL.dll', '/System/Library/Frameworks/OpenCL.framework/OpenCL']

const SIGNATURES = {
  clGetPlatformIDs: 'int uint void* void*',
  clGetDeviceIDs: 'int uint64 uint64 uint void* void*',
  clGetDeviceInfo: 'int uint64 uint size_t void* void*',
  clCreateContext: 'uint64 void* uint void* void* void* void*',
  clCreateCommandQueue: 'uint64 uint64 uint64 uint64 void*',
  clCreateProgramWithSource: 'uint64 uint64 uint str* void* void*',
  clBuildProgram: 'int uint64 uint void* str void* void*',
  clGetProgramBuildInfo: 'int uint64 uint64 uint size_t void* void*',
  clCreateKernel: 'uint64 uint64 str void*',
  clSetKernelArg: 'int uint64 uint size_t void*',
  clEnqueueNDRangeKernel: 'int uint64 uint64 uint void* void* void* uint void* void*',
  clCreateBuffer: 'uint64 uint64 uint64 size_t void* void*',
  clCreateSubBuffer: 'uint64 uint64 uint64 uint void* void*',
  clReleaseMemObject: 'int uint64',
  clEnqueueWriteBuffer: 'int uint64 uint64 uint size_t size_t void* uint void* void*',
  clEnqueueReadBuffer: 'int uint64 uint64 uint size_t size_t void* uint void* void*',
  clFinish: 'int uint64',
}

type Api = Record<keyof typeof SIGNATURES, NativeFunction>

const DEVICE_TYPE_GPU = 4
const DEVICE_TYPE_ALL = 0xffffffff
const DEVICE_TYPE = 0x1000
const DEVICE_MAX_WORK_GROUP_SIZE = 0x1004
const DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010
/** In bits. */
const DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019
const DEVICE_GLOBAL_MEM_SIZE = 0x101f
const DEVICE_NAME = 0x102b
const DEVICE_DOUBLE_FP_CONFIG = 0x1032
const PROGRAM_BUILD_LOG = 0x1183
const MEM_READ_WRITE = 1
const BUFFER_CREATE_TYPE_REGION = 0x1220
const BLOCKING = 1
const GROUP = BigUint64Array.of(BigInt(GROUP_SIZE))
/** MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_HOST_MEMORY and INVALID_BUFFER_SIZE. */
const NO_ROOM = [-4, -6, -61]
/** OpenCL does not promise that a started work-group keeps running. This many looks take a GPU a good part of a second. */
const PATIENCE = 1 << 20
/** An AMD wavefront. */
const LOCKSTEP = 64

function listHandles(call: (capacity: number, handles: BigUint64Array, count: Uint32Array) => void): bigint[] {
  const [handles, count] = [new BigUint64Array(64), new Uint32Array(1)]
  call(handles.length, handles, count)
  return [...handles.subarray(0, count[0])]
}

function deviceNumber(api: Api, device: bigint, property: number): number {
  return Number(output((cell) => api.clGetDeviceInfo(device, property, 8, cell, null)))
}

function deviceText(api: Api, device: bigint, property: number): string {
  return outputText(1024, (buffer) => api.clGetDeviceInfo(device, property, 1024, buffer, null))
}

export function surveyOpenCl(): Survey {
  const remedy = "Install your GPU vendor's OpenCL driver and a loader, such as Debian's ocl-icd-libopencl1."
  const api = bindLibrary(LIBRARIES, SIGNATURES)
  if (!api) return { reason: 'The OpenCL loader (libOpenCL) was not found.', remedy }
  const handles = listHandles(api.clGetPlatformIDs).flatMap((platform) =>
    listHandles((...list) => api.clGetDeviceIDs(platform, DEVICE_TYPE_ALL, ...list)),
  )
  if (handles.length === 0) return { reason: 'OpenCL lists no device.', remedy }

  return handles.map((handle): Device => {
    const number = (property: number): number => deviceNumber(api, handle, property)
    const name = deviceText(api, handle, DEVICE_NAME)
    const kind = number(DEVICE_TYPE) & DEVICE_TYPE_GPU ? 'gpu' : 'cpu'
    const facts = { name, kind, memoryBytes: number(DEVICE_GLOBAL_MEM_SIZE) } as const
    const lacking = (what: string): Device =>
      unusableDevice(facts, { reason: `${name} lacks ${what}.`, remedy: 'Use another device, or --backend cpu.' })
    if (!number(DEVICE_DOUBLE_FP_CONFIG)) return lacking('double precision')
    if (number(DEVICE_MAX_WORK_GROUP_SIZE) < GROUP_SIZE) return lacking(`work-groups of ${GROUP_SIZE}`)
    return gpuDevice(facts, () => new OpenClDriver(api, handle, name, kind === 'gpu' ? PATIENCE : 0))
  })
}

class OpenClDriver implements Driver {
  readonly name = 'opencl'
  readonly lockstep = LOCKSTEP
  readonly alignment: number
  readonly largestBuffer: number
  private readonly context: bigint
  private readonly queue: bigint
  private readonly argument = Buffer.alloc(ARGUMENT_BYTES)
  private readonly encoded = new DataView(this.argument.buffer, this.argument.byteOffset)
  private readonly threads = new BigUint64Array(1)
  /** The arguments that each kernel still holds. Sweeps launch one kernel hundreds of times with nearly the same. */
  private readonly bound = new Map<bigint, Launch['args']>()

  constructor(
    private readonly api: Api,
    private readonly handle: bigint,
    readonly device: string,
    readonly patience: number,
  ) {
    this.alignment = Math.max(ALIGNMENT, deviceNumber(api, handle, DEVICE_MEM_BASE_ADDR_ALIGN) / 8)
    this.largestBuffer = deviceNumber(api, handle, DEVICE_MAX_MEM_ALLOC_SIZE)
    this.context = this.create('clCreateContext', null, 1, BigUint64Array.of(handle), null, null)
    this.queue = this.create('clCreateCommandQueue', this.context, handle, 0)
  }

  async compile(source: string): Promise<(name: string) => bigint> {
    const { api, handle } = this
    const program = this.create('clCreateProgramWithSource', this.context, 1, [source], null)
    if ((await api.clBuildProgram.later(program, 0, null, '-w', null, null)) !== 0) {
      const askForLog = (bytes: number, text: Buffer | null, needed: BigUint64Array | null) =>
        api.clGetProgramBuildInfo(program, handle, PROGRAM_BUILD_LOG, bytes, text, needed)
      const size = Number(output((cell) => askForLog(0, null, cell)))
      const log = outputText(size, (text) => askForLog(size, text, null))
      throw new KrylovError('backend-failed', `OpenCL could not compile for ${this.device}:\n${log}`)
    }
    return (name) => this.create('clCreateKernel', program, name)
  }

  allocate(bytes: number): bigint | undefined {
    const status = new Int32Array(1)
    const buffer = this.api.clCreateBuffer(this.context, MEM_READ_WRITE, bytes, null, status)
    if (NO_ROOM.includes(status[0])) return undefined
    this.check('clCreateBuffer', status[0])
    return BigInt(buffer)
  }

  free(buffer: bigint): void {
    this.bound.clear() // A later buffer may get the same handle.
    this.api.clReleaseMemObject(buffer)
  }

  window(scope: Scope, buffer: bigint, offset: number, bytes: number): bigint {
    const region = BigUint64Array.of(BigInt(offset), BigInt(bytes))
    const window = this.create('clCreateSubBuffer', buffer, MEM_READ_WRITE, BUFFER_CREATE_TYPE_REGION, region)
    scope.defer(() => this.free(window))
    return window
  }

  write(data: ArrayBufferView, buffer: bigint, offset: number): void {
    this.call('clEnqueueWriteBuffer', this.queue, buffer, BLOCKING, offset, data.byteLength, data, 0, null, null)
  }

  async finish(): Promise<void> {
    // Some drivers compile a kernel at its first launch, which is too long to hold the event loop for.
    this.check('clFinish', await this.api.clFinish.later(this.queue))
  }

  read(buffer: bigint, offset: number, data: ArrayBufferView): void {
    this.call('clEnqueueReadBuffer', this.queue, buffer, BLOCKING, offset, data.byteLength, data, 0, null, null)
  }

  launch({ kernel, groups, args }: Launch): void {
    const held = this.bound.get(kernel)
    this.bound.delete(kernel)
    args.forEach((argument, index) => {
      if (held?.[index] === argument) return
      this.call('clSetKernelArg', kernel, index, encode(argument, this.encoded, 0), this.argument)
    })
    this.bound.set(kernel, args)
    this.threads[0] = BigInt(groups * GROUP_SIZE)
    this.call('clEnqueueNDRangeKernel', this.queue, kernel, 1, null, this.threads, GROUP, 0, null, null)
  }

  bundle(_scope: Scope, launches: readonly Launch[]): Replay {
    return () => {
      for (const launch of launches) this.launch(launch)
    }
  }

  private call(name: keyof Api, ...args: Parameters<NativeFunction>): void {
    this.check(name, this.api[name](...args))
  }

  /** Calls a function that returns a handle and takes the place for its status last. */
  private create(name: keyof Api, ...args: Parameters<NativeFunction>): bigint {
    const status = new Int32Array(1)
    const handle = this.api[name](...args, status)
    this.check(name, status[0])
    return BigInt(handle)
  }

  private check(action: string, status: number | bigint): void {
    if (status === 0) return
    // Many drivers only take a buffer's memory at its first use.
    if (NO_ROOM.includes(Number(status))) throw new KrylovError('out-of-memory', `${this.device} ran out of memory.`)
    throw new KrylovError('backend-failed', `OpenCL failed on ${this.device} (${action}): error ${status}.`)
  }
}
