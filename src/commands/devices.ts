import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { printDevices } from '../output/devices.js'
import { printJson } from '../output/terminal.js'
import { listDevices } from '../workflows/devices.js'

export default class Devices extends KrylovCommand {
  static override summary = 'List each backend and device, and what keeps any from being used.'
  static override flags = { json: jsonFlag }

  protected async execute(): Promise<number> {
    const { flags } = await this.parse(Devices)
    const list = await listDevices()
    if (flags.json) printJson(list)
    else printDevices(list)
    return 0
  }
}
