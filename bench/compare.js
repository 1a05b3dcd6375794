// Races krylov against PETSc on one core, or against cuSPARSE and cuBLAS on a GPU.
import { writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { krylov, petsc, vendor } from './contenders.js'
import { markdownTable, millisecondsPerIteration } from './table.js'

const RELATIVE_TOLERANCE = 1e-8
const SPECS = ['poisson3d:128', 'poisson27:128']
const METHODS = ['cg+jacobi', 'cg+ic0', 'gmres+ilu0']
const TARGETS = {
  cpu: { preparePeer: petsc, backends: ['cpu'] },
  gpu: { preparePeer: vendor, backends: ['cuda', 'opencl'] },
}

const USAGE = `usage: npm run compare -- cpu|gpu [flags]

  cpu             against PETSc; the PYTHON variable names a Python with petsc4py and SciPy (python3)
  gpu             against cuSPARSE and cuBLAS; needs nvcc

  --spec A,B      poisson3d:N or poisson27:N (${SPECS})
  --method A,B    (${METHODS})
  --backend A,B   for gpu (${TARGETS.gpu.backends})
  --repeat N      runs of each contender (5)
  --json FILE     also keep every run's figures`

/** The comma-separated choices in a flag's value, or all of `allowed` where the flag is absent. */
function choose(flag, value, allowed) {
  const chosen = value?.split(',') ?? allowed
  const unknown = chosen.find((choice) => !allowed.includes(choice))
  if (unknown !== undefined) throw new Error(`${flag} takes ${allowed.join(', ')}, not "${unknown}"`)
  return chosen
}

function readOptions() {
  const text = { type: 'string' }
  const { values, positionals } = parseArgs({
    options: { spec: text, method: text, backend: text, repeat: text, json: text, help: { type: 'boolean' } },
    allowPositionals: true,
  })
  if (values.help) {
    console.log(USAGE)
    process.exit()
  }
  const [target] = positionals
  if (positionals.length !== 1 || !Object.hasOwn(TARGETS, target)) throw new Error(USAGE)
  const repeat = Number(values.repeat ?? 5)
  if (!Number.isInteger(repeat) || repeat < 1) throw new Error('--repeat takes a whole number, 1 or more')
  return {
    target,
    specs: values.spec?.split(',') ?? SPECS,
    methods: choose('--method', values.method, METHODS),
    backends: choose('--backend', values.backend, TARGETS[target].backends),
    repeat,
    jsonFile: values.json,
  }
}

const label = (run) => `${run.spec} ${run.method} ${run.contender}`
const size = (run) => `${run.rows} rows and ${run.nonzeros} entries`

/** A time means nothing unless both sides solved the same system, and to the same accuracy. */
function verify(run, peerRun) {
  // A residual that is not finite arrives as null, which would compare as zero.
  if (!Number.isFinite(run.relativeResidual) || run.relativeResidual > RELATIVE_TOLERANCE) {
    throw new Error(`${label(run)}: the relative residual ${run.relativeResidual} misses ${RELATIVE_TOLERANCE}`)
  }
  if (run.rows !== peerRun.rows || run.nonzeros !== peerRun.nonzeros) {
    throw new Error(`${label(run)}: the matrix has ${size(run)}, but the peer's has ${size(peerRun)}`)
  }
}

/** Contenders take turns, so that a drift in clock speed or load falls on all of them alike. */
function* race(contenders, { specs, methods, repeat }) {
  for (const spec of specs) {
    for (let round = 1; round <= repeat; round++) {
      for (const method of methods) {
        for (const { name, solve } of contenders) yield { spec, method, round, contender: name, ...solve(spec, method) }
      }
    }
  }
}

function compare({ jsonFile, ...options }) {
  const peer = TARGETS[options.target].preparePeer()
  const runs = []
  const comparison = { ...options, peer: peer.name, processor: cpus()[0].model, node: process.versions.node, runs }

  for (const run of race([peer, ...options.backends.map(krylov)], options)) {
    runs.push(run)
    const peerRun = runs.findLast(({ contender }) => contender === peer.name)
    verify(run, peerRun)
    console.error(
      `[${run.round}/${options.repeat}] ${label(run)}: ${run.iterations} iterations of ` +
        `${millisecondsPerIteration(run).toFixed(3)} ms, set-up ${run.seconds.setup.toFixed(3)} s`,
    )
    // Written after every run, so that a comparison cut short keeps what it measured.
    if (jsonFile) writeFileSync(jsonFile, `${JSON.stringify(comparison, null, 2)}\n`)
  }
  console.log(markdownTable(comparison))
}

try {
  compare(readOptions())
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
