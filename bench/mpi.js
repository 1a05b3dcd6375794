// krylov beside PETSc on the same ranks of the same MPI, and a rank's memory beside that of a process on its own.
import { readFileSync, writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { dirname, join } from 'node:path'
import { readMatrix } from '../dist/index.js'
import { krylovOnCpu, petsc } from './contenders.js'
import { isSolved, labelOf, sourceOf } from './problems.js'
import { here, onCores, PYTHON, run, scratchFile, writeForPeers } from './programs.js'
import { markdownTable, median, threeDigits, times } from './table.js'

/** PETSc's methods, where it has several for one of krylov's. */
const RIVALS = { 'cg+amg': ['cg+gamg', 'cg+hypre', 'cg+hypre-tuned'] }

/** The launcher passes on no descriptor, so a shell opens the one that takes the peak, and adds that to a list. */
const NOTING_PEAK = '"$@" 3>"$0.$$" && echo "$(cat "$0.$$")" >>"$0"'

function krylovOnRanks(ranks, source, method) {
  const [solver, precond] = method.split('+')
  const peaks = scratchFile('peaks')
  writeFileSync(peaks, '')
  const node = [process.execPath, '--import', here('peak-memory.js'), here('../bin/run.js')]
  const solve = ['solve', source, `--solver=${solver}`, `--precond=${precond}`, '--threads=1', '--mpi=on', '--json']
  const environment = { KRYLOV_MPI_LIBRARY: join(dirname(PYTHON), '../lib/libmpi.so') }
  const launch = ['-n', ranks, 'sh', '-c', NOTING_PEAK, peaks, ...node, ...solve]
  const report = JSON.parse(run(...onCores(ranks, join(dirname(PYTHON), 'mpiexec'), ...launch), { environment })[1])
  return { ...report, peakBytes: Math.max(...readFileSync(peaks, 'utf8').split('\n').map(Number)) }
}

/** They take turns, so that a drift in clock speed or load falls on all alike. There is a row for each of PETSc's methods. */
function race(problem, method, ranks, repeat) {
  const rivals = (RIVALS[method] ?? [method]).map((rival) => ({ rival, theirs: [] }))
  const ours = []
  for (let round = 0; round < repeat; round++) {
    for (const { rival, theirs } of rivals) theirs.push(...petsc(ranks).solve(problem, [rival]))
    ours.push(krylovOnRanks(ranks, problem.source, method))
  }
  if (!ours.every(isSolved))
    throw new Error(`${problem.source} by ${method} was left with a residual of ${ours[0].relativeResidual}.`)
  const [alone] = krylovOnCpu(1).solve(problem, [method])
  return rivals.map(({ rival, theirs }) => {
    const label = rival === method ? method : `${rival} / ${method}`
    return { source: problem.source, method: label, ranks, theirs, ours, alone }
  })
}

const both = (measure, format) => (row) =>
  [row.theirs, row.ours].map((runs) => format(median(runs, measure))).join(' / ')
const inAll = ({ seconds }) => seconds.setup + seconds.solve
const peakOf = (runs) => Math.max(...runs.map(({ peakBytes }) => peakBytes))

const COLUMNS = {
  matrix: ({ source }) => labelOf(source),
  method: ({ method }) => method,
  ranks: ({ ranks }) => ranks,
  iterations: both(({ iterations }) => iterations, String),
  'set-up s': both(({ seconds }) => seconds.setup, threeDigits),
  'solve s': both(({ seconds }) => seconds.solve, threeDigits),
  'speed-up': ({ theirs, ours }) => times(median(theirs, inAll) / median(ours, inAll)),
  "a rank's peak MB": ({ ours }) => threeDigits(peakOf(ours) / 1e6),
  'of one process': ({ ours, alone }) => `${((100 * peakOf(ours)) / alone.peakBytes).toFixed(0)}%`,
}

export async function compareOnRanks({
  matrices = ['poisson3d:128'],
  methods = ['cg+jacobi', 'cg+ic0', 'gmres+ilu0'],
  cores = [2],
  repeat,
}) {
  const all = []
  for (const name of matrices) {
    const source = await sourceOf(name)
    const problem = { source, file: writeForPeers(await readMatrix(source)) }
    for (const ranks of cores) all.push(...methods.flatMap((method) => race(problem, method, ranks, repeat)))
  }
  const rows = all.filter(({ theirs }) => theirs.every(isSolved))
  const missed = all.filter((row) => !rows.includes(row)).map(({ source, method }) => `${labelOf(source)} ${method}`)
  const [{ theirs, ours }] = rows
  const caption =
    `${theirs[0].version} and krylov ${ours[0].version} (Node ${process.versions.node}) on ${cpus()[0].model}. ` +
    `Pairs are PETSc / krylov, and times are medians of ${repeat}.`
  const note = missed.length > 0 ? [`Left out, as PETSc did not reach the tolerance: ${missed.join(', ')}.`] : []
  return [caption, markdownTable(COLUMNS, rows), ...note].join('\n\n')
}
