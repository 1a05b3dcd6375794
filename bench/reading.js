// Races krylov's Matrix Market reader against SciPy's, on files that it writes first.
import { deepStrictEqual } from 'node:assert'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, statSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { here, onCores, PYTHON } from './programs.js'
import { median } from './table.js'

const USAGE = `usage: npm run compare:reading -- [flags]

  The PYTHON variable names a Python with SciPy (python3). The files stay in bench/build.

  --megabytes A,B   about how large the files are (200)
  --kind A,B        rows, columns, shuffled, symmetric, short: see peers/write.py (all)
  --threads A,B     (1 and all cores)
  --repeat N        runs of each reader (5)`

const text = (fallback) => ({ type: 'string', default: fallback })
const { values: flags } = parseArgs({
  options: {
    megabytes: text('200'),
    kind: text('rows,columns,shuffled,symmetric,short'),
    threads: text([...new Set([1, availableParallelism()])].join()),
    repeat: text('5'),
    help: { type: 'boolean' },
  },
})

function fileOf(kind, megabytes) {
  const path = here(`build/${kind}-${megabytes}.mtx`)
  mkdirSync(here('build'), { recursive: true })
  if (!existsSync(path)) execFileSync(PYTHON, [here('peers/write.py'), kind, megabytes, path])
  return path
}

/** Each run is a fresh process on the same cores. The two take turns, so that a drift in load falls on both alike. */
function race(path, threads) {
  const run = (program, script) => JSON.parse(execFileSync(...onCores(threads, program, here(script), path, threads)))
  const [theirs, ours] = [[], []]
  for (let round = 0; round < Number(flags.repeat); round++) {
    theirs.push(run(PYTHON, 'peers/read.py'))
    ours.push(run(process.execPath, 'read.js'))
  }
  deepStrictEqual([ours[0].entries, ours[0].middle], [theirs[0].entries, theirs[0].middle], 'The matrices differ.')
  return { theirs, ours }
}

function cellsOf(kind, path, threads, { theirs, ours }) {
  const [{ csrBytes }] = ours
  const seconds = [theirs, ours].map((runs) => median(runs, (run) => run.seconds))
  const peaks = [theirs, ours].map((runs) => Math.max(...runs.map((run) => run.peakBytes - run.idleBytes)) / csrBytes)
  const both = (figures) => figures.map((figure) => figure.toFixed(2)).join(' / ')
  const megabytes = [statSync(path).size, csrBytes].map((bytes) => (bytes / 1e6).toFixed(0))
  return [kind, ...megabytes, threads, both(seconds), `${(seconds[0] / seconds[1]).toFixed(2)}×`, both(peaks)]
}

function compare() {
  const print = (cells) => console.log(`| ${cells.join(' | ')} |`)
  const headings = [
    'file',
    'MB',
    'CSR MB',
    'threads',
    'seconds (SciPy / krylov)',
    'speed-up',
    'peak ÷ CSR (SciPy / krylov)',
  ]
  print(headings)
  print(headings.map(() => '---'))
  let peer
  for (const megabytes of flags.megabytes.split(',')) {
    for (const kind of flags.kind.split(',')) {
      const path = fileOf(kind, megabytes)
      for (const threads of flags.threads.split(',')) {
        const runs = race(path, threads)
        peer = runs.theirs[0].version
        print(cellsOf(kind, path, threads, runs))
      }
    }
  }
  console.log(
    `\n${peer} and Node ${process.versions.node} on ${cpus()[0].model}. Times are medians of ${flags.repeat}.`,
  )
}

if (flags.help) console.log(USAGE)
else compare()
