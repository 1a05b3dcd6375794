import { Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { inputFlags, requiredArgument, settingsFrom } from '../cli/flags.js'
import { textStream } from '../cli/streams.js'
import { printJson, printWarnings } from '../output/terminal.js'
import { printConverted } from '../output/written.js'
import { convertFile, ENDINGS } from '../workflows/convert.js'

export default class Convert extends KrylovCommand {
  static override summary = 'Rewrite a matrix or vector in another format, every bit kept.'
  static override usage = 'convert IN OUT [FLAGS]'
  static override examples = [
    'krylov convert A.mtx A.npz',
    'krylov convert system.mat A.mtx.gz --variable K,f --rhs-output b.npy',
    'krylov convert half.csv A.petsc --index-base 0 --symmetry symmetric',
  ]

  static override args = {
    in: requiredArgument('A file in any format that is read, or - for stdin.'),
    out: requiredArgument(
      `A file ending in ${ENDINGS.join(', ')}, perhaps with .gz; or - for Matrix Market on stdout.`,
    ),
  }

  static override flags = {
    'rhs-output': Flags.string({ helpValue: 'FILE', summary: 'Write the right-hand side that IN holds to this file.' }),
    json: jsonFlag,
    ...inputFlags,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { args, flags } = await this.parse(Convert)
    const files = { input: args.in, output: args.out, rhsOutput: flags['rhs-output'] }
    const stream = await textStream([files.output, files.rhsOutput], flags.json)
    const converted = await convertFile(files, settingsFrom(flags), { signal })
    printWarnings(converted)
    if (flags.json) printJson(converted)
    else printConverted(converted, stream)
    return 0
  }
}
