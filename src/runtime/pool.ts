import { once } from 'node:events'
import type { Worker } from 'node:worker_threads'
import { KernelTable, type Modules } from './kernel-table.js'
import { Mailbox, mailboxMemory } from './mailbox.js'
import { startThread } from './threads.js'
import type { WorkerSetup } from './worker.js'

/** A worker takes about 45 ms to start, so none is started for less shareable work than this. */
const START_AFTER_MS = 15

/** Cuts `count` things, from `first` on, into equal parts. */
export function evenBounds(count: number, parts: number, first = 0): number[] {
  return Array.from({ length: parts + 1 }, (_, part) => first + Math.floor((count * part) / parts))
}

/**
 * Runs WebAssembly kernels in parts on one shared memory. The caller fixes the parts, and so the result; the main
 * thread runs any part whose worker is late, asleep, dead or not yet started, which changes only the time.
 */
export class Pool {
  private readonly kernels: KernelTable
  private readonly numbers = new Map<string, number>()
  private readonly mailbox: Mailbox
  private readonly setup: Omit<WorkerSetup, 'part' | 'modules'>
  private readonly workers: Worker[] = []
  private sharedMs = 0

  /** Kernels can copy to and from a `far` buffer, which may be larger than any WebAssembly memory. */
  constructor(modules: Modules, memory: WebAssembly.Memory, threads: number, far?: SharedArrayBuffer) {
    this.kernels = new KernelTable({ ...modules }, memory, far)
    this.setup = { memory, far, mailbox: mailboxMemory(threads) }
    this.mailbox = new Mailbox(this.setup.mailbox, this.kernels)
  }

  /** Takes another compilation of one of the modules, for the main thread and the workers that are still to start. */
  replace(name: string, module: WebAssembly.Module): void {
    this.kernels.replace(name, module)
  }

  /** The number of a module's export, such as `f64.dot`. */
  find(name: string): number {
    const number = this.numbers.get(name) ?? this.kernels.numberOf(name)
    this.numbers.set(name, number)
    return number
  }

  /** Runs a kernel on the main thread alone. */
  runHere(kernel: number, begin: number, end: number, args: readonly number[]): unknown {
    return this.kernels.at(kernel)(0, begin, end, ...args)
  }

  /** Runs part p on `bounds[p]`…`bounds[p + 1]`, and returns when all have ended. */
  run(kernel: number, bounds: readonly number[], args: readonly number[]): void {
    const parts = bounds.length - 1
    if (parts === 1) {
      this.runHere(kernel, bounds[0], bounds[1], args)
      return
    }
    const started = performance.now()
    this.mailbox.post(kernel, bounds, args)
    try {
      this.runHere(kernel, bounds[0], bounds[1], args)
    } finally {
      // Even after a trap: a part that ended later would write to freed memory, and count as one of the next call's.
      for (let part = 1; part < parts; part++) this.mailbox.tryRun(part)
      this.mailbox.awaitFinished()
    }

    this.sharedMs += performance.now() - started
    if (this.sharedMs > START_AFTER_MS && this.workers.length < parts - 1) void this.startWorkers(parts)
  }

  /** Starts the workers that this many parts can use, and resolves when each is ready or has failed to start. */
  async startWorkers(parts: number): Promise<void> {
    const starting: Promise<unknown>[] = []
    while (this.workers.length < parts - 1) {
      const modules = Object.entries(this.kernels.modules).map(([name, get]) => [name, get()] as const)
      const workerData: WorkerSetup = { ...this.setup, modules, part: this.workers.length + 1 }
      const worker = startThread('runtime/worker', workerData)
      worker.on('error', () => {}) // The main thread takes over its parts.
      starting.push(once(worker, 'message').then(() => worker.unref()))
      this.workers.push(worker)
    }
    await Promise.allSettled(starting)
  }

  /** Has an idle worker map the memory's first pages, which spares the main thread the wait when it comes to them. */
  mapAhead(pages: number): void {
    if (this.workers.length > 0) this.mailbox.pagesWanted = pages
  }

  close(): void {
    for (const worker of this.workers.splice(0)) void worker.terminate()
  }
}
