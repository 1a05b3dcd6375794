import { Args, Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { optionFlags, settingsFrom } from '../cli/flags.js'
import { invocation, reportFlag } from '../cli/pages.js'
import { printReport, printWarnings } from '../output/summary.js'
import { KrylovError } from '../runtime/errors.js'
import { Curve } from '../workflows/curve.js'
import { type Listeners, solveFiles } from '../workflows/files.js'
import type { LoadedMatrix } from '../workflows/inputs.js'

export default class Solve extends KrylovCommand {
  static override summary = 'Solve Ax = b and report the true residual.'
  static override usage = 'solve MATRIX [RHS] [FLAGS]'
  static override description =
    'Exits 0 if the residual meets the tolerance, 1 if not, 2 on bad input, and 3 if the machine lacks something.'

  static override examples = [
    'krylov solve A.mtx b.txt -o x.mtx',
    'krylov solve A.mtx.gz --rhs-expr "sin(pi k / n)" --solver gmres',
    'krylov solve A.mtx --plot --report solve.html',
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
    plot: Flags.boolean({ summary: 'Draw the residual in the terminal.' }),
    report: reportFlag,
    json: jsonFlag,
    ...optionFlags,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { args, flags } = await this.parse(Solve)
    const { x0, output, history, json } = flags
    const settings = settingsFrom(flags)
    const stdoutTaken = [output, history, flags.report].includes('-')
    if (json && stdoutTaken) throw new KrylovError('bad-option', '--json needs stdout, so no file can be written to -.')

    const bar = process.stderr.isTTY ? new (await import('../output/progress.js')).ProgressBar() : undefined
    const files = { ...args, rhsExpr: flags['rhs-expr'], x0, output, history, report: flags.report }
    const curve = new Curve()
    let solved!: LoadedMatrix
    const listeners: Listeners = {
      signal,
      onRead: bar?.onRead,
      onSetup(loaded) {
        solved = loaded
        bar?.onSetup()
      },
      onProgress(progress) {
        curve.add(progress)
        bar?.onProgress(progress)
      },
      onWrite: bar?.close,
    }
    const report = await solveFiles(files, settings, listeners).finally(bar?.close)

    if (flags.report !== undefined) {
      const { writeSolvePage } = await import('../output/html/solve.js')
      await writeSolvePage(flags.report, { report, curve, loaded: solved }, invocation('solve', this.argv))
    }
    const stream = json || stdoutTaken ? process.stderr : process.stdout
    if (flags.plot) (await import('../output/chart.js')).printChart(curve, stream)
    printWarnings(report)
    if (json) this.printJson(report)
    else printReport(report, output, stream)
    return report.converged ? 0 : 1
  }
}
