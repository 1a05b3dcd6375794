// The process that runs jobs, one after another, for as long as its parent lives.
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { Worker } from 'node:worker_threads'
import type { Settings } from '../../options/schema.js'
import { failureOf } from '../../report/failure.js'
import { SolveCache } from '../solve/cache.js'
import { type SolveFiles, solveFilesIn } from '../solve/run.js'

export interface Order {
  readonly files: SolveFiles
  readonly settings: Settings
}

// Standard input is a pipe that the parent never writes to, so a read returns when the parent is gone, however it went.
// That is waited for on a thread of its own, as this one may be stuck in a kernel or a driver.
const LIFELINE = `require('node:fs').readSync(0, Buffer.alloc(1)); process.kill(process.pid, 'SIGKILL')`
new Worker(LIFELINE, { eval: true, execArgv: [] })

const cache = new SolveCache()
let interruption = new AbortController()
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interruption.abort())

process.on('message', async ({ files, settings }: Order) => {
  interruption = new AbortController()
  const { signal } = interruption
  for (const path of [files.output, files.history]) {
    // If the folder cannot be made, the solve's check of its outputs says so.
    if (path) await mkdir(dirname(path), { recursive: true }).catch(() => {})
  }
  process.send?.(await solveFilesIn(cache, files, settings, { signal }).catch(failureOf))
})
process.send?.('ready')
