import { Args, Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { matrixArgument, optionFlags, settingsFrom, vectorFlags } from '../cli/flags.js'
import { invocation, reportFlag } from '../cli/pages.js'
import { mpiFlag, onEveryRank } from '../cli/ranks.js'
import { textStream } from '../cli/streams.js'
import type { LoadedMatrix } from '../inputs/matrix.js'
import { printReport } from '../output/summary.js'
import { printJson, printWarnings } from '../output/terminal.js'
import { Curve } from '../report/curve.js'
import { optimiseLater } from '../runtime/v8-flags.js'
import { solveOnRanks, type World } from '../workflows/solve/ranks.js'
import { type Listeners, solveFiles } from '../workflows/solve/run.js'
import { isWritten } from '../workflows/solve/saving.js'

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
    matrix: matrixArgument,
    rhs: Args.string({ ignoreStdin: true, description: 'A file with b. By default, the b in MATRIX, or A*ones.' }),
  }

  static override flags = {
    ...vectorFlags,
    output: Flags.string({
      char: 'o',
      helpValue: 'FILE',
      summary: 'Write x, as in .mtx, .npy, .txt or .csv; - is stdout.',
    }),
    history: Flags.string({ helpValue: 'FILE', summary: 'Write the residual of every step as CSV.' }),
    plot: Flags.boolean({ summary: 'Draw the residual in the terminal.' }),
    report: reportFlag,
    json: jsonFlag,
    ...optionFlags,
    mpi: mpiFlag,
  }

  protected execute(signal: AbortSignal): Promise<number> {
    return onEveryRank(this.argv, signal, (...context) => this.solve(...context))
  }

  private async solve(signal: AbortSignal, world?: World): Promise<number> {
    const { args, flags } = await this.parse(Solve)
    const { x0, output, history, json } = flags
    const settings = settingsFrom({ threads: world && String(world.cores), ...flags })
    const stream = await textStream([output, history, flags.report], json)

    const bar =
      process.stderr.isTTY && !world?.communicator.rank
        ? new (await import('../output/progress.js')).ProgressBar()
        : undefined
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
      onWork: bar?.onWork,
      onProgress(progress) {
        curve.add(progress)
        bar?.onProgress(progress)
      },
      onWrite: bar?.close,
    }
    optimiseLater()
    const solve = world ? solveOnRanks.bind(undefined, world) : solveFiles
    const report = await solve(files, settings, listeners).finally(bar?.close)
    // The first rank speaks for all.
    if (!report) return 0

    if (flags.report !== undefined) {
      const { writeSolvePage } = await import('../output/html/solve.js')
      await writeSolvePage(flags.report, { report, curve, loaded: solved }, invocation('solve', this.argv))
    }
    if (flags.plot) (await import('../output/chart.js')).printChart(curve, stream)
    printWarnings(report)
    if (json) printJson(report)
    else printReport(report, isWritten(report) ? output : undefined, stream)
    return report.converged ? 0 : 1
  }
}
