// CG with algebraic multigrid, set-up included, with b = A·ones and to a true residual of 1e-8.
import { readMatrix } from '../dist/index.js'
import { krylovOnCpu, multigridPeer } from './contenders.js'
import { isSolved, labelOf, sourceOf } from './problems.js'
import { writeForPeers } from './programs.js'
import { markdownTable, median, threeDigits, times } from './table.js'

const PEERS = { 'PETSc GAMG': 'gamg', hypre: 'hypre', 'hypre, tuned': 'hypre-tuned', PyAMG: 'pyamg' }

export async function compareMultigrid({ matrices = ['poisson3d:100'], cores = [1, 2], repeat }) {
  const tables = []
  for (const name of matrices) {
    const source = await sourceOf(name)
    const problem = { source, file: writeForPeers(await readMatrix(source)) }
    const rows = [
      ...cores.map((count) => [`krylov, ${count} thread${count > 1 ? 's' : ''}`, krylovOnCpu(count)]),
      ...Object.entries(PEERS).map(([label, name]) => [label, multigridPeer(name)]),
    ].map(([label, contender]) => ({ label, contender, runs: [] }))
    for (let round = 0; round < repeat; round++) {
      for (const { contender, runs } of shuffled(rows))
        if (runs.every(isSolved)) runs.push(...contender.solve(problem, ['cg+amg']))
    }
    tables.push(tableOf(source, rows))
  }
  return tables.join('\n\n')
}

/** On a virtual machine, fresh memory costs a program less if the one before it has just freed much. */
function shuffled(rows) {
  const keys = new Map(rows.map((row) => [row, Math.random()]))
  return rows.toSorted((a, b) => keys.get(a) - keys.get(b))
}

function tableOf(source, all) {
  const rows = all.filter(({ runs }) => runs.every(isSolved))
  const missed = all
    .filter((row) => !rows.includes(row))
    .map(({ label, runs }) => `${label} (${runs.at(-1).relativeResidual})`)
  if (rows[0] !== all[0]) throw new Error(`${source} was not solved by ${missed[0]}.`)
  const total = ({ runs }) => median(runs, ({ seconds }) => seconds.setup + seconds.solve)
  const phase = (name) => (row) => threeDigits(median(row.runs, ({ seconds }) => seconds[name]))
  const columns = {
    solver: ({ label }) => label,
    iterations: ({ runs }) => runs[0].iterations,
    'set-up, s': phase('setup'),
    'solve, s': phase('solve'),
    'both, s': (row) => threeDigits(total(row)),
    'over the first row': (row) => times(total(row) / total(rows[0])),
  }
  const versions = [...new Set(rows.map(({ runs }) => runs[0].version))].join(', ')
  const [{ runs }] = rows
  return [
    `${labelOf(source)} on ${runs[0].device}: ${versions}. Medians of ${runs.length}.`,
    markdownTable(columns, rows),
    ...(missed.length > 0 ? [`Left out, with their residuals: ${missed.join(', ')}.`] : []),
  ].join('\n\n')
}
