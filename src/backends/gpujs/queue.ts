import { KrylovError } from '../../runtime/errors.js'
import { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { Replay } from '../handles.js'
import type { Thread, Values } from './kernels.js'
import * as kernels from './kernels.js'
import { type CompiledKernel, gpuJs, type Instance, type Mode, type Output } from './library.js'
import { MAX_COUNT } from './limits.js'
import * as scalarKernels from './scalar-kernels.js'

/** A replaced buffer is freed only when the GPU is done with it, so the host waits after launching this many values. */
const VALUES_IN_FLIGHT = 2 ** 26
/** `webasm` mode compiles a kernel anew for each set of array lengths, and keeps this many. */
const MODULES_KEPT = 64

/** An array on the device. Each kernel makes a new one, so this is a name for the latest. */
export interface Cell {
  readonly length: number
  output?: Output
}

/** An entry of a cell. */
export type Place = readonly [cell: Cell, at: number]

type Kernel<Parameters extends unknown[] = never> = (this: Thread, ...args: Parameters) => number
type Guarded<Rest extends unknown[]> = Kernel<[old: Values, stop: Values, stopAt: number, ...rest: Rest]>
type Arguments<Parameters> = { [Index in keyof Parameters]: Parameters[Index] extends Values ? Cell : number }

interface Launch {
  readonly kernel: Kernel
  readonly length: number
  readonly target: Cell
  readonly args: readonly (Cell | number)[]
}

/** The last task of any queue. Queues share a device, and must take turns for its errors to reach the right one. */
let tail: Promise<unknown> = Promise.resolve()

/** Runs kernels in order. WebGPU's results are promises, so a call only joins a chain, and a read reports any failure. */
export class Queue {
  private readonly constants: Cell = { length: 2 }
  readonly zero: Place = [this.constants, 0]
  readonly one: Place = [this.constants, 1]

  private readonly instance: Instance
  private readonly compiled = new Map<Kernel, CompiledKernel>()
  private readonly pacer = new Pacer()
  private device: GPUDevice | undefined
  private failure: KrylovError | undefined
  private inFlight = 0
  private recording: { launches: Launch[]; stop: Place } | undefined

  constructor(private readonly mode: Mode) {
    this.instance = new (gpuJs().GPU)({ mode })
    this.enqueue(() => this.compile())
    this.write(Float32Array.of(0, 1), this.constants)
  }

  /** A cell that no kernel may read until one has been launched into it. */
  cell(scope: Scope, length: number): Cell {
    const cell: Cell = { length }
    scope.defer(() => this.finally(() => replace(cell, undefined)))
    return cell
  }

  zeros(scope: Scope, length: number): Cell {
    const cell = this.cell(scope, length)
    this.launch(kernels.fill, length, cell, this.constants, ...this.zero, 0, length || 1, 0)
    return cell
  }

  /** A cell with these values, which must not change afterwards. */
  upload(scope: Scope, values: Float32Array): Cell {
    const cell = this.cell(scope, values.length)
    this.write(values, cell)
    return cell
  }

  write(values: Float32Array, target: Cell): void {
    const { length } = values
    this.launch(kernels.identity, length, target, { length, output: length ? values : new Float32Array(1) })
  }

  async read(cell: Cell): Promise<Float32Array> {
    let values: Float32Array = new Float32Array()
    this.enqueue(async () => {
      const output = cell.output as Output
      values = output instanceof Float32Array ? output : await output.toArray()
    })
    await this.finish()
    return values.subarray(0, cell.length)
  }

  /** Replaces `target` with the kernel's `length` results. */
  launch<P extends unknown[]>(kernel: Kernel<P>, length: number, target: Cell, ...args: Arguments<P>): void {
    // gpu.js has no empty arrays.
    const launch = { kernel, length: length || 1, target, args: args as Launch['args'] }
    if (this.recording) this.recording.launches.push(launch)
    else this.enqueue(() => this.run([launch]))
  }

  /** Like `launch`, for whatever outlives an operation: in a replay that has stopped, `target` keeps its values. */
  update<Rest extends unknown[]>(kernel: Guarded<Rest>, target: Cell, ...rest: Arguments<Rest>): void {
    const args = [target, ...(this.recording?.stop ?? this.zero), ...(rest as Launch['args'])]
    this.launch(kernel as Kernel<unknown[]>, target.length, target, ...(args as number[]))
  }

  record(stop: Place, body: () => void): Replay {
    const launches: Launch[] = []
    this.recording = { launches, stop }
    try {
      body()
    } finally {
      this.recording = undefined
    }
    return () => this.enqueue(() => this.run(launches))
  }

  /** Waits until all that came before has been launched, and throws if any of it failed. */
  async finish(): Promise<void> {
    await tail
    if (this.failure) throw this.failure
  }

  close(): void {
    this.finally(() => {
      replace(this.constants, undefined)
      return this.instance.destroy()
    })
  }

  private enqueue(task: () => Promise<void>): void {
    this.finally(() => this.failure ?? this.watch(task))
  }

  /** Adds a task that runs after a failure too. */
  private finally(task: () => unknown): void {
    tail = tail.then(task).catch((error: Error) => this.fail('backend-failed', error))
  }

  /** Catches the device's errors. gpu.js would only print them, and go on with zeros. */
  private async watch(task: () => Promise<void>): Promise<void> {
    const { device } = this
    if (!device) return task()
    device.pushErrorScope('validation')
    device.pushErrorScope('out-of-memory')
    try {
      await task()
    } finally {
      const [shortage, fault] = await Promise.all([device.popErrorScope(), device.popErrorScope()])
      if (shortage) this.fail('out-of-memory', shortage)
      if (fault) this.fail('backend-failed', fault)
    }
  }

  private fail(code: 'backend-failed' | 'out-of-memory', cause: { message: string }): void {
    this.failure ??= new KrylovError(code, `gpu.js failed in ${this.mode} mode: ${cause.message}`, { cause })
  }

  private async compile(): Promise<void> {
    if (this.mode === 'webgpu') this.device = (await gpuJs().WebGPUContext.acquire()).device
    for (const kernel of Object.values({ ...kernels, ...scalarKernels })) {
      const source = kernel.toString()
      const compiled = this.instance.createKernel(source, {
        output: [1],
        returnType: 'Number',
        precision: 'single',
        pipeline: true,
        immutable: true,
        dynamicOutput: true,
        dynamicArguments: true,
        // A loop ends silently after this many turns.
        loopMaxIterations: MAX_COUNT,
        moduleCacheLimit: MODULES_KEPT,
      })
      // The first call compiles it, for arguments of the same kinds. The arrays are those that the source indexes.
      const isArray = (name: string): boolean => new RegExp(`\\b${name}\\[`).test(source)
      release(await compiled(...compiled.argumentNames.map((name) => (isArray(name) ? new Float32Array(2) : 0))))
      const { mode } = compiled.kernel.constructor
      if (mode !== this.mode) throw new Error(`it would run the ${kernel.name} kernel in ${mode} mode instead.`)
      this.compiled.set(kernel, compiled)
    }
  }

  private async run(launches: readonly Launch[]): Promise<void> {
    for (const { kernel, length, target, args } of launches) {
      const compiled = this.compiled.get(kernel) as CompiledKernel
      compiled.setOutput([length])
      const inputs = args.map((each) => (typeof each === 'number' ? each : (each.output as Output)))
      replace(target, await compiled(...inputs))
      this.inFlight += length
      if (this.inFlight > VALUES_IN_FLIGHT) {
        this.inFlight = 0
        await this.device?.queue.onSubmittedWorkDone()
      }
      await this.pacer.breathe()
    }
  }
}

function replace(cell: Cell, output: Output | undefined): void {
  release(cell.output)
  cell.output = output
}

function release(output: Output | undefined): void {
  if (!(output instanceof Float32Array)) output?.delete()
}
