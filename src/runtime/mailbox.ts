// The shared memory through which the main thread hands one kernel call, cut into parts, to its workers.
import { availableCores } from './cgroup.js'
import type { KernelTable } from './kernel-table.js'

const MAX_ARGUMENTS = 24
/** Int32s to a cache line: each flag has its own, or spinning on one would slow the others. */
const LINE = 16
/**
 * How often a thread polls before it sleeps. With `many` threads, parts end far apart and waking them is slow, so they
 * poll for longer if each has a core. Otherwise polling would take the core from the thread that is awaited, or from
 * V8's compiler.
 */
const SPINS = { usual: 2000, amongMany: 30_000, many: 4 }

const UNFINISHED = 0
const FAILED = 1
const PAGES_WANTED = 2
const TAKEN = 0
const OPEN = 1
/** In each line: whether its thread sleeps, and so must be woken. */
const ASLEEP = 3

export interface MailboxMemory {
  /** Line 0 holds UNFINISHED, FAILED and PAGES_WANTED; line p says whether part p is OPEN. */
  readonly flags: Int32Array
  /** The kernel's number, the count of its arguments, the arguments, then the parts' bounds. */
  readonly call: Float64Array
  /** How often a thread looks for its turn before it sleeps. */
  readonly spins: number
}

export function mailboxMemory(threads: number): MailboxMemory {
  return {
    flags: new Int32Array(new SharedArrayBuffer(4 * LINE * threads)),
    call: new Float64Array(new SharedArrayBuffer(8 * (3 + MAX_ARGUMENTS + threads))),
    spins: threads >= SPINS.many && threads <= availableCores() ? SPINS.amongMany : SPINS.usual,
  }
}

export class Mailbox {
  private readonly flags: Int32Array
  private readonly call: Float64Array
  private readonly spins: number

  constructor(
    memory: MailboxMemory,
    private readonly kernels: KernelTable,
  ) {
    this.flags = memory.flags
    this.call = memory.call
    this.spins = memory.spins
  }

  /** Opens every part but 0, which is the caller's. */
  post(kernel: number, bounds: readonly number[], args: readonly number[]): void {
    const parts = bounds.length - 1
    this.call[0] = kernel
    this.call[1] = args.length
    this.call.set(args, 2)
    this.call.set(bounds, 2 + args.length)
    Atomics.store(this.flags, UNFINISHED, parts - 1)
    for (let part = 1; part < parts; part++) {
      Atomics.store(this.flags, part * LINE, OPEN)
      this.wake(part * LINE)
    }
  }

  /** Runs a part unless another thread has taken it. */
  tryRun(part: number): void {
    const { flags, call } = this
    if (Atomics.compareExchange(flags, part * LINE, OPEN, TAKEN) !== OPEN) return
    const bounds = 2 + call[1]
    const args: number[] = []
    for (let index = 2; index < bounds; index++) args.push(call[index])
    try {
      this.kernels.at(call[0])(part, call[bounds + part], call[bounds + part + 1], ...args)
    } catch {
      Atomics.store(flags, FAILED, 1)
    }
    if (Atomics.sub(flags, UNFINISHED, 1) === 1) this.wake(UNFINISHED)
  }

  /** How much of the memory the first worker is to have mapped, in WebAssembly's pages. */
  get pagesWanted(): number {
    return Atomics.load(this.flags, PAGES_WANTED)
  }

  set pagesWanted(pages: number) {
    Atomics.store(this.flags, PAGES_WANTED, pages)
    this.wake(LINE)
  }

  /** Waits until a part is open. Before it sleeps, it calls `whileIdle` for as long as that returns true. */
  awaitOpen(part: number, whileIdle?: () => boolean): void {
    this.waitFor(part * LINE, OPEN, whileIdle)
  }

  awaitFinished(): void {
    this.waitFor(UNFINISHED, 0)
    if (Atomics.exchange(this.flags, FAILED, 0)) throw new Error('A CPU kernel trapped.')
  }

  private waitFor(index: number, wanted: number, whileIdle?: () => boolean): void {
    for (let spins = 0; ; spins++) {
      const seen = Atomics.load(this.flags, index)
      if (seen === wanted) return
      if (spins < this.spins || whileIdle?.()) continue
      Atomics.store(this.flags, index + ASLEEP, 1)
      Atomics.wait(this.flags, index, seen)
      Atomics.store(this.flags, index + ASLEEP, 0)
    }
  }

  /** Notifies only a thread that sleeps, since `notify` takes a lock that the whole process shares. */
  private wake(index: number): void {
    if (Atomics.load(this.flags, index + ASLEEP)) Atomics.notify(this.flags, index)
  }
}
