import { Args, Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { optionFlags, settingsFrom } from '../cli/flags.js'
import { printReport, printWarnings } from '../output/summary.js'
import { KrylovError } from '../runtime/errors.js'
import { solveFiles } from '../workflows/files.js'

export default class Solve extends KrylovCommand {
  static override summary = 'Solve Ax = b and report the true residual.'
  static override usage = 'solve MATRIX [RHS] [FLAGS]'
  static override description =
    'Exits 0 if the residual meets the tolerance, 1 if not, 2 on bad input, and 3 if the machine lacks something.'

  static override examples = [
    'krylov solve A.mtx b.txt -o x.mtx',
    'krylov solve A.mtx.gz --rhs-expr "sin(pi k / n)" --solver gmres',
    'krylov solve poisson3d:128 --backend cuda --json',
  ]

  static override args = {
    matrix: Args.string({
      required: true,
      ignoreStdin: true,
      description: 'A file, - for stdin, or a generated problem such as poisson3d:64.',
    }),
    rhs: Args.string({ ignoreStdin: true, description: 'A file with b. By default, the b in MATRIX, or A*ones.' }),
  }

  static override flags = {
    'rhs-expr': Flags.string({ helpValue: 'EXPR', summary: 'b from an expression in k (the row, from 1) and n.' }),
    x0: Flags.string({ helpValue: 'FILE', summary: 'Where to start. [default: zero]' }),
    output: Flags.string({
      char: 'o',
      helpValue: 'FILE',
      summary: 'Write x as .mtx, .npy, .txt or .csv; - is stdout.',
    }),
    history: Flags.string({ helpValue: 'FILE', summary: 'Write the residual of every step as CSV.' }),
    json: jsonFlag,
    ...optionFlags,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { args, flags } = await this.parse(Solve)
    const { x0, output, history, json } = flags
    const settings = settingsFrom(flags)
    const stdoutTaken = output === '-' || history === '-'
    if (json && stdoutTaken) throw new KrylovError('bad-option', '--json needs stdout, so no file can be written to -.')

    const bar = process.stderr.isTTY ? new (await import('../output/progress.js')).ProgressBar() : undefined
    const files = { ...args, rhsExpr: flags['rhs-expr'], x0, output, history }
    const listeners = { signal, onRead: bar?.onRead, onSetup: bar?.onSetup, onProgress: bar?.onProgress }
    const report = await solveFiles(files, settings, { ...listeners, onWrite: bar?.close }).finally(bar?.close)

    printWarnings(report)
    if (json) this.printJson(report)
    else printReport(report, output, stdoutTaken ? process.stderr : process.stdout)
    return report.converged ? 0 : 1
  }
}
