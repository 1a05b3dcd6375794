import { Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { requiredArgument } from '../cli/flags.js'
import { textStream } from '../cli/streams.js'
import { SPEC_NAMES } from '../gallery/index.js'
import { printJson } from '../output/terminal.js'
import { printGenerated } from '../output/written.js'
import { generateFile } from '../workflows/generate.js'

export default class Generate extends KrylovCommand {
  static override summary = 'Write a generated matrix to a file.'
  static override examples = [
    'krylov generate poisson3d:64 poisson.mtx.gz',
    'krylov generate elasticity3d:20 cube.mtx --coordinates nodes.txt',
  ]

  static override args = {
    spec: requiredArgument(SPEC_NAMES.map((name) => `${name}:N`).join(', ')),
    out: requiredArgument('A file whose ending names the format, as for convert, or - for stdout.'),
  }

  static override flags = {
    coordinates: Flags.string({
      helpValue: 'FILE',
      summary: "Also write the nodes' positions, for solve's --coordinates.",
    }),
    json: jsonFlag,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { args, flags } = await this.parse(Generate)
    const files = { output: args.out, coordinates: flags.coordinates }
    const stream = await textStream(Object.values(files), flags.json)
    const generated = await generateFile(args.spec, files, signal)
    if (flags.json) printJson(generated)
    else printGenerated(generated, stream)
    return 0
  }
}
