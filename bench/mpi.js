// Races krylov against PETSc on the same ranks of the same MPI, and weighs a rank's memory against that of a lone process.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

const USAGE = `usage: node bench/mpi.js [--spec poisson3d:128] [--method cg+jacobi,cg+ic0,gmres+ilu0] [--ranks 2] [--repeat 3]

PYTHON names a Python with petsc4py and SciPy, and MPIEXEC the launcher, with any flags, of the MPI that PETSc uses.`

const text = (fallback) => ({ type: 'string', default: fallback })
const { values: options } = parseArgs({
  options: {
    spec: text('poisson3d:128'),
    method: text('cg+jacobi,cg+ic0,gmres+ilu0'),
    ranks: text('2'),
    repeat: text('3'),
    help: { type: 'boolean' },
  },
})
const { PYTHON = 'python3', MPIEXEC = 'mpiexec' } = process.env
const LAUNCHER = [...MPIEXEC.split(' '), '-n', options.ranks]
const here = (path) => fileURLToPath(new URL(path, import.meta.url))

/** The report that a command prints. A time means nothing unless the system was solved. */
function reportOf([command, ...args]) {
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', PYTHONDONTWRITEBYTECODE: '1' }
  const report = JSON.parse(execFileSync(command, args, { env, encoding: 'utf8' }))
  if (!(Number.isFinite(report.relativeResidual) && report.relativeResidual <= 1e-8)) {
    throw new Error(`${args.join(' ')} left a residual of ${report.relativeResidual}`)
  }
  return report
}

/** With the peak memory of the largest process. A launcher passes on no descriptor, so a shell opens it. */
function krylov(launcher, method, ...flags) {
  const [solver, precond] = method.split('+')
  const folder = mkdtempSync(join(tmpdir(), 'krylov-'))
  const peaks = join(folder, 'peaks')
  const shell = ['sh', '-c', '"$@" 3>"$0.$$" && echo "$(cat "$0.$$")" >>"$0"', peaks]
  const node = [process.execPath, '--import', here('peak-memory.js'), here('../bin/run.js')]
  const solve = ['solve', options.spec, '--solver', solver, '--precond', precond, '--backend', 'cpu', '--threads', '1']
  try {
    const report = reportOf([...launcher, ...shell, ...node, ...solve, ...flags, '--json'])
    return { ...report, peakBytes: Math.max(...readFileSync(peaks, 'utf8').trim().split('\n').map(Number)) }
  } finally {
    rmSync(folder, { recursive: true })
  }
}

function median(values) {
  const sorted = values.toSorted((left, right) => left - right)
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2
}

/** The two take turns, so that a drift in clock speed or load falls on both alike. */
function race(method) {
  const rounds = Array.from({ length: Number(options.repeat) }, () => [
    reportOf([...LAUNCHER, PYTHON, here('peers/petsc_mpi.py'), options.spec, method]),
    krylov(LAUNCHER, method, '--mpi', 'on'),
  ])
  const both = (measure) => [0, 1].map((side) => median(rounds.map((round) => measure(round[side]))))
  const [theirs, ours] = rounds[0]
  const alone = krylov([], method, '--mpi', 'off')
  const [theirSeconds, ourSeconds] = both(({ seconds }) => seconds.setup + seconds.solve)
  const cells = [
    method,
    both(({ iterations }) => iterations).join(' / '),
    ...['setup', 'solve'].map((phase) =>
      both(({ seconds }) => seconds[phase])
        .map((value) => value.toFixed(2))
        .join(' / '),
    ),
    `${(theirSeconds / ourSeconds).toFixed(2)}×`,
    [ours, alone].map(({ peakBytes }) => (peakBytes / 1e6).toFixed(0)).join(' / '),
    `${((100 * ours.peakBytes) / alone.peakBytes).toFixed(0)}%`,
  ]
  return { cells, versions: `${theirs.version} and krylov ${ours.version}` }
}

function compare() {
  const races = options.method.split(',').map(race)
  const headings = ['method', 'iterations', 'set-up s', 'solve s', 'speed-up', 'MB (a rank / alone)', 'share']
  console.log(
    `${races[0].versions} (Node ${process.versions.node}) on \`${options.spec}\`, ${options.ranks} ranks on ` +
      `${cpus()[0].model}. Pairs are PETSc / krylov, and times medians of ${options.repeat}.\n`,
  )
  for (const cells of [headings, headings.map(() => '---'), ...races.map(({ cells }) => cells)]) {
    console.log(`| ${cells.join(' | ')} |`)
  }
}

if (options.help) console.log(USAGE)
else compare()
