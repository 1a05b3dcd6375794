// Runs krylov and its peers. A contender is { name, solve(spec, method) }: each solve is a fresh process, and returns
// a report in the shape that the peers print.
import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

/** The command's output, by file descriptor. Its stderr is kept back unless it fails. */
function run(command, args, environment = {}) {
  const { error, status, signal, stdout, stderr, output } = spawnSync(command, args, {
    env: { ...process.env, ...environment },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  })
  if (error) throw error
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${signal ?? status}\n${stdout}${stderr}`)
  return output
}

export function petsc() {
  const python = process.env.PYTHON ?? 'python3'
  const oneThread = { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', MKL_NUM_THREADS: '1', BLIS_NUM_THREADS: '1' }
  return {
    name: 'PETSc',
    solve(spec, method) {
      const [, stdout] = run(python, [here('peers/petsc.py'), spec, method], oneThread)
      return JSON.parse(stdout)
    },
  }
}

/** Builds the program first, for the GPU in this machine. */
export function vendor() {
  const program = here('build/vendor')
  mkdirSync(here('build'), { recursive: true })
  console.error(`Building ${program}`)
  run('nvcc', ['-O3', '-arch=native', here('peers/vendor.cu'), '-o', program, '-lcusparse', '-lcublas'])
  return {
    name: 'vendor',
    solve(spec, method) {
      const [, stdout] = run(program, [spec, method])
      return JSON.parse(stdout)
    },
  }
}

export function krylov(backend) {
  const command = ['--import', new URL('peak-memory.js', import.meta.url).href, here('../bin/run.js'), 'solve']
  const flags = ['--backend', backend, ...(backend === 'cpu' ? ['--threads', '1'] : []), '--json']
  return {
    name: backend,
    solve(spec, method) {
      const [solver, precond] = method.split('+')
      const args = [...command, spec, '--solver', solver, '--precond', precond, ...flags]
      const [, stdout, , peakBytes] = run(process.execPath, args)
      const report = JSON.parse(stdout)
      return {
        solver,
        precond,
        iterations: report.iterations,
        relativeResidual: report.relativeResidual,
        rows: report.matrix.rows,
        nonzeros: report.matrix.nonzeros,
        seconds: report.seconds,
        version: `krylov ${report.version}`,
        device: report.method.device,
        peakBytes: Number(peakBytes),
      }
    },
  }
}
