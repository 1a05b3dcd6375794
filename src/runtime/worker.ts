// A thread of the pool. It never returns to its event loop: the pool ends it.
import { parentPort, workerData } from 'node:worker_threads'
import { instantiateKernels, Mailbox, type MailboxMemory } from './mailbox.js'

export interface WorkerSetup {
  readonly part: number
  readonly modules: Record<string, WebAssembly.Module>
  readonly memory: WebAssembly.Memory
  readonly mailbox: MailboxMemory
}

const { part, modules, memory, mailbox: shared } = workerData as WorkerSetup
const mailbox = new Mailbox(shared, [...instantiateKernels(modules, memory).values()])

parentPort?.postMessage('ready')
for (;;) {
  mailbox.awaitOpen(part)
  mailbox.tryRun(part)
}
