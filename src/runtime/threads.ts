import { Worker } from 'node:worker_threads'
import { builtFile } from './built.js'
import { restoreFlags } from './v8-flags.js'

/** Starts a thread on one of the workers that the build bundles, such as `runtime/worker`. */
export function startThread(name: string, workerData: unknown): Worker {
  restoreFlags()
  return new Worker(builtFile(`${name}.cjs`), { workerData, execArgv: [] })
}
