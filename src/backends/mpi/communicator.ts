import { deserialize, serialize } from 'node:v8'
import type { Communicator, Message } from '../../runtime/communicator.js'
import { type Halt, Pacer } from '../../runtime/pacer.js'
import type { Handle, Mpi } from './library.js'
import type { Request, Requests } from './requests.js'

/** A longer message goes in pieces: MPI counts in 32 bits, and a wait that is long is taken for an idle one. */
const PIECE_BYTES = 1 << 24
const HALTS: readonly Halt[] = ['interrupted', 'time-limit']

export class MpiCommunicator implements Communicator {
  readonly rank: number
  readonly size: number
  private pacer: AgreedPacer | undefined
  private buffers = [new Float64Array(0), new Float64Array(0)]

  constructor(
    private readonly mpi: Mpi,
    private readonly handle: Handle,
    private readonly requests: Requests,
  ) {
    ;[this.rank, this.size] = [mpi.MPI_Comm_rank, mpi.MPI_Comm_size].map((ask) => {
      const answer = new Int32Array(1)
      ask(handle, answer)
      return answer[0]
    })
  }

  get halted(): boolean {
    return this.pacer?.halt !== undefined
  }

  sum(values: Float64Array): Float64Array {
    return this.reduce(this.mpi.sum, values)
  }

  /** MPI does not say what its maximum makes of NaN, so that travels as a flag. */
  max(values: Float64Array): Float64Array {
    const flagged = Float64Array.from([
      ...values.map((value) => value || 0),
      ...values.map((value) => +Number.isNaN(value)),
    ])
    this.reduce(this.mpi.max, flagged)
    for (let at = 0; at < values.length; at++) values[at] = flagged[values.length + at] ? Number.NaN : flagged[at]
    return values
  }

  gather<Value>(value: Value): Value[] {
    const { byte, MPI_Iallgatherv } = this.mpi
    const own = serialize(value)
    const sizes = new Float64Array(this.size)
    sizes[this.rank] = own.length
    const counts = Int32Array.from(this.sum(sizes))
    const starts = new Int32Array(this.size + 1)
    for (let rank = 0; rank < this.size; rank++) starts[rank + 1] = starts[rank] + counts[rank]
    const all = Buffer.alloc(starts[this.size])
    this.complete([own, all, counts, starts], (cell) =>
      MPI_Iallgatherv(own, own.length, byte, all, counts, starts, byte, this.handle, cell),
    )
    return Array.from(counts, (_, rank) => deserialize(all.subarray(starts[rank], starts[rank + 1])))
  }

  swap(numbers: Float64Array): Float64Array {
    const { double, MPI_Ialltoall } = this.mpi
    const received = new Float64Array(this.size)
    this.complete([numbers, received], (cell) =>
      MPI_Ialltoall(numbers, 1, double, received, 1, double, this.handle, cell),
    )
    return received
  }

  transfer(sends: readonly Message[], receives: readonly Message[]): () => void {
    const { mpi, requests } = this
    const started = [...this.post(mpi.MPI_Irecv, receives), ...this.post(mpi.MPI_Isend, sends)]
    return () => {
      for (const request of started) requests.wait(request)
    }
  }

  leading(count: number): Communicator | undefined {
    const { mpi, rank } = this
    if (count >= this.size) return this
    // Splitting blocks, and would not hear of a rank that failed on its way here.
    this.sum(new Float64Array(0))
    const handle = mpi.newHandle((cell) => mpi.MPI_Comm_split(this.handle, Number(rank < count), rank, cell))
    return rank < count ? new MpiCommunicator(mpi, handle, this.requests) : undefined
  }

  pace(own: Pacer): Pacer {
    this.pacer = new AgreedPacer(own)
    return this.pacer
  }

  /** Every reduction also carries whether each rank wants to halt, so agreeing on that takes no call of its own. */
  private reduce(operator: Handle, values: Float64Array): Float64Array {
    const { mpi, pacer } = this
    const count = values.length + HALTS.length
    if (this.buffers[0].length < count) this.buffers = this.buffers.map(() => new Float64Array(count))
    const [given, reduced] = this.buffers
    const wish = pacer?.own.halt
    given.set(values)
    for (let at = 0; at < HALTS.length; at++) given[values.length + at] = Number(wish === HALTS[at])
    this.complete(this.buffers, (cell) =>
      mpi.MPI_Iallreduce(given, reduced, count, mpi.double, operator, this.handle, cell),
    )
    for (let at = 0; at < values.length; at++) values[at] = reduced[at]
    if (pacer) pacer.agreed ??= HALTS.find((_, at) => reduced[values.length + at] > 0)
    return values
  }

  private complete(buffers: readonly ArrayBufferView[], call: (cell: Uint8Array) => void): void {
    this.requests.wait(this.requests.start(buffers, call))
  }

  private post(call: Mpi['MPI_Isend'], messages: readonly Message[]): Request[] {
    const started: Request[] = []
    for (const { rank, data } of messages) {
      for (let at = 0; at < data.byteLength; at += PIECE_BYTES) {
        const piece = new Uint8Array(data.buffer, data.byteOffset + at, Math.min(PIECE_BYTES, data.byteLength - at))
        started.push(
          this.requests.start([piece], (cell) => call(piece, piece.length, this.mpi.byte, rank, 0, this.handle, cell)),
        )
      }
    }
    return started
  }
}

/** Its checkpoints never throw: ranks pass different numbers of them, so they would stop at different calls. */
class AgreedPacer extends Pacer {
  agreed: Halt | undefined

  constructor(private readonly local: Pacer) {
    super()
  }

  override get own(): Pacer {
    return this.local
  }

  override get halt(): Halt | undefined {
    return this.agreed
  }

  override checkpoint(): Promise<void> {
    return this.breathe()
  }
}
