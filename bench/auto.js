// Races `auto` against fixed methods on the cpu backend: node bench/auto.js MATRIX...
import { basename } from 'node:path'
import { readMatrix, solve } from '../dist/index.js'

const DEFINITE = ['ic0', 'amg', 'none', 'jacobi', 'ssor', 'iluk', 'ilut', 'fsai'].map((precond) => ['cg', precond])
const GENERAL = ['ilu0', 'ilut', 'amg', 'iluk', 'ssor', 'jacobi'].flatMap((precond) => [
  ['bicgstab', precond],
  ['gmres', precond],
])

/** The quicker of two runs, in set-up and solve. One that cannot win is cut off, and not repeated. */
async function time(A, options, toBeat) {
  let best = Number.POSITIVE_INFINITY
  for (let run = 0; run < 2; run++) {
    const { report } = await solve(A, undefined, { backend: 'cpu', ...options, timeLimit: 0.05 + 1.2 * toBeat })
    if (!report.converged) break
    best = Math.min(best, report.seconds.setup + report.seconds.solve)
  }
  return best
}

const ratios = []
for (const source of process.argv.slice(2)) {
  const A = await readMatrix(source)
  const { report } = await solve(A, undefined, { backend: 'cpu' })
  const auto = await time(A, {}, 600)
  let best = { name: 'none', seconds: 2 * auto }
  for (const [solver, precond] of report.method.solver === 'cg' ? DEFINITE : GENERAL) {
    const seconds = await time(A, { solver, precond }, best.seconds)
    if (seconds < best.seconds) best = { name: `${solver} + ${precond}`, seconds }
  }
  ratios.push(auto / best.seconds)
  const chosen = `${report.method.solver} + ${report.method.precond}`
  const cells = [basename(source, '.mtx.gz'), chosen, auto.toFixed(3), best.name, best.seconds.toFixed(3)]
  console.log(`| ${cells.join(' | ')} | ${ratios.at(-1).toFixed(2)} |`)
}
console.log(`Geometric mean: ${(ratios.reduce((a, b) => a * b) ** (1 / ratios.length)).toFixed(2)}`)
