// The driver copies ordinary memory through a pinned buffer on one thread, at a fraction of what the bus can carry.
import { libc } from '../../runtime/libc.js'
import { addressOf, type NativeFunction } from '../../runtime/native.js'
import type { CudaContext } from './cuda-context.js'

/** As many as Node has threads for such calls. */
const LANES = 4
/** Pinning a megabyte takes as long as sending ten, and smaller chunks keep the threads waiting. */
const CHUNK_BYTES = 2 << 20
const EVENT_WITHOUT_TIMING = 2

interface Slot {
  readonly address: bigint
  /** Passed once the device has done with the slot. */
  readonly event: bigint
}

/** Carries large arrays to and from a device through pinned buffers, which several threads fill and empty. */
export class PinnedTransfer {
  /** Transfers take turns. */
  private idle: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly cuda: CudaContext,
    private readonly memcpy: NativeFunction,
    /** Each has two slots, for the device to work on one while the host works on the other. */
    private readonly lanes: readonly (readonly Slot[])[],
  ) {}

  /** Undefined if the system will not pin the memory. */
  static open(cuda: CudaContext): PinnedTransfer | undefined {
    const pinned = libc && cuda.allocate('cuMemAllocHost_v2', 2 * LANES * CHUNK_BYTES)
    if (!libc || !pinned) return undefined
    const slot = (index: number): Slot => ({
      address: pinned + BigInt(index * CHUNK_BYTES),
      event: cuda.create('cuEventCreate', EVENT_WITHOUT_TIMING),
    })
    const lanes = Array.from({ length: LANES }, (_, lane) => [slot(2 * lane), slot(2 * lane + 1)])
    return new PinnedTransfer(cuda, libc.memcpy, lanes)
  }

  send(data: ArrayBufferView, target: bigint): Promise<void> {
    const { cuda } = this
    return this.inChunks(data, async ({ address, event }, host, offset, bytes) => {
      await this.memcpy.later(address, host, bytes)
      cuda.call('cuMemcpyHtoDAsync_v2', target + offset, address, bytes, cuda.stream)
      cuda.call('cuEventRecord', event, cuda.stream)
    })
  }

  fetch(source: bigint, data: ArrayBufferView): Promise<void> {
    const { cuda } = this
    return this.inChunks(data, async ({ address }, host, offset, bytes) => {
      cuda.call('cuMemcpyDtoHAsync_v2', address, source + offset, bytes, cuda.stream)
      cuda.call('cuStreamSynchronize', cuda.stream)
      await this.memcpy.later(host, address, bytes)
    })
  }

  /** It settles only once every lane has, so that no thread is left copying when the caller moves on. */
  private inChunks(
    data: ArrayBufferView,
    carry: (slot: Slot, host: bigint, offset: bigint, bytes: number) => Promise<void>,
  ): Promise<void> {
    const chunk = Math.min(CHUNK_BYTES, Math.ceil(data.byteLength / LANES))
    let next = 0
    const work = async (slots: readonly Slot[]): Promise<void> => {
      for (let turn = 0; next < data.byteLength; turn++) {
        const [offset, bytes, slot] = [next, Math.min(chunk, data.byteLength - next), slots[turn % slots.length]]
        next += bytes
        this.cuda.call('cuEventSynchronize', slot.event)
        await carry(slot, addressOf(Buffer.from(data.buffer, data.byteOffset + offset, bytes)), BigInt(offset), bytes)
      }
    }
    const ended = this.idle.then(() => Promise.allSettled(this.lanes.map(work)))
    this.idle = ended
    return ended.then((lanes) => {
      for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason
    })
  }
}
