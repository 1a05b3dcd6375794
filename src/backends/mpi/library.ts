// The system's MPI library. In MPICH a handle is an integer fixed by mpi.h, and in Open MPI the address of a symbol.
import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, type NativeFunction } from '../../runtime/native.js'
import type { Flavour } from './launcher.js'
import { loadForGood } from './system-calls.js'

export type Handle = bigint | number

const FILES: Record<Flavour, readonly string[]> = {
  mpich: ['libmpich.so.12', 'libmpi.so.12', 'libmpi.12.dylib'],
  openmpi: ['libmpi.so.40', 'libmpi.40.dylib'],
}

const PREDEFINED = {
  world: { mpich: 0x44000000, openmpi: 'ompi_mpi_comm_world' },
  byte: { mpich: 0x4c00010d, openmpi: 'ompi_mpi_byte' },
  double: { mpich: 0x4c00080b, openmpi: 'ompi_mpi_double' },
  sum: { mpich: 0x58000003, openmpi: 'ompi_mpi_op_sum' },
  max: { mpich: 0x58000001, openmpi: 'ompi_mpi_op_max' },
} as const
const ANY_SOURCE = { mpich: -2, openmpi: -1 }

/** For the libraries under MPI, unless the user has set them. */
const ENVIRONMENT = {
  // UCX tries its memory hooks out by growing the heap by a page and then shrinking it. In about one process in fifty,
  // V8's code lies right above the heap, so only the shrinking succeeds, and takes live data with it.
  UCX_MEM_EVENTS: 'no',
  // hwloc would start every OpenCL driver just to list its devices, which with PoCL takes 60 MB at each rank.
  HWLOC_COMPONENTS: '-opencl',
}

const SIGNATURES = {
  MPI_Init_thread: 'int void* void* int void*',
  MPI_Finalize: 'int',
  MPI_Comm_rank: 'int handle void*',
  MPI_Comm_size: 'int handle void*',
  MPI_Comm_split: 'int handle int int void*',
  MPI_Iallreduce: 'int void* void* int handle handle handle void*',
  MPI_Iallgatherv: 'int void* int handle void* void* void* handle handle void*',
  MPI_Ialltoall: 'int void* int handle void* int handle handle void*',
  MPI_Isend: 'int void* int handle int int handle void*',
  MPI_Irecv: 'int void* int handle int int handle void*',
  MPI_Iprobe: 'int int int handle void* void*',
  MPI_Test: 'int void* void* void*',
}

/** No result is checked: MPI's default error handler ends every rank before a call that failed can return. */
export type Mpi = Record<keyof typeof SIGNATURES, NativeFunction> &
  Record<keyof typeof PREDEFINED, Handle> & {
    readonly file: string
    readonly anySource: number
    /** The handle that `call` leaves in an output parameter. */
    newHandle(call: (cell: ArrayBufferView) => void): Handle
  }

/** Loads the library that KRYLOV_MPI_LIBRARY names, or else the first that the system has of these flavours. */
export function loadMpi(flavours: readonly Flavour[]): Mpi {
  for (const [name, value] of Object.entries(ENVIRONMENT)) process.env[name] ??= value
  const named = process.env.KRYLOV_MPI_LIBRARY
  const files = named ? [named] : flavours.flatMap((flavour) => FILES[flavour])
  for (const file of files) {
    const mpi = bind(file)
    if (mpi) return mpi
  }
  throw new KrylovError(
    'backend-unavailable',
    `MPI could not be loaded from ${files.join(' or ')}. Load your MPI module, or set KRYLOV_MPI_LIBRARY to the ` +
      'library that belongs to this launcher. For independent runs, give --mpi off.',
  )
}

function bind(file: string): Mpi | undefined {
  const addressOf = loadForGood(file)
  if (!addressOf) return undefined
  const flavour = addressOf(PREDEFINED.world.openmpi) ? 'openmpi' : 'mpich'
  const signatures = Object.entries(SIGNATURES).map(([name, signature]) => [
    name,
    signature.replaceAll('handle', flavour === 'mpich' ? 'int' : 'uint64'),
  ])
  const calls = bindLibrary<keyof typeof SIGNATURES>([file], Object.fromEntries(signatures))
  const handles = Object.entries(PREDEFINED).map(([name, { mpich, openmpi }]) => [
    name,
    flavour === 'mpich' ? mpich : addressOf(openmpi),
  ])
  const newHandle: Mpi['newHandle'] = (call) => {
    const cell = flavour === 'mpich' ? new Int32Array(1) : new BigUint64Array(1)
    call(cell)
    return cell[0]
  }
  return calls && { ...calls, ...Object.fromEntries(handles), file, anySource: ANY_SOURCE[flavour], newHandle }
}
