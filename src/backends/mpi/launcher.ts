// What the environment tells of how this process was started. Nothing here loads MPI.

/** Intel MPI, MVAPICH and Cray MPICH are of MPICH's family. */
export type Flavour = 'mpich' | 'openmpi'

export interface Launch {
  /**
   * Whether an `mpiexec` started it as one of several. A scheduler's launcher does not count: it is as often used for
   * independent runs.
   */
  readonly together: boolean
  /** The libraries that can talk to the launcher, the likeliest first. */
  readonly flavours: readonly Flavour[]
  /** How many processes it started, at the least. */
  readonly size: number
  /** Its index among the processes on this machine. */
  readonly localRank: number
}

export function detectLaunch(environment: NodeJS.ProcessEnv): Launch {
  const { OMPI_COMM_WORLD_SIZE, PMI_SIZE, MPI_LOCALRANKID, SLURM_STEP_NUM_TASKS } = environment
  if (OMPI_COMM_WORLD_SIZE) return byMpiexec('openmpi', OMPI_COMM_WORLD_SIZE, environment.OMPI_COMM_WORLD_LOCAL_RANK)
  // `srun --mpi=pmi2` sets PMI's variables too, but only MPICH's own launcher sets MPI_LOCALRANKID.
  if (MPI_LOCALRANKID && (PMI_SIZE || environment.PMI_PORT)) {
    return byMpiexec('mpich', PMI_SIZE, MPI_LOCALRANKID, environment.MPI_LOCALNRANKS)
  }
  // HPE's launcher, whose variables `srun --mpi=cray_shasta` imitates.
  const hpeLocalRank = environment.PMI_LOCAL_RANK ?? environment.PALS_LOCAL_RANKID
  if (hpeLocalRank && !SLURM_STEP_NUM_TASKS)
    return byMpiexec('mpich', PMI_SIZE, hpeLocalRank, environment.PALS_LOCAL_SIZE)
  return {
    together: false,
    flavours: environment.PMIX_RANK ? ['openmpi', 'mpich'] : ['mpich', 'openmpi'],
    size: Number(PMI_SIZE ?? SLURM_STEP_NUM_TASKS ?? 1),
    localRank: Number(environment.SLURM_LOCALID ?? 0),
  }
}

/** Where the launcher gives no `size`, only MPI can tell whether there are ranks on other machines. */
function byMpiexec(flavour: Flavour, size: string | undefined, localRank = '0', localSize = '1'): Launch {
  return { together: size !== '1', flavours: [flavour], size: Number(size ?? localSize), localRank: Number(localRank) }
}
