import { cachedDataVersionTag } from 'node:v8'
import { expect, it } from 'vitest'
import { optimiseLater, restoreFlags } from '../../src/runtime/v8-flags.js'
import { optimisedModule, wasmModule } from '../../src/runtime/wasm.js'

// The tag changes with V8's flags, and Node's compiled modules are good for only one.
it("leaves V8's flags as they were, so that threads start quickly", () => {
  const tag = cachedDataVersionTag()
  wasmModule('direct-f64')
  optimisedModule('f64')
  expect(cachedDataVersionTag()).toBe(tag)
  optimiseLater()
  restoreFlags()
  expect(cachedDataVersionTag()).toBe(tag)
})
