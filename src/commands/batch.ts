import { Flags } from '@oclif/core'
import { jsonFlag, KrylovCommand } from '../cli/command.js'
import { optionFlags, requiredArgument } from '../cli/flags.js'
import { invocation, reportFlag } from '../cli/pages.js'
import { textStream } from '../cli/streams.js'
import { printBatch, printJobs, printJobWarnings, progressOn } from '../output/batch.js'
import { printJson } from '../output/terminal.js'
import { VERSIONS } from '../report/schema.js'
import { KrylovError } from '../runtime/errors.js'
import { parseShard, partOf, WHOLE } from '../workflows/batch/folder.js'
import { describeJob, listJobs } from '../workflows/batch/jobs.js'
import { runBatch } from '../workflows/batch/run.js'

const MOST_PROCESSES = 256
const helpGroup = 'JOB'

export default class Batch extends KrylovCommand {
  static override summary = 'Run the jobs of a YAML or JSON file, or one job for each matrix.'
  static override usage = 'batch FILE... [FLAGS]'
  static override description =
    "The flags of solve override a job file's defaults, and its options take comma lists. Exits 0 if every job converged, and 1 if not."

  static override examples = [
    'krylov batch matrices/jobs.yaml --report results/report.html',
    "krylov batch runs/*.mtx --rhs '{dir}/{stem}.txt' --precond jacobi,ilu0",
    'krylov batch jobs.yaml --resume --shard $SLURM_ARRAY_TASK_ID/16',
  ]

  static override strict = false
  static override args = {
    file: requiredArgument('A .yaml, .yml or .json file of jobs, or a matrix.'),
  }

  static override flags = {
    out: Flags.string({
      helpValue: 'DIR',
      default: 'results',
      summary: 'The folder for results.jsonl, results.csv and outputs.',
    }),
    resume: Flags.boolean({ summary: 'Keep the results there, and run only the jobs that are missing or changed.' }),
    jobs: Flags.integer({
      helpValue: 'N',
      default: 1,
      min: 1,
      max: MOST_PROCESSES,
      summary: 'How many jobs run at once.',
    }),
    shard: Flags.string({ helpValue: 'I/N', summary: 'Run only part I of N, from 1. The parts may share --out.' }),
    'dry-run': Flags.boolean({ summary: 'Check and list the jobs, and run none.' }),
    report: reportFlag,
    json: jsonFlag,
    rhs: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'b. It may use {dir}, {stem} and {1}, as may --x0.' }),
    'rhs-expr': Flags.string({ helpGroup, helpValue: 'EXPR', summary: 'b from an expression in k and n.' }),
    x0: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'Where to start. [default: zero]' }),
    output: Flags.string({
      helpGroup,
      char: 'o',
      helpValue: 'FILE',
      summary: 'Write x inside --out. It may also use {id}.',
    }),
    history: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'Likewise, the residual of every step as CSV.' }),
    ...optionFlags,
  }

  protected async execute(signal: AbortSignal): Promise<number> {
    const { argv, flags } = await this.parse(Batch)
    const { out, resume, report, json } = flags
    const sources = argv as string[]
    if (out === '') throw new KrylovError('bad-option', '--out needs the name of a folder.')
    const stream = await textStream([report], json)
    const shard = flags.shard === undefined ? WHOLE : parseShard(flags.shard)
    const jobs = await listJobs(sources, flags, out, signal)

    if (flags['dry-run']) {
      const own = partOf(jobs, shard)
      const listed = own.map((job) => ({ id: job.id, ...describeJob(job), missing: job.missing }))
      if (json) printJson({ ...VERSIONS, jobs: listed })
      else printJobs(own)
      return 0
    }

    const page = report === undefined ? undefined : new (await import('../output/html/batch.js')).BatchPage()
    const bar = process.stderr.isTTY ? new (await import('../output/progress.js')).ProgressBar() : undefined
    const listeners = { signal, ...(bar && progressOn(bar)), onReview: page?.add }
    const options = { out, shard, resume, processes: flags.jobs, report }
    const summary = await runBatch(jobs, options, listeners).finally(bar?.close)
    if (report !== undefined) await page?.write(report, sources, jobs.length, invocation('batch', this.argv))

    printJobWarnings(summary)
    if (json) printJson(summary)
    else printBatch(summary, report, stream)
    return summary.converged === summary.jobs ? 0 : 1
  }
}
