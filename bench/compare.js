// Races krylov against its peers, and prints the tables of docs/performance.md.
import { parseArgs } from 'node:util'
import { compareApplications } from './applications.js'
import { compareCommands } from './commands.js'
import { compareFill } from './fill.js'
import { compareKernels } from './kernels.js'
import { compareOnRanks } from './mpi.js'
import { compareMultigrid } from './multigrid.js'
import { compareSequences } from './sequences.js'
import { compareOnCpu, compareOnGpu } from './solves.js'

const SUITES = {
  cpu: compareOnCpu,
  mpi: compareOnRanks,
  gpu: compareOnGpu,
  amg: compareMultigrid,
  kernels: compareKernels,
  command: compareCommands,
  applications: compareApplications,
  fill: compareFill,
  sequences: compareSequences,
}

const USAGE = `usage: npm run compare -- SUITE [MATRIX...] [flags]
       npm run compare -- applications|fill [SYSTEM...] [flags]
       npm run compare -- sequences [SEQUENCE...] [--method NAME] [--backend NAME] [--repeat N]

  cpu       solves, against PETSc; the PYTHON variable names a Python with petsc4py and SciPy (python3)
  mpi       the same with krylov too on the ranks of PETSc's MPI, which must lie beside that Python
  gpu       solves, against cuSPARSE and cuBLAS; needs nvcc
  amg       multigrid, against PETSc's GAMG, hypre and PyAMG; that Python also needs pyamg
  kernels   single kernels, against the same; MATRIX must have 3 x 3 blocks
  command   the whole command from file to file, against a SciPy script; and its start-up, against Node's

  MATRIX          a real matrix: a file, a generated problem or, for cpu, gpu, mpi and amg, hubs (see hubs.js) or a SYSTEM
  --method A,B    of cg+jacobi, cg+ic0 and gmres+ilu0 (all three); for gpu also cg+ic0+color and cg+amg;
                  for mpi also cg+amg, against GAMG and hypre
  --cores A,B     for cpu: krylov's threads and PETSc's ranks (1); for mpi: the ranks (2); for amg: the threads (1,2)
  --backend A,B   for gpu and kernels (cuda)
  --warm          for cpu: the library in one process, after a rehearsal, and not a fresh command for each solve
  --repeat N      runs of each contender (5)

  applications   systems from applications, each against the quickest of PETSc, hypre, MUMPS and CHOLMOD on one core;
                 exits 1 if a run is flagged, as when its x fails the check
  fill           the entries of the Cholesky factor after --reorder nd, against those after METIS

  SYSTEM           NAME or NAME:SIZE, of those in applications/systems.js (all; for fill and for --method direct,
                   those whose peer is a direct solver; on a GPU, eleven larger ones)
  --method A,B     krylov's preconditioners (auto)
  --cores A,B      krylov's threads (1; on a GPU, all the cores)
  --backend A,B    of cpu, cuda and opencl (cpu); a GPU has no peer
  --no-peers       krylov alone, with the time of each phase
  --time-limit S   a run that is unsolved after so many seconds is counted at that (60)
  --repeat N       runs of each contender (5)

  sequences      many solves from Python on one core, against CHOLMOD and SciPy's cg; exits 1 if an x fails the check
  SEQUENCE       of transient, load_cases, newton and call (all); krylov has no options but the flags given

  PYTHON                a Python with SciPy and scikit-fem, and for the peers real PETSc and scikit-sparse
  PYTHON_COMPLEX        one with SciPy and complex PETSc, for the peers of complex systems
  KRYLOV_APPLICATIONS   the folder with the public systems, as NAME.mtx.gz; without it they are skipped

  Generated systems are kept in bench/build/applications. Delete it after a change to their generator.`

async function main() {
  const list = { type: 'string' }
  const { values, positionals } = parseArgs({
    options: {
      method: list,
      cores: list,
      backend: list,
      warm: { type: 'boolean' },
      'no-peers': { type: 'boolean' },
      'time-limit': { type: 'string', default: '60' },
      repeat: { type: 'string', default: '5' },
    },
    allowPositionals: true,
  })
  const [suite, ...matrices] = positionals
  const repeat = Number(values.repeat)
  const timeLimit = Number(values['time-limit'])
  if (!Object.hasOwn(SUITES, suite) || !Number.isInteger(repeat) || repeat < 1) throw new Error(USAGE)
  if (!Number.isFinite(timeLimit) || timeLimit <= 0) throw new Error(USAGE)
  return SUITES[suite]({
    matrices: matrices.length > 0 ? matrices : undefined,
    methods: values.method?.split(','),
    cores: values.cores?.split(',').map(Number),
    backends: values.backend?.split(','),
    warm: values.warm,
    peers: !values['no-peers'],
    timeLimit,
    repeat,
  })
}

await main().then(console.log, (error) => {
  console.error(error.message)
  process.exitCode = 1
})
