// Whole solves with b = A·ones, to a true residual of 1e-8.
import { readMatrix } from '../dist/index.js'
import { krylovOnCpu, krylovRehearsed, petsc, vendor } from './contenders.js'
import { isSolved, labelOf, sourceOf } from './problems.js'
import { writeForPeers } from './programs.js'
import { geometricMean, markdownTable, median, threeDigits, times } from './table.js'

const MATRICES = ['poisson3d:128', 'poisson27:128']
const METHODS = ['cg+jacobi', 'cg+ic0', 'gmres+ilu0']
/** What the peer runs beside a method that it lacks. */
const STAND_INS = { 'cg+ic0+color': 'cg+ic0', 'cg+amg': 'cg+jacobi' }

export async function compareOnCpu({ cores = [1], warm, ...options }) {
  const tables = []
  for (const count of cores) {
    const krylov = warm ? krylovRehearsed('cpu', count) : krylovOnCpu(count)
    tables.push(`On ${count} core(s). ${await compare(petsc(count), [krylov], options)}`)
  }
  return tables.join('\n\n')
}

export function compareOnGpu({ backends = ['cuda'], ...options }) {
  return compare(
    vendor(),
    backends.map((backend) => krylovRehearsed(backend)),
    options,
  )
}

const describe = (run) =>
  isSolved(run)
    ? `${threeDigits(run.seconds.setup)} + ${threeDigits(run.seconds.solve)} s in ${run.iterations} steps`
    : 'unsolved'

/** Contenders take turns, so that a drift in clock speed or load falls on all of them alike. */
async function race(peer, contenders, source, methods, repeat) {
  const matrix = await readMatrix(source)
  const problem = { source, matrix, file: writeForPeers(matrix) }
  const rows = methods.flatMap((method) =>
    contenders.map(({ name }) => ({ source, method, name, theirs: [], ours: [] })),
  )
  for (let round = 1; round <= repeat; round++) {
    const live = rows.filter(({ theirs, ours }) => [...theirs, ...ours].every(isSolved))
    const ourMethods = [...new Set(live.map(({ method }) => method))]
    const peerMethods = [...new Set(ourMethods.map((method) => STAND_INS[method] ?? method))]
    if (live.length === 0) break
    const peerRuns = await peer.solve(problem, peerMethods)
    for (const contender of contenders) {
      const runs = await contender.solve(problem, ourMethods)
      for (const { method, theirs, ours } of live.filter(({ name }) => name === contender.name)) {
        theirs.push(peerRuns[peerMethods.indexOf(STAND_INS[method] ?? method)])
        ours.push(runs[ourMethods.indexOf(method)])
      }
    }
    for (const { method, name, theirs, ours } of live) {
      const pair = [theirs, ours].map((runs) => describe(runs.at(-1))).join(' / ')
      console.error(`${source}, ${method} on ${name}, round ${round} of ${repeat}: ${pair}`)
    }
  }
  return rows
}

async function compare(peer, contenders, { matrices = MATRICES, methods = METHODS, repeat }) {
  const all = []
  for (const name of matrices) all.push(...(await race(peer, contenders, await sourceOf(name), methods, repeat)))
  // A time means nothing unless both sides reached the same accuracy.
  const rows = all.filter(({ theirs, ours }) => [...theirs, ...ours].every(isSolved))
  if (rows.length === 0) throw new Error('No method reached the tolerance on both sides.')
  const [[theirs], [ours]] = [rows[0].theirs, rows[0].ours]

  const both =
    (measure, format = threeDigits) =>
    (row) =>
      `${format(median(row.theirs, measure))} / ${format(median(row.ours, measure))}`
  const speedUp = (measure) => (row) => median(row.theirs, measure) / median(row.ours, measure)
  const solving = speedUp(({ seconds }) => seconds.solve)
  const inAll = speedUp(({ seconds }) => seconds.setup + seconds.solve)
  const columns = {
    matrix: ({ source }) => labelOf(source),
    method: ({ method }) => method,
    ...(contenders.length > 1 && { backend: ({ name }) => `\`${name}\`` }),
    iterations: both(({ iterations }) => iterations, String),
    'ms an iteration': both(({ seconds, iterations }) => (1000 * seconds.solve) / iterations),
    'set-up, s': both(({ seconds }) => seconds.setup),
    'solve speed-up': (row) => times(solving(row)),
    'with set-up': (row) => times(inAll(row)),
    ...(ours.peakBytes && { 'peak MB': (row) => (Math.max(...row.ours.map((run) => run.peakBytes)) / 1e6).toFixed(0) }),
  }
  const missed = all
    .filter((row) => !rows.includes(row))
    .map((row) => `${columns.matrix(row)} ${row.method} (${both((run) => run.relativeResidual ?? Number.NaN)(row)})`)
  return [
    `Pairs are ${theirs.version} on ${theirs.device} / ${ours.version} (Node ${process.versions.node}) on ${ours.device}. Medians of ${repeat}.`,
    markdownTable(columns, rows),
    `Geometric means: ${times(geometricMean(rows.map(solving)))} solving, ${times(geometricMean(rows.map(inAll)))} with set-up.`,
    ...(missed.length > 0 ? [`Left out, with their residuals: ${missed.join(', ')}.`] : []),
  ].join('\n\n')
}
