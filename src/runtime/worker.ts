// A thread of the pool. It never returns to its event loop: the pool ends it.
import { parentPort, workerData } from 'node:worker_threads'
import { WASM_PAGE_BYTES } from './bytes.js'
import { KernelTable } from './kernel-table.js'
import { Mailbox, type MailboxMemory } from './mailbox.js'

export interface WorkerSetup {
  readonly part: number
  readonly modules: readonly (readonly [name: string, module: WebAssembly.Module])[]
  readonly memory: WebAssembly.Memory
  readonly far?: SharedArrayBuffer
  readonly mailbox: MailboxMemory
}

const { part, modules, memory, far, mailbox: shared } = workerData as WorkerSetup
const getters = Object.fromEntries(modules.map(([name, module]) => [name, () => module]))
const mailbox = new Mailbox(shared, new KernelTable(getters, memory, far))

let pagesMapped = 0

/** Touches the next page that is wanted, and leaves its values as they are. */
function mapPage(): boolean {
  if (pagesMapped >= mailbox.pagesWanted) return false
  // This thread's `buffer` may predate another thread's growing the memory. Growing by nothing renews it.
  if (memory.buffer.byteLength <= WASM_PAGE_BYTES * pagesMapped) memory.grow(0)
  const words = new Int32Array(memory.buffer, WASM_PAGE_BYTES * pagesMapped++, WASM_PAGE_BYTES / 4)
  for (let at = 0; at < words.length; at += 1024) Atomics.or(words, at, 0)
  return true
}

parentPort?.postMessage('ready')
for (;;) {
  mailbox.awaitOpen(part, part === 1 ? mapPage : undefined)
  mailbox.tryRun(part)
}
