import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { inputFlags, matrixArgument, settingsFrom } from '../cli/flags.js'
import { printInfo } from '../output/info.js'
import { printJson } from '../output/terminal.js'
import { describeFile } from '../workflows/info.js'

export default class Info extends KrylovCommand {
  static override summary = 'Describe a matrix, draw its pattern, and say what solve would try.'
  static override usage = 'info MATRIX [FLAGS]'
  static override examples = ['krylov info A.mtx', 'krylov info elasticity3d:8 --json']

  static override args = {
    matrix: matrixArgument,
  }

  static override flags = { json: jsonFlag, ...inputFlags }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { args, flags } = await this.parse(Info)
    const info = await describeFile(args.matrix, settingsFrom(flags), { signal })
    if (flags.json) printJson(info)
    else printInfo(info)
    return 0
  }
}
