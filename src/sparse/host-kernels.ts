// The kernels of kernels/, on a WebAssembly memory of their own. JavaScript would take longer to warm up than they take to run.
import { copyOnThreads, WASM_PAGE_BYTES } from '../runtime/bytes.js'
import { adviseHugePages } from '../runtime/huge-pages.js'
import { optimisedModule, wasmModule } from '../runtime/wasm.js'
import { withMemory } from './assembly/memory.js'

/** The compiler assumes that nothing lies below this. */
const FIRST_ADDRESS = 1024
/** From this size on, a copy spends most of its time on page faults. */
const LARGE_BYTES = 1 << 24

type GraphKernel = 'setGraph' | 'invert' | 'mirrorsAll' | 'countColumns' | 'makeRoom' | 'addBothWays' | 'dropRepeats'
type PivotKernel = 'setValues' | 'scaleDiagonal' | 'findPartners' | 'suitsDiagonal'
type TieKernel = 'findEnds' | 'growForest' | 'respectTies'
type TreeKernel = 'findParents' | 'postorder' | 'renumber' | 'countBelow' | 'sumOf'
type FrontKernel = 'setTree' | 'mergeColumns' | 'numberFronts' | 'orderByFront'
type RowKernel = 'startRows' | 'listRows' | 'listChildren'
/** The exports of kernels/index.ts. */
export type KernelName =
  GraphKernel | PivotKernel | TieKernel | TreeKernel | FrontKernel | RowKernel | 'subtractExactly'

export class HostKernels {
  readonly kernels: Record<KernelName, (...args: number[]) => number>
  private readonly memory: WebAssembly.Memory
  private free = FIRST_ADDRESS

  /** `purpose` begins the message if memory runs out. Work that is `long` repays optimising all the kernels at once. */
  constructor(
    private readonly purpose: string,
    long = false,
  ) {
    this.memory = withMemory(WASM_PAGE_BYTES, purpose, () => new WebAssembly.Memory({ initial: 1 }))
    const module = long ? optimisedModule('sparse') : wasmModule('sparse')
    const { exports } = new WebAssembly.Instance(module, { env: { memory: this.memory } })
    this.kernels = exports as HostKernels['kernels']
  }

  /** The address of so many bytes, which hold arbitrary values. */
  allocate(bytes: number): number {
    const address = this.free
    this.free += 8 * Math.ceil(bytes / 8)
    const missing = Math.ceil((this.free - this.memory.buffer.byteLength) / WASM_PAGE_BYTES)
    if (missing > 0) withMemory(this.free, this.purpose, () => this.memory.grow(missing))
    return address
  }

  /** The address of a copy. */
  put(array: Int32Array | Float64Array): number {
    const address = this.allocate(array.byteLength)
    if (array instanceof Int32Array) this.integers(address, array.length).set(array)
    else this.doubles(address, array.length).set(array)
    return address
  }

  /** `put` for an array that may be large. */
  async putLarge(array: Float64Array): Promise<number> {
    if (array.byteLength < LARGE_BYTES) return this.put(array)
    const address = this.allocate(array.byteLength)
    await adviseHugePages(this.memory.buffer, this.free)
    await copyOnThreads(array, this.memory.buffer, address)
    return address
  }

  /** A view is good until the next allocation. */
  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.memory.buffer, address, count)
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.memory.buffer, address, count)
  }

  /** Frees what `work` allocates once it has ended. */
  async withScratch<Result>(work: () => Promise<Result>): Promise<Result> {
    const { free } = this
    try {
      return await work()
    } finally {
      this.free = free
    }
  }
}
