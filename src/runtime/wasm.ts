import { readFileSync } from 'node:fs'

export const WASM_PAGE_BYTES = 1 << 16

const compiled = new Map<string, WebAssembly.Module>()

/** A module that `npm run build` made from AssemblyScript, compiled once a process. It imports `env.memory`. */
export function wasmModule(name: string): WebAssembly.Module {
  let module = compiled.get(name)
  if (!module) {
    // Going through dist/ finds the binaries from the sources too, which is where the tests import this file.
    module = new WebAssembly.Module(readFileSync(new URL(`../../dist/wasm/${name}.wasm`, import.meta.url)))
    compiled.set(name, module)
  }
  return module
}
