// The whole command with no flags, from a Matrix Market file to a written x, timed from outside.
import { availableParallelism, cpus } from 'node:os'
import { here, PYTHON, run, scratchFile } from './programs.js'
import { markdownTable, median, threeDigits } from './table.js'

const krylov = (...args) => [process.execPath, [here('../bin/run.js'), ...args]]

function secondsOf(command) {
  const started = performance.now()
  run(...command)
  return (performance.now() - started) / 1000
}

function race(spec, peer, peerCommand, repeat) {
  const [matrix, x] = [scratchFile('A.mtx'), scratchFile('x.mtx')]
  run(...krylov('generate', spec, matrix))
  const runs = Array.from({ length: repeat }, () =>
    [peerCommand(matrix, x), krylov('solve', matrix, '-o', x)].map(secondsOf),
  )
  return { spec, peer, theirs: median(runs, ([theirs]) => theirs), ours: median(runs, ([, ours]) => ours) }
}

export function compareCommands({ matrices = ['poisson3d:100'], repeat }) {
  const script = (...files) => [PYTHON, [here('peers/scipy_script.py'), ...files]]
  const rows = [
    ...matrices.map((spec) => race(spec, "SciPy's `mmread`, `cg`, `mmwrite`", script, repeat)),
    race('poisson2d:10', '`node -e 0`', () => [process.execPath, ['-e', '0']], 4 * repeat),
  ]
  const columns = {
    'file of': ({ spec }) => `\`${spec}\``,
    against: ({ peer }) => peer,
    'theirs, s': ({ theirs }) => threeDigits(theirs),
    'krylov, s': ({ ours }) => threeDigits(ours),
    "krylov's time over theirs": ({ theirs, ours }) => (ours / theirs).toFixed(2),
  }
  return `On ${availableParallelism()} cores of ${cpus()[0].model}. Medians.\n\n${markdownTable(columns, rows)}`
}
