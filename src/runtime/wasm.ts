import { readFileSync } from 'node:fs'
import { builtFile } from './built.js'

export const WASM_PAGE_BYTES = 1 << 16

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
