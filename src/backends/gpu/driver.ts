import type { Scope } from '../../runtime/scope.js'
import type { Device } from '../device.js'
import type { Replay } from '../handles.js'

/** A kernel's parameter: a buffer (null for none), an `int`, or the bytes of anything else. */
export type Argument = bigint | null | number | ArrayBufferView

export interface Launch {
  readonly kernel: bigint
  readonly groups: number
  readonly args: readonly Argument[]
}

export type DeviceFacts = Required<Pick<Device, 'name' | 'kind' | 'memoryBytes'>>

/** One device under CUDA or OpenCL, with one in-order queue. Buffers and kernels are the API's own handles. */
export interface Driver {
  readonly name: 'cuda' | 'opencl'
  readonly device: string
  /**
   * How often a thread may look in vain for another work-group's result. It is `ENDLESS` where a started group is sure to keep
   * running while others wait for it, and 0 where no thread should wait.
   */
  readonly patience: number
  /** The most threads that may run in step, so that none of them can wait for another. */
  readonly lockstep: number
  /** The bytes of which a window's offset is a multiple. */
  readonly alignment: number
  /** The most bytes that one buffer is sure to be allowed. Under OpenCL, that may be a quarter of the memory. */
  readonly largestBuffer: number

  /** Resolves to a way of finding the source's kernels by name. */
  compile(source: string): Promise<(name: string) => bigint>
  /** Undefined if the device has no room. */
  allocate(bytes: number): bigint | undefined
  free(buffer: bigint): void
  /** Gives back what `free` has kept for reuse. */
  trim?(): void
  /** Part of a buffer as a buffer. */
  window(scope: Scope, buffer: bigint, offset: number, bytes: number): bigint
  /** `data` may be changed as soon as this returns. */
  write(data: ArrayBufferView, buffer: bigint, offset: number): void
  read(buffer: bigint, offset: number, data: ArrayBufferView): void
  /** Quicker ways to `write` and `read`, which give undefined for an array that they would not be quicker with. */
  send?(data: ArrayBufferView, buffer: bigint, offset: number): Promise<void> | undefined
  fetch?(buffer: bigint, offset: number, data: ArrayBufferView): Promise<void> | undefined
  /** Resolves when all that has been enqueued is done. */
  finish(): Promise<void>
  /** A kernel that was `recorded` looks at the stop flag before it touches any other memory. */
  launch(launch: Launch, recorded?: boolean): void
  /** The quickest way to make the same launches again and again. */
  bundle(scope: Scope, launches: readonly Launch[]): Replay
}

export const ENDLESS = 2 ** 31 - 1

/** The bytes that buffers and windows are aligned to, unless the device asks for more. */
export const ALIGNMENT = 1024

/** More than any argument takes. */
export const ARGUMENT_BYTES = 512

/** A `double` parameter. */
export function double(value: number): Float64Array {
  return Float64Array.of(value)
}

/** Puts an argument's bytes into `target`, and returns how many they are. */
export function encode(argument: Argument, target: DataView, offset: number): number {
  if (typeof argument === 'number') {
    target.setInt32(offset, argument, true)
    return 4
  }
  if (argument === null || typeof argument === 'bigint') {
    target.setBigUint64(offset, argument ?? 0n, true)
    return 8
  }
  const bytes = new Uint8Array(argument.buffer, argument.byteOffset, argument.byteLength)
  new Uint8Array(target.buffer).set(bytes, target.byteOffset + offset)
  return bytes.length
}
