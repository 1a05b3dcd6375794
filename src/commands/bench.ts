import { Args, Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { optionFlags, vectorFlags } from '../cli/flags.js'
import { invocation, reportFlag } from '../cli/pages.js'
import { textStream } from '../cli/streams.js'
import type { Given } from '../options/command-line.js'
import { printRaces } from '../output/bench.js'
import { writeBenchPage } from '../output/html/bench.js'
import { writeKernelPage } from '../output/html/kernels.js'
import { printKernels } from '../output/kernels.js'
import { methodLabel } from '../output/labels.js'
import { ProgressBar } from '../output/progress.js'
import { printJson } from '../output/terminal.js'
import { csvLines } from '../report/csv.js'
import { VERSIONS } from '../report/schema.js'
import { KrylovError } from '../runtime/errors.js'
import { readLists } from '../workflows/bench/entries.js'
import { checkKernelFlags, KERNEL_COLUMNS, kernelRows, timeKernels } from '../workflows/bench/kernels.js'
import { type BenchRequest, checkBench, runBench } from '../workflows/bench/run.js'
import { BENCH_COLUMNS } from '../workflows/bench/standings.js'
import { writeDocument } from '../workflows/outputs.js'

const MOST_REPEATS = 1000
/** It has blocks, and is larger than a cache. */
const KERNEL_MATRIX = 'elasticity3d:36'

export default class Bench extends KrylovCommand {
  static override summary = 'Race methods and backends on a matrix, and print the command of the fastest.'
  static override usage = 'bench MATRIX... [FLAGS]'
  static override description =
    'Method and hardware flags take comma lists. Without them, whatever suits the matrix races on the CPU and each GPU. ' +
    'Exits 0 if some entry converged on every matrix, and 1 if not.'

  static override examples = [
    'krylov bench A.mtx --rhs b.txt --report race.html',
    'krylov bench poisson3d:64 --precond jacobi,ic0 --backend cpu,cuda',
    'krylov bench --kernels --precision double,single',
  ]

  static override strict = false
  static override args = {
    matrix: Args.string({
      ignoreStdin: true,
      description: `A file, or a generated problem such as poisson3d:64. With --kernels, ${KERNEL_MATRIX} by default.`,
    }),
  }

  static override flags = {
    rhs: Flags.string({ helpValue: 'FILE', summary: 'A file with b. By default, the b in MATRIX, or A*ones.' }),
    ...vectorFlags,
    repeat: Flags.integer({
      helpValue: 'N',
      default: 3,
      min: 1,
      max: MOST_REPEATS,
      summary: 'Timed runs of each entry, after a warm-up.',
    }),
    kernels: Flags.boolean({ summary: 'Time single kernels instead, in GB/s and as a share of a copy.' }),
    csv: Flags.string({ helpValue: '[FILE]', summary: 'Write the table as CSV, to stdout if no file is named.' }),
    report: reportFlag,
    json: jsonFlag,
    ...optionFlags,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { argv, flags } = await this.parse(Bench, withCsvTarget(this.argv))
    const { rhs, x0, repeat, csv, report, json } = flags
    if (argv.length === 0 && !flags.kernels) {
      throw new KrylovError('bad-option', 'Name a matrix: a file, or a generated problem such as poisson3d:64.')
    }
    const sources = argv.length > 0 ? (argv as string[]) : [KERNEL_MATRIX]
    const stream = await textStream([csv, report], json)
    const request = { names: { rhs, rhsExpr: flags['rhs-expr'], x0 }, lists: readLists(flags), repeat }
    if (flags.kernels) checkKernelFlags(request)
    await checkBench(sources, request, { csv, report })

    const bar = process.stderr.isTTY ? new ProgressBar() : undefined
    const run = { sources, request, signal, bar, stream: json ? undefined : stream }
    const { results, interrupted = false, table, writePage, exit } = await (flags.kernels ? kernels(run) : races(run))

    if (csv !== undefined) await writeDocument(csv, table)
    if (report !== undefined) await writePage(report, invocation('bench', this.argv))
    if (json) printJson({ ...VERSIONS, repeat, interrupted, results })
    return exit
  }
}

interface Run {
  readonly sources: readonly string[]
  readonly request: BenchRequest
  readonly signal: AbortSignal
  readonly bar?: ProgressBar
  /** Where the table for people goes, if anywhere. */
  readonly stream?: NodeJS.WriteStream
}

interface BenchOutput {
  readonly results: readonly unknown[]
  readonly interrupted?: boolean
  /** The lines of the CSV. */
  readonly table: Iterable<string>
  writePage(path: string, command: string): Promise<void>
  readonly exit: number
}

async function races({ sources, request, signal, bar, stream }: Run): Promise<BenchOutput> {
  const onRun = (options: Given, round: number, share: number): void =>
    bar?.show(round === 0 ? 'warm-up' : 'timing ', share, `${methodLabel(options, [])} on ${options.backend}`)
  const all = await runBench(sources, request, { signal, onRead: bar?.onRead, onRun }).finally(bar?.close)
  if (stream) printRaces(all, stream)
  const results = all.flatMap(({ standings }) => standings.map(({ result }) => result))
  const won = all.every(({ standings }) => standings[0].result.converged)
  return {
    results,
    interrupted: results.some(({ bench }) => bench.interrupted),
    table: csvLines(BENCH_COLUMNS, results),
    writePage: (path, command) => writeBenchPage(path, all, command),
    exit: all.some(({ picture }) => !picture) ? 2 : won ? 0 : 1,
  }
}

async function kernels({ sources, request, signal, bar, stream }: Run): Promise<BenchOutput> {
  const onKernel = (name: string, share: number): void => bar?.show('timing ', share, name)
  const sheets = await timeKernels(sources, request, { signal, onRead: bar?.onRead, onKernel }).finally(bar?.close)
  if (stream) printKernels(sheets, stream)
  return {
    results: sheets,
    table: csvLines(KERNEL_COLUMNS, kernelRows(sheets)),
    writePage: (path, command) => writeKernelPage(path, sheets, command),
    exit: sheets.some((sheet) => sheet.kernels.some(({ seconds }) => seconds)) ? 0 : 1,
  }
}

/** oclif has no flag whose value may be left out. */
function withCsvTarget(argv: readonly string[]): string[] {
  return argv.map((word, at) => (word === '--csv' && (argv[at + 1] ?? '--').startsWith('--') ? '--csv=-' : word))
}
