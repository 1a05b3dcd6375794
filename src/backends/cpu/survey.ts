import { cpus, totalmem } from 'node:os'
import type { Survey } from '../device.js'
import { CpuBackend } from './backend.js'

export function surveyCpu(): Survey {
  const name = cpus()[0]?.model.trim() || process.arch
  return [{ name, kind: 'cpu', memoryBytes: totalmem(), open: (threads) => new CpuBackend(name, threads) }]
}
