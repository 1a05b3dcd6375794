import { copyBytes } from './bytes.js'

/** Computes rows or elements `begin`…`end`. `part` tells it where to leave its share of a sum. */
export type Kernel = (part: number, begin: number, end: number, ...args: number[]) => unknown

/** For each name, a way to get the module. */
export type Modules = Record<string, () => WebAssembly.Module>

/** More exports than any module has. A kernel's number is this times its module's, plus its place there. */
const EXPORTS = 1024

/** The exports of some modules on one memory, by numbers that every thread agrees on. A module is loaded when it is first used. */
export class KernelTable {
  private readonly names: readonly string[]
  private readonly loaded: (readonly [name: string, kernel: Kernel][] | undefined)[] = []

  constructor(
    readonly modules: Modules,
    private readonly memory: WebAssembly.Memory,
    private readonly far = new SharedArrayBuffer(0),
  ) {
    this.names = Object.keys(modules)
  }

  /** The number of a kernel with a name such as `f64.dot`. */
  numberOf(name: string): number {
    const [module, exported] = name.split('.')
    const index = this.names.indexOf(module)
    const place = index < 0 ? -1 : this.exportsOf(index).findIndex(([each]) => each === exported)
    if (place < 0) throw new Error(`There is no kernel ${name}.`)
    return EXPORTS * index + place
  }

  at(number: number): Kernel {
    return this.exportsOf(Math.floor(number / EXPORTS))[number % EXPORTS][1]
  }

  /** Takes another compilation of one of the modules. */
  replace(name: string, module: WebAssembly.Module): void {
    this.modules[name] = () => module
    this.loaded[this.names.indexOf(name)] = undefined
  }

  private exportsOf(index: number): readonly [string, Kernel][] {
    this.loaded[index] ??= instantiate(this.modules[this.names[index]](), this.memory, this.far)
    return this.loaded[index]
  }
}

function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  far: SharedArrayBuffer,
): [string, Kernel][] {
  const reaching = (end: number): ArrayBufferLike => {
    // This thread's `buffer` may predate another thread's growing the memory. Growing by nothing renews it.
    if (memory.buffer.byteLength < end) memory.grow(0)
    return memory.buffer
  }
  // Addresses arrive as signed integers.
  const copies = {
    copyIn(offset: number, to: number, bytes: number): void {
      copyBytes(new Uint8Array(far, offset, bytes), reaching((to >>> 0) + bytes), to >>> 0)
    },
    copyOut(from: number, offset: number, bytes: number): void {
      copyBytes(new Uint8Array(reaching((from >>> 0) + bytes), from >>> 0, bytes), far, offset)
    },
  }
  const { exports } = new WebAssembly.Instance(module, { env: { memory }, far: copies })
  return Object.entries(exports).filter((entry): entry is [string, Kernel] => typeof entry[1] === 'function')
}
