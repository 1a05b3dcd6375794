import { readFileSync } from 'node:fs'
import { setFlagsFromString } from 'node:v8'
import { builtFile } from './built.js'
import { copyBytes } from './bytes.js'

export const WASM_PAGE_BYTES = 1 << 16

/** Computes rows or elements `begin`…`end`. `part` tells it where to leave its share of a sum. */
export type Kernel = (part: number, begin: number, end: number, ...args: number[]) => unknown

// Fused multiply-add is part of relaxed SIMD, which is behind a flag until Node 22.
if (Number.parseInt(process.versions.node, 10) < 22) setFlagsFromString('--experimental-wasm-relaxed-simd')

const compiled = new Map<string, WebAssembly.Module>()

/** A module that `npm run build` made from AssemblyScript, compiled once a process. It imports `env.memory`. */
export function wasmModule(name: string): WebAssembly.Module {
  let module = compiled.get(name)
  if (!module) {
    module = new WebAssembly.Module(readFileSync(builtFile(`wasm/${name}.wasm`)))
    compiled.set(name, module)
  }
  return module
}

const LAZINESS = ['wasm-lazy-compilation', 'wasm-dynamic-tiering']
/** V8 would give back the module that it has for the same bytes. */
const EMPTY_SECTION = Uint8Array.of(0, 1, 0)

/**
 * The same module, all of which V8 optimises now in the background. Otherwise it optimises a kernel only between calls, and
 * until then counts its loops in one place for all threads, which leaves 16 of them hardly faster than one.
 */
export function optimisedModule(name: string): WebAssembly.Module {
  const key = `optimised ${name}`
  let module = compiled.get(key)
  if (!module) {
    const bytes = Buffer.concat([readFileSync(builtFile(`wasm/${name}.wasm`)), EMPTY_SECTION])
    for (const flag of LAZINESS) setFlagsFromString(`--no-${flag}`)
    module = new WebAssembly.Module(bytes)
    for (const flag of LAZINESS) setFlagsFromString(`--${flag}`)
    compiled.set(key, module)
  }
  return module
}

/** For each name, a way to get the module. */
export type Modules = Record<string, () => WebAssembly.Module>

/** More than any module has. */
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

  /** For a name such as `f64.dot`. */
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
    // Until it asks, this thread may not have heard that the memory has grown.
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
