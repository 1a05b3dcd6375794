import chalk from 'chalk'
import { formatBytes } from '../runtime/units.js'
import type { DeviceList } from '../workflows/devices.js'
import { printRow } from './terminal.js'

export function printDevices({ devices }: DeviceList): void {
  for (const { backend, index, usable, name, kind, memoryBytes, reason, remedy } of devices) {
    const facts = memoryBytes ? `${kind}, ${formatBytes(memoryBytes)}` : kind
    const text = usable ? `${name} (${facts})` : `Not usable. ${reason} ${remedy}`
    printRow(process.stdout, `${backend} ${index ?? ''}`, text, usable ? chalk.green : chalk.dim)
  }
}
