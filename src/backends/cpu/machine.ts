import { evenBounds, Pool } from '../../runtime/pool.js'
import { Scope } from '../../runtime/scope.js'
import { optimisedModule, wasmModule } from '../../runtime/wasm.js'
import type { Field } from '../../sparse/types.js'
import { MAX_COLUMNS, SCALAR_BYTES, VALUE_TYPES, type ValueType, valueTypeOf } from '../handles.js'
import { Heap } from './heap.js'

/** How long an unused machine waits for the next solve before its threads and memory are given up. */
const IDLE_MS = 2000
/** Elements below which a second thread costs more than it saves. */
const ELEMENTWISE_GRAIN = 4000
/** The same in bytes that are cleared or copied. */
const BYTES_GRAIN = 1 << 18

/** From so many threads on, a large matrix repays a copy of itself and the compiling of all kernels at once. */
export const MANY_THREADS = 4

const MODULES = [
  ...Object.keys(VALUE_TYPES).flatMap((type) => [type, `direct-${type}`]),
  'setup-real',
  'setup-complex',
  'orderings',
]

type VectorKernel = 'scale' | 'axpby' | 'pointwise' | 'invert' | 'relax' | 'dot' | 'maxAbs' | 'advance'
type ByteKernel = 'clearBytes' | 'copyBytes'
type BasisKernel = 'multiDot' | 'multiAxpy'
type ViewKernel = 'move' | 'combine' | 'product' | 'reduce'
type LayoutKernel =
  | 'measureRows'
  | 'matchMirrors'
  | 'seekMirrors'
  | 'copyRows'
  | 'sumLengths'
  | 'copyDiagonal'
  | 'copyBlocks'
  | 'reverseStarts'
  | 'formRuns'
  | 'sortRows'
type ProductKernel =
  'multiply' | 'multiplyHalf' | 'multiplySorted' | 'multiplyHalfSorted' | 'multiplyPlain' | 'multiplyBlocks' | 'addRest'
type FactorKernel = 'ilu0Lanes' | 'ic0Lanes' | 'blockLanes' | 'sweep' | 'sweepSorted' | 'sweepBlocks'
/** The exports of kernels/index.ts. */
export type KernelName =
  VectorKernel | ByteKernel | BasisKernel | ViewKernel | LayoutKernel | ProductKernel | FactorKernel

type TriangleKernel = 'solvePlain' | 'solveAdjoint' | 'givens'
/** The exports of kernels/scalars.ts. */
export type ScalarKernel = 'arithmetic' | 'stopUnlessLess' | 'append' | 'gatherSums' | 'gatherLargest' | TriangleKernel

let idle: { machine: Machine; timer: NodeJS.Timeout } | undefined

/** A memory, the kernels bound to it and the threads that run them. */
export class Machine {
  readonly heap = new Heap()
  /** Where each thread leaves its shares of a kernel's sums. Block sweeps use it as scratch space. */
  readonly shares: number
  readonly pool: Pool
  readonly scalarKernels: Record<ScalarKernel, (...args: number[]) => void>

  private constructor(readonly threads: number) {
    const { memory } = this.heap
    this.shares = this.heap.allocate(new Scope(), SCALAR_BYTES * 2 * MAX_COLUMNS * threads)
    const modules = Object.fromEntries(MODULES.map((name) => [name, () => wasmModule(name)]))
    this.pool = new Pool(modules, memory, threads)
    this.heap.onExpected = (pages) => this.pool.mapAhead(pages)
    const { exports } = new WebAssembly.Instance(wasmModule('scalars'), { env: { memory } })
    this.scalarKernels = exports as Machine['scalarKernels']
  }

  /** Only garbage collection frees a WebAssembly memory, so solves that follow one another share one. */
  static acquire(threads: number): Machine {
    if (idle?.machine.threads !== threads) return new Machine(threads)
    const { machine, timer } = idle
    clearTimeout(timer)
    idle = undefined
    return machine
  }

  /** A machine that is released with the scope. */
  static borrow(scope: Scope, threads: number): Machine {
    const machine = Machine.acquire(threads)
    scope.defer(() => machine.release())
    return machine
  }

  /** Gets the next solve's threads ready for a large matrix of either field, and keeps them for as long as the scope. */
  static standBy(scope: Scope, threads: number): void {
    if (threads < MANY_THREADS) return
    const machine = Machine.borrow(scope, threads)
    for (const field of ['real', 'complex'] as const) machine.optimise(field)
    void machine.pool.startWorkers(threads)
  }

  release(): void {
    dropIdle()
    idle = { machine: this, timer: setTimeout(dropIdle, IDLE_MS).unref() }
  }

  /** Has V8 optimise a field's kernels at once. That pays for long work on many threads, and would delay a small solve. */
  optimise(field: Field): void {
    for (const name of [valueTypeOf(field, 'double'), `setup-${field}`]) this.pool.replace(name, optimisedModule(name))
    this.optimiseOrderings()
  }

  /** The same for the orderings alone, where it pays on one thread too: much of their time is in a few long calls. */
  optimiseOrderings(): void {
    this.pool.replace('orderings', optimisedModule('orderings'))
  }

  kernel(type: ValueType, name: KernelName): number {
    return this.pool.find(`${type}.${name}`)
  }

  /** Runs a kernel on the main thread alone, and gives what it returns. */
  runHere(type: ValueType, name: KernelName, begin: number, end: number, args: readonly number[]): number {
    return this.pool.runHere(this.kernel(type, name), begin, end, args) as number
  }

  /** As `Heap.clear`, but on all threads, which thereby share the page faults too. */
  clear(address: number, bytes: number): void {
    this.pool.run(this.kernel('f64', 'clearBytes'), this.evenParts(bytes, ELEMENTWISE_GRAIN / BYTES_GRAIN), [address])
  }

  /** As `Heap.zeros`, but on all threads. */
  zeros(scope: Scope, bytes: number): number {
    const address = this.heap.allocate(scope, bytes)
    this.clear(address, bytes)
    return address
  }

  /** As `Heap.write`, but on all threads if they can see the array. */
  write(address: number, array: ArrayBufferView): void {
    const from = this.heap.find(array)
    const bounds = this.evenParts(array.byteLength, ELEMENTWISE_GRAIN / BYTES_GRAIN)
    if (from === undefined) this.heap.write(address, array)
    else this.pool.run(this.kernel('f64', 'copyBytes'), bounds, [from, address])
  }

  /** How many threads `work` is worth, if each should have at least `grain` of it. */
  partsFor(work: number, grain: number): number {
    return Math.max(1, Math.min(this.threads, Math.floor(work / grain)))
  }

  /** Cuts 0…count evenly for an elementwise kernel, each of whose elements takes `effort` steps. */
  evenParts(count: number, effort = 1): number[] {
    return evenBounds(count, this.partsFor(count * effort, ELEMENTWISE_GRAIN))
  }
}

function dropIdle(): void {
  clearTimeout(idle?.timer)
  idle?.machine.pool.close()
  idle = undefined
}
