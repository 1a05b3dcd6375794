// All the processes of a run, from MPI's start to its end.
import { readFile } from 'node:fs/promises'
import { availableParallelism, hostname } from 'node:os'
import { cgroupLimits } from '../../runtime/cgroup.js'
import type { Communicator } from '../../runtime/communicator.js'
import { KrylovError } from '../../runtime/errors.js'
import { MpiCommunicator } from './communicator.js'
import type { Launch } from './launcher.js'
import { type Handle, loadMpi, type Mpi } from './library.js'
import { Requests, STATUS } from './requests.js'
import { dieQuietlyWithin } from './system-calls.js'

const LISTEN_EVERY_MS = 100
const FINALIZE_SECONDS = 5
const NOTHING = new Uint8Array(1)

export class World {
  /** For the solve. Its calls throw once another rank has called `raiseAlarm`. */
  readonly communicator: Communicator
  /** For settling how the run ended, which must work whatever became of the calls above. */
  readonly control: Communicator
  /** This rank's index among those on this machine. */
  localRank = 0
  /** This rank's share of the cores that it may run on. */
  cores = 1

  private readonly alarm = new AbortController()
  private readonly controlHandle: Handle
  private readonly listening = setInterval(() => this.listen(), LISTEN_EVERY_MS).unref()

  private constructor(private readonly mpi: Mpi) {
    const requests = new Requests(mpi, () => {
      if (this.listen()) throw new Error('Another rank has failed.')
    })
    this.communicator = new MpiCommunicator(mpi, mpi.world, requests)
    this.controlHandle = mpi.newHandle((cell) => mpi.MPI_Comm_split(mpi.world, 0, 0, cell))
    this.control = new MpiCommunicator(mpi, this.controlHandle, new Requests(mpi))
  }

  static async join(launch: Launch): Promise<World> {
    const mpi = loadMpi(launch.flavours)
    // There are other threads, but only this one calls MPI.
    mpi.MPI_Init_thread(null, null, mpi.threadFunneled, new Int32Array(1))
    const world = new World(mpi)
    if (world.control.size === 1 && launch.size > 1) {
      world.leave(false)
      throw new KrylovError(
        'backend-unavailable',
        `${launch.size} processes were started, but ${mpi.file} finds only one. Start them with that library's own ` +
          'mpiexec or the --mpi of srun that suits it, or set KRYLOV_MPI_LIBRARY to the library of this launcher.',
      )
    }
    await world.shareMachine()
    return world
  }

  /** Aborted once another rank has failed, for work that is long and makes no call. */
  get abandoned(): AbortSignal {
    return this.alarm.signal
  }

  /** Tells every other rank to give up. */
  raiseAlarm(): void {
    const { rank: own, size } = this.control
    const others = Array.from({ length: size }, (_, rank) => ({ rank, data: NOTHING })).filter(
      ({ rank }) => rank !== own,
    )
    this.control.transfer(others, [])()
  }

  /**
   * Ends MPI. A failure leaves calls that nobody will answer, of which MPI may complain on stdout, or for which it may
   * wait. MPI_Abort would not, but a launcher then adds messages of its own and may drop ours.
   */
  leave(afterFailure: boolean): void {
    clearInterval(this.listening)
    if (afterFailure) dieQuietlyWithin(FINALIZE_SECONDS)
    this.mpi.MPI_Finalize()
  }

  /** Whether there has been an alarm. */
  private listen(): boolean {
    const arrived = new Int32Array(1)
    this.mpi.MPI_Iprobe(this.mpi.anySource, 0, this.controlHandle, arrived, STATUS)
    if (arrived[0]) this.alarm.abort()
    return this.abandoned.aborted
  }

  /**
   * Finds `localRank` and `cores`. A launcher may bind each rank to cores of its own, or leave several to share the
   * same. A cgroup's quota is shared by all ranks on the machine.
   */
  private async shareMachine(): Promise<void> {
    const status = await readFile('/proc/self/status', 'utf8').catch(() => '')
    const own = { host: hostname(), cores: /^Cpus_allowed:.*/m.exec(status)?.[0] }
    const all = this.control.gather(own)
    this.localRank = all.slice(0, this.control.rank).filter(({ host }) => host === own.host).length
    const neighbours = all.filter(({ host }) => host === own.host)
    const sharers = neighbours.filter(({ cores }) => cores === own.cores)
    const share = Math.min(availableParallelism() / sharers.length, cgroupLimits().cores / neighbours.length)
    this.cores = Math.max(1, Math.floor(share))
  }
}
