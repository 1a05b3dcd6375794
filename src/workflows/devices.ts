import { BACKEND_NAMES, survey } from '../backends/index.js'
import { VERSIONS, type Versions } from '../report/schema.js'

/** A device or, with no `index`, a backend that has none. `reason` and `remedy` are there when it is not usable. */
export interface DeviceEntry {
  readonly backend: string
  readonly usable: boolean
  readonly index?: number
  readonly name?: string
  readonly kind?: 'cpu' | 'gpu'
  readonly memoryBytes?: number
  readonly reason?: string
  readonly remedy?: string
}

export interface DeviceList extends Versions {
  readonly devices: readonly DeviceEntry[]
}

export async function listDevices(): Promise<DeviceList> {
  const devices: DeviceEntry[] = []
  for (const backend of BACKEND_NAMES) {
    const found = await survey(backend)
    if ('reason' in found) {
      devices.push({ backend, usable: false, ...found })
      continue
    }
    for (const [index, { name, kind, memoryBytes, obstacle }] of found.entries()) {
      devices.push({ backend, usable: !obstacle, index, name, kind, memoryBytes, ...obstacle })
    }
  }
  return { ...VERSIONS, devices }
}
