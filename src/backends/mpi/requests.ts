// Every call that involves another rank is started and then polled, so that a rank which waits can hear of a failure.
import type { Mpi } from './library.js'
import { yieldCore } from './system-calls.js'

/** A wait spins until the first time, yields the core between polls until the second, and after that sleeps between them. */
const PATIENCE_MS = { spinning: 0.02, yielding: 20 }
const NAP_MS = 0.2

const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4))

/** Room for an MPI_Status, which nothing reads. */
export const STATUS = new Uint8Array(64)

export interface Request {
  /** Room for an MPI_Request. */
  readonly cell: Uint8Array
  /** MPI works on these until the request is complete, so they must not be collected. */
  readonly buffers: readonly ArrayBufferView[]
}

export class Requests {
  private readonly pending = new Set<Request>()
  /** Making a buffer that native code can see takes longer than an all-reduce. */
  private readonly spareCells: Uint8Array[] = []
  private readonly done = new Int32Array(1)

  /** `whileWaiting` may throw, which leaves the request pending for good. */
  constructor(
    private readonly mpi: Mpi,
    private readonly whileWaiting: () => void = () => {},
  ) {}

  start(buffers: readonly ArrayBufferView[], call: (cell: Uint8Array) => void): Request {
    const request = { cell: this.spareCells.pop() ?? new Uint8Array(8), buffers }
    this.pending.add(request)
    call(request.cell)
    return request
  }

  wait(request: Request): void {
    const started = performance.now()
    while (!this.test(request)) {
      const waited = performance.now() - started
      if (waited < PATIENCE_MS.spinning) continue
      if (waited < PATIENCE_MS.yielding) {
        yieldCore()
      } else {
        this.whileWaiting()
        Atomics.wait(NEVER_NOTIFIED, 0, 0, NAP_MS)
      }
    }
    this.pending.delete(request)
    this.spareCells.push(request.cell)
  }

  /** Whether it is complete. Asking also moves all messages along. */
  test({ cell }: Request): boolean {
    this.mpi.MPI_Test(cell, this.done, STATUS)
    return this.done[0] !== 0
  }
}
