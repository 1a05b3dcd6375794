// Which MPI library to load. One that does not belong to the launcher may find no other rank, or crash.
import { existsSync, readFileSync, readlinkSync } from 'node:fs'
import { machine } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { Flavour } from './launcher.js'

/** In the order they are tried: an environment module's MPICH, Debian's, Cray's, macOS's, and MPI 5's standard interface. */
const NAMES: Record<Flavour, readonly string[]> = {
  mpich: [
    'libmpi.so.12',
    'libmpich.so.12',
    'libmpi_gnu.so.12',
    'libmpi_cray.so.12',
    'libmpi.12.dylib',
    'libmpi_abi.so.1',
  ],
  openmpi: ['libmpi.so.40', 'libmpi.40.dylib'],
}
/** Under an installation's prefix. The last two are Intel's and Debian's. */
const FOLDERS = ['lib', 'lib64', 'lib/release', `lib/${machine()}-linux-gnu`]
/** The programs that start ranks on a machine. */
const LAUNCHERS = /^(hydra_pmi_proxy|pmi_proxy|mpiexec|mpirun|orterun|orted|prte|prterun|prted)(\.|$)/

/** The files to try: the launcher's own, then what the dynamic loader finds, and then conda's. */
export function mpiFiles(flavours: readonly Flavour[]): string[] {
  const { KRYLOV_MPI_LIBRARY, CONDA_PREFIX } = process.env
  if (KRYLOV_MPI_LIBRARY) return [KRYLOV_MPI_LIBRARY]
  const names = flavours.flatMap((flavour) => NAMES[flavour])
  const under = (prefix: string | undefined): string[] =>
    prefix ? names.flatMap((name) => FOLDERS.map((folder) => join(prefix, folder, name))).filter(existsSync) : []
  return [...under(launcherPrefix()), ...names, ...under(CONDA_PREFIX)]
}

/** Where the launcher is installed. Scripts may stand between it and this process. */
function launcherPrefix(): string | undefined {
  try {
    for (let pid = process.ppid; pid > 0; ) {
      const program = readlinkSync(`/proc/${pid}/exe`)
      if (LAUNCHERS.test(basename(program))) return dirname(dirname(program))
      pid = Number(/^PPid:(.*)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])
    }
  } catch {
    // There is no /proc, or the process is another user's.
  }
  return undefined
}
