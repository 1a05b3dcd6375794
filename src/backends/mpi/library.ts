// The system's MPI library, in any of its three binary interfaces.
import { KrylovError } from '../../runtime/errors.js'
import { bindLibrary, type NativeFunction } from '../../runtime/native.js'
import type { Flavour } from './launcher.js'
import { mpiFiles } from './library-files.js'
import { loadPermanently } from './system-calls.js'

export type Handle = bigint | number

/**
 * Each interface is recognised by its `mark`, a symbol that those after it lack. A handle is a number fixed by mpi.h,
 * or the address of a symbol. They are those of Open MPI, MPICH and the standard of MPI 5.
 */
const INTERFACES = [
  {
    mark: 'ompi_mpi_comm_world',
    handle: 'uint64',
    handles: {
      world: 'ompi_mpi_comm_world',
      byte: 'ompi_mpi_byte',
      double: 'ompi_mpi_double',
      sum: 'ompi_mpi_op_sum',
      max: 'ompi_mpi_op_max',
    },
    numbers: { anySource: -1, threadFunneled: 1 },
  },
  {
    mark: 'MPIR_Dup_fn',
    handle: 'int',
    handles: { world: 0x44000000, byte: 0x4c00010d, double: 0x4c00080b, sum: 0x58000003, max: 0x58000001 },
    numbers: { anySource: -2, threadFunneled: 1 },
  },
  {
    mark: 'MPI_Abi_get_version',
    handle: 'uint64',
    handles: { world: 0x101, byte: 0x247, double: 0x214, sum: 0x21, max: 0x23 },
    numbers: { anySource: -1, threadFunneled: 1024 },
  },
]
type Interface = (typeof INTERFACES)[number]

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
  Record<keyof Interface['handles'], Handle> &
  Interface['numbers'] & {
    readonly file: string
    /** The handle that `call` leaves in an output parameter. */
    newHandle(call: (cell: ArrayBufferView) => void): Handle
  }

export function loadMpi(flavours: readonly Flavour[]): Mpi {
  for (const [name, value] of Object.entries(ENVIRONMENT)) process.env[name] ??= value
  const files = mpiFiles(flavours)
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
  const addressOf = loadPermanently(file)
  if (!addressOf) return undefined
  const abi = INTERFACES.find(({ mark }) => addressOf(mark))
  if (!abi) {
    const message = `${file} has none of the binary interfaces of MPICH, Open MPI and MPI 5. Set KRYLOV_MPI_LIBRARY to a library that has.`
    throw new KrylovError('backend-unavailable', message)
  }
  const signatures = Object.entries(SIGNATURES).map(([name, signature]) => [
    name,
    signature.replaceAll('handle', abi.handle),
  ])
  const calls = bindLibrary<keyof typeof SIGNATURES>([file], Object.fromEntries(signatures))
  const handles = Object.entries(abi.handles).map(([name, value]) => [
    name,
    typeof value === 'string' ? addressOf(value) : value,
  ])
  const newHandle: Mpi['newHandle'] = (call) => {
    const cell = abi.handle === 'int' ? new Int32Array(1) : new BigUint64Array(1)
    call(cell)
    return cell[0]
  }
  return calls && { ...calls, ...Object.fromEntries(handles), ...abi.numbers, file, newHandle }
}
