// Preloaded with `node --import`: at exit, writes the process's peak resident bytes to file descriptor 3.
import { writeSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

// Workers inherit the preload, but their memory is already part of the process's figure.
if (isMainThread) process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS * 1024)))
