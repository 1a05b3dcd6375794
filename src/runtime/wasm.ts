import { readFileSync } from 'node:fs'
import { builtFile } from './built.js'
import { NODE_MAJOR, withFlags } from './v8-flags.js'

/** Fused multiply-add is part of relaxed SIMD, which is behind a flag until Node 22. */
const FEATURES = NODE_MAJOR < 22 ? ['experimental-wasm-relaxed-simd'] : []

function compile(name: string, ...appended: Uint8Array[]): WebAssembly.Module {
  const bytes = Buffer.concat([readFileSync(builtFile(`wasm/${name}.wasm`)), ...appended])
  return withFlags(FEATURES, true, () => new WebAssembly.Module(bytes))
}

const compiled = new Map<string, WebAssembly.Module>()

/** A module that `npm run build` made from AssemblyScript, compiled once a process. It imports `env.memory`. */
export function wasmModule(name: string): WebAssembly.Module {
  let module = compiled.get(name)
  if (!module) {
    module = compile(name)
    compiled.set(name, module)
  }
  return module
}

const LAZINESS = ['wasm-lazy-compilation', 'wasm-dynamic-tiering']
/** Appended to make the bytes differ, or V8 would return the module that it has compiled already. */
const EMPTY_SECTION = Uint8Array.of(0, 1, 0)

/**
 * The same module, all of which V8 optimises now in the background. Otherwise it optimises a kernel only between calls,
 * and until then all threads count its loops in one shared counter, which leaves 16 of them hardly faster than one.
 */
export function optimisedModule(name: string): WebAssembly.Module {
  const key = `optimised ${name}`
  let module = compiled.get(key)
  if (!module) {
    module = withFlags(LAZINESS, false, () => compile(name, EMPTY_SECTION))
    compiled.set(key, module)
  }
  return module
}
