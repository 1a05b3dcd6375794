import { cpus } from 'node:os'
import { machineMemory } from '../../sparse/assembly/memory.js'
import type { Device } from '../device.js'
import { CpuBackend } from './backend.js'
import { CAPACITY } from './heap.js'
import { Machine } from './machine.js'

export function surveyCpu(): readonly Device[] {
  const name = cpus()[0]?.model.trim() || process.arch
  const open = (threads: number): CpuBackend => new CpuBackend(name, threads)
  const sizes = { memoryBytes: machineMemory(), capacity: CAPACITY }
  return [{ name, kind: 'cpu', ...sizes, doubles: true, blocks: true, standBy: Machine.standBy, open }]
}
