// What the environment tells of how this process was started. Nothing here loads MPI.

/** The two binary interfaces. Intel MPI, MVAPICH and Cray MPICH have MPICH's. */
export type Flavour = 'mpich' | 'openmpi'

export interface Launch {
  /** Whether an `mpiexec` started it. A scheduler's own launcher is as often used for runs that are independent. */
  readonly byMpiexec: boolean
  /** The interfaces that can talk to the launcher, the likeliest first. */
  readonly flavours: readonly Flavour[]
  /** How many processes it started. */
  readonly size: number
  /** Which of those on this machine this one is. */
  readonly localRank: number
}

export function detectLaunch(environment: NodeJS.ProcessEnv): Launch {
  const { OMPI_COMM_WORLD_SIZE, OMPI_COMM_WORLD_LOCAL_RANK, PMI_SIZE, MPI_LOCALRANKID } = environment
  if (OMPI_COMM_WORLD_SIZE) {
    const localRank = Number(OMPI_COMM_WORLD_LOCAL_RANK ?? 0)
    return { byMpiexec: true, flavours: ['openmpi'], size: Number(OMPI_COMM_WORLD_SIZE), localRank }
  }
  // `srun --mpi=pmi2` sets PMI_SIZE too, but only MPICH's own launcher sets the other.
  if (PMI_SIZE && MPI_LOCALRANKID) {
    return { byMpiexec: true, flavours: ['mpich'], size: Number(PMI_SIZE), localRank: Number(MPI_LOCALRANKID) }
  }
  return {
    byMpiexec: false,
    flavours: environment.PMIX_RANK ? ['openmpi', 'mpich'] : ['mpich', 'openmpi'],
    size: Number(PMI_SIZE ?? environment.SLURM_STEP_NUM_TASKS ?? 1),
    localRank: Number(environment.SLURM_LOCALID ?? 0),
  }
}
